"""Drive a Keras model through each entry point, every time from the same weights."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator

from ...backends.keras.gradients import GradientRecorder
from ...data import draws
from ...data.sources import Batch, Examples, length, named
from ...interface import backend, keras
from ...interface.nests import each, flatten
from ...loaded import LoadedModel
from ...state import value_of
from ...structure import label
from ...task import describe
from . import untouched
from .events import Attempt, Randomness
from .inference import ODD, Inference, record_initializers, record_outputs
from .recorder import EntryCall, Recorder
from .training import Run

SIZES = (1, ODD, 128)
MAIN_STEPS = 6
"""At the main batch size: enough to see stale state. The other sizes get one step each."""
BIG_EXAMPLE = 50_000
"""With more elements than this in an example, a larger batch than the workload's may not fit."""


class Lockstep:
    def __init__(
        self,
        workload: LoadedModel,
        recorder: Recorder,
        budget: int,
        batch_size: int | None,
        brief: bool,
    ) -> None:
        self.budget, self.brief = budget, brief
        self.workload, self.model, self.recorder = workload, workload.model, recorder
        self.task = recorder.task
        self.task.progress("data")
        with backend().random_ops() as drew:
            self.examples = Examples(workload.source(), self.budget)
        self.data_drew = drew | workload.drew
        workload.describe(self.task)
        self.size = batch_size or self.examples.batch_size
        self.state = workload.state
        workload.gradients = workload.gradients or GradientRecorder(
            self.model, self.state.trainable
        )
        self.recorded = workload.gradients
        self.drew: dict[str, set[str]] = {"training": set(), "inference": set()}

    def run(self) -> None:
        self._inputs()
        # First, since the graphs traced for real data mostly serve the other batch sizes too.
        with self._trying("fit", self.size, "training", vital=True):
            untouched.fit(self.workload, self.state, self.recorder, self.budget)
        with self._trying("evaluate on the data", self.size, "inference"):
            untouched.evaluate(self.workload, self.state, self.recorder, self.budget)
        inference = Inference(self.state, self.examples, self.recorder)
        sizes = self._sizes()
        # That size ends in a short batch, so its graph serves all the others.
        for size in sorted(sizes, key=lambda size: size != ODD):
            with self._trying("predict", size, "inference"):
                eagerly = size == self.size or not (self.brief or backend().compiles_each_op)
                inference.predict(self._place("predict", size), size, eagerly)
        for size in sizes:
            with self._trying("train_on_batch", size, "training"):
                self._train_on_batch(size)
        for size in (size for size in sizes if not self.brief or size in (self.size, ODD)):
            with self._trying("evaluate", size, "inference"):
                inference.evaluate(self._place("evaluate", size), size)
        if self.examples.regular and keras.steps_per_execution(self.model) == 1:
            with self._trying("fit to a short batch", None, "training"):
                self._fit_to_a_short_batch()
        if self.examples.regular and len(flatten(self.examples.table[1])) > 1:
            with self._trying("fit on whole batches", None, "training"):
                self._fit_on_whole_batches()
        size = min(self.size, ODD) if self.examples.regular else self.size
        with self._trying("eager tape", None, "inference"):
            inference.tape(self._place("eager tape", size), size)
        if keras.has_own_step(self.model):
            with self._trying("the model's networks", None, "inference"):
                inference.parts()
        if (draws.settings.made and not self.task.workload.builtin) or self.drew["training"]:
            with self._trying("a graph with training on", None, "training"), draws.real():
                inference.noise(self.size)
        with self._trying("the real initializers", None, "inference"), draws.real():
            record_initializers(self.recorder)

    def randomness(self) -> Randomness:
        data: Any = "values" if self.data_drew else None
        return Randomness(data, bool(self.drew["training"]), bool(self.drew["inference"]))

    def _sizes(self) -> list[int]:
        if (self.brief and backend().compiles_each_op) or not self.examples.regular:
            return [self.size]
        big = sum(leaf[0].size for leaf in flatten(self.examples.table[0])) > BIG_EXAMPLE
        most = self.examples.batch_size if big else max(SIZES)
        return list(dict.fromkeys([self.size, *(min(size, most) for size in SIZES)]))

    @contextlib.contextmanager
    def _trying(
        self, entry: str, size: int | None, mode: str, vital: bool = False
    ) -> Iterator[None]:
        """A model may rightly refuse what its author never asked of it; a witness will tell."""
        self.task.progress(entry, 1)
        asked = size == self.size or self.task.workload.builtin
        with backend().random_ops() as drew, self.workload.calling(entry):
            try:
                yield
            except Exception as error:
                if vital or (asked and not self.workload.may_refuse(entry)):
                    raise
                self.task.emit(Attempt(entry, size, _both_ends(error), self.workload.only_fits))
            else:
                self.task.emit(Attempt(entry, size, None))
        if "on the data" not in entry:  # What that one draws is the pipeline's.
            self.drew[mode] |= drew

    def _place(self, entry: str, size: int, step: int = 1, training: bool = False) -> EntryCall:
        return EntryCall(entry, step, size, step > 1, training, own=size == self.size)

    def _inputs(self) -> None:
        for name, part in zip(("x", "y", "sample weights"), self.examples.table):
            self.recorder.nest(EntryCall("data", 0, None), "data", name, flatten(part) or None)
        self.state.restore()
        for name, weight in zip(self.state.names, [*self.state.trainable, *self.state.kept]):
            about = f"the initial {label(weight)}"
            self.recorder.tensor(
                EntryCall("build", 0, None), "weight", name, value_of(weight), label=about
            )

    def _start_run(self) -> Run:
        return Run(
            self.state, self.recorded, self.recorder, self.workload.arguments.get("class_weight")
        )

    def _train_on_batch(self, size: int) -> None:
        run, main = self._start_run(), size == self.size
        for step in range(1, (MAIN_STEPS if main else 1) + 1):
            self.task.progress("train_on_batch", step)
            batch = self.examples.take(size, (step - 1) * size)
            run.before(batch)
            same = run.expected and not run.expected.modal and not self.workload.class_weight
            if main and not self.workload.only_fits:
                # Between updates, to see a cache of weights go stale.
                expected = run.expected if same else self.recorder.expect(self.model, batch)
                with backend().random_ops() as drew:
                    outputs = self.model.predict_on_batch(named(batch)["x"])
                self.drew["inference"] |= drew
                record_outputs(
                    self.recorder, self._place("predict_on_batch", size, step), outputs, expected
                )
            logs = keras.logs(
                self.model, "train_on_batch", **named(batch), **self.workload.class_weight
            )
            place = self._place("train_on_batch", size, step, training=True)
            self.recorder.logs(place, logs, expected=(run.expected, "loss"))
            run.after(place)

    def _fit_on_whole_batches(self) -> None:
        """Releases average each output's loss over batches or over examples: here, the same."""
        self.state.restore(self.recorder.nudge, self.recorder.pattern)
        rows = named(self.examples.take(2 * self.size))
        history = self.workload.fit(self.task, "fit", **rows, batch_size=self.size)
        place = self._place("fit on whole batches", self.size, 2, training=True)
        self.recorder.logs(place, {name: values[0] for name, values in history.items()})

    def _fit_to_a_short_batch(self) -> None:
        """A model that may refuse `train_on_batch` takes more steps here."""
        size, run = self.size, self._start_run()
        whole = MAIN_STEPS // 2 if self.workload.only_fits else 1
        rows = self.examples.take(whole * size + max(1, size // 6))

        last: list[Any] = []

        def cut(index: int) -> Batch:
            return each(lambda leaf: leaf[index * size : (index + 1) * size], rows)

        def before(index: int, _: Any) -> None:
            run.before(cut(index))

        def after(index: int, _: Any) -> None:
            run.after(self._place("fit", length(cut(index)), index + 1, training=True))
            last[:] = [value_of(weight) for weight in self.state.trainable]

        hooks = {"on_train_batch_begin": before, "on_train_batch_end": after}
        self.workload.fit(self.task, "fit", hooks, **named(rows), batch_size=size)
        run.ended(self._place("the end of fit", size, whole + 1, training=True), last)


def _both_ends(error: Exception) -> str:
    """An error from inside a graph has pages of stack between its type and its cause."""
    text = describe(error)
    return text if len(text) < 2000 else f"{text[:500]}\n...\n{text[-1500:]}"
