"""Make a step, as the step form has, out of a whole script that never calls `fit`.

The script keeps the main thread and waits at the end of each turn of its training loop. The tasks
go on in a second thread, whose step is to let it take one more turn.
"""

from __future__ import annotations

import contextlib
import queue
import re
import threading
import time
from functools import partial
from typing import Any, Callable, ContextManager, Iterable, Iterator, NoReturn

from . import loops, milestones, structure
from .backends.keras import hooks
from .data import draws
from .instrument.patching import wrap
from .interface import backend
from .interface.base import TorchListener
from .state import value_of
from .steps import StepDetector

Step = Callable[[], Any]
FIT = re.compile(r"\.fit(_generator)?\((?:.*\n){0,8}.*\bepochs\b")
PREDICTED_ROWS = 1024
MOST_CALLS = 1000
"""A PyTorch script that has no optimizer after this many calls of its models isn't waited for."""


class OwnLoop(loops.Loops, TorchListener):
    def __init__(
        self, loaded: Callable[[], None], found: Callable[[Step | None, float], NoReturn]
    ) -> None:
        """`loaded` is called in the main thread. Then `found` gets the step, or None if there is
        none, and the seconds of its first call."""
        self._loaded, self._found = loaded, found
        self._turns: queue.SimpleQueue[ContextManager[object]] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
        self._waits_for_fit = self._running = False
        self._depth = self._steps = 0
        self._detector = StepDetector()
        self._weights: dict[int, Any] = {}
        self._around = contextlib.ExitStack()
        self._first: list[Any] = []
        self._result: Any = None
        self._predict: Step | None = None
        self._steps_before_loop = self._calls = 0
        self._may_repeat, self._has_repeated = True, False
        self._began = time.perf_counter()

    def install(self) -> None:
        loops.install(self)
        milestones.imported.then(self._hook_framework)

    def _hook_framework(self) -> None:
        self._detector.install()
        backend().listen(self)
        hooks.install(lambda package: wrap(package.Model, "predict", self._predicts))
        for owner, name in (
            backend().entry_points().get("function", ()) if backend().is_stateless else ()
        ):
            wrap(owner, name, self._function)

    def remove(self) -> None:
        """The script has reached a `fit`."""
        self._waits_for_fit = True
        self._detector.stop()

    @property
    def is_stepping(self) -> bool:
        return self._running

    def run(self, script: Callable[[], object]) -> NoReturn:
        try:
            self._run_once(script)
            while self._running:  # Its loop has ended in a way that can't be undone.
                self._run_once(script)
        except BaseException as error:
            if not self._running:
                raise
            self._answers.put(error)
            threading.Event().wait()
        self._repeat_prediction()

    def _repeat_prediction(self) -> NoReturn:
        self._waits_for_fit, self._calls = True, MOST_CALLS
        self._loaded()
        self._found(self._predict, 0)

    def _run_once(self, script: Callable[[], object]) -> None:
        """Run the script. If it can't take more turns than it planned, repeat no more loops."""
        try:
            script()
        except Exception:
            if not (self._may_repeat and self._has_repeated):
                raise
            self._may_repeat = False  # A schedule may refuse to go past its last step.

    def calling(self, module: Any, args: Any, options: Any) -> ContextManager[list[Any]]:
        """Keep the first call of a PyTorch model, as the step of a script that never trains."""
        if self._predict is None and not self._running:
            self._began = time.perf_counter()
            self._predict = backend().inference(module, args, options)
        self._calls += 1
        is_due = self._calls == MOST_CALLS and self._predict and not self._running
        if is_due and not backend().has_optimizer():
            self._repeat_prediction()
        return super().calling(module, args, options)

    @contextlib.contextmanager
    def backward(self, losses: Any, scale: float) -> Iterator[None]:
        yield
        if not backend().has_optimizer():
            self._result = losses
            self._wait(time.perf_counter() - self._began)

    def stepped(self, optimizer: Any) -> None:
        """Wait inside the step, since the loop may be a library's."""
        self._result = [group["params"][-1:] for group in optimizer.param_groups][-1]
        self._wait(time.perf_counter() - self._began)

    def compiled(self, source: str) -> None:
        self._waits_for_fit |= bool(FIT.search(source)) and not self._running

    def over(self, items: Any, again: Callable[[], Any] | None) -> Iterable[Any]:
        in_main = threading.current_thread() is threading.main_thread()
        if self._waits_for_fit or not in_main or backend().graph() is not None or draws.stack():
            return items
        return self._repeated(items, again)

    def goes_on(self, condition: Any) -> Any:
        trains = self._may_repeat and self._steps > self._steps_before_loop
        if not (trains and self._depth == 1 and not draws.stack()):
            return condition
        self._has_repeated = True
        return True

    def _repeated(self, items: Any, again: Callable[[], Any] | None) -> Iterator[Any]:
        if not self._depth:
            self._has_stepped()  # A step outside any loop can't be repeated.
            self._steps_before_loop = self._steps
        self._depth += 1
        try:
            while True:
                before, began = self._steps, time.perf_counter()
                for item in items:
                    yield item
                    if self._has_stepped():
                        self._wait(time.perf_counter() - began)
                if self._depth > 1 or self._steps == before or not (again and self._may_repeat):
                    return
                self._has_repeated = True
                items = again()
        finally:
            self._depth -= 1

    def _has_stepped(self) -> bool:
        used = self._detector.take()
        self._weights.update(used.weights)
        return used.stepped

    def _wait(self, seconds: float) -> None:
        self._steps += 1
        self._around.close()
        if self._running:
            self._answers.put(None)
        else:
            self._running = True
            self._loaded()
            threading.Thread(target=self._found, args=(self._step, seconds)).start()
        self._around.enter_context(self._turns.get())

    def _step(self, around: ContextManager[object] | None = None) -> Any:
        """Returns how far the weights have come, which also waits for the device.

        `around` is entered in the script's own thread.
        """
        weights = list(self._weights.values())
        self._first = self._first or [value_of(weight) for weight in weights]
        self._turns.put(around or contextlib.nullcontext())
        error = self._answers.get()
        if error:
            self._answers.put(error)
            raise error
        if self._result is not None:
            return self._result  # The new weights are in it, and the variables never see them.
        if not draws.settings.sharing:
            return [value_of(weight) for weight in weights[-1:]]
        named = zip(structure.names(weights), weights, self._first)
        moved = {name: value_of(weight) - first for name, weight, first in named}
        unseen = backend().is_stateless and not any(change.any() for change in moved.values())
        return None if unseen else moved

    def _function(self, original: Any, function: Any, *args: Any, **options: Any) -> Any:
        result = original(function, *args, **options)
        if self._detector.trains(function):
            self._result = result
        return result

    def _predicts(self, original: Any, model: Any, x: Any, *args: Any, **options: Any) -> Any:
        if self._predict is None and hasattr(x, "shape") and hasattr(x, "__getitem__"):
            self._predict = partial(original, model, x[:PREDICTED_ROWS], verbose=0)
        return original(model, x, *args, **options)
