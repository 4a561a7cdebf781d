"""Tell one listener how a script uses PyTorch: its modules, gradients, optimizers and loaders.

Nothing is registered on a module and no mode is entered, since either turns off fused attention.
Compiled code runs with our patches taken out.
"""

from __future__ import annotations

import contextlib
import functools
import os
import threading
import weakref
from collections import Counter
from functools import partial
from types import FunctionType
from typing import Any, Iterator

import torch
from torch.utils.data import dataloader

from ... import loops, sites
from ...data import draws
from ...instrument.patching import like, when_imported, wrap
from ...interface.base import TorchListener
from . import samplers, tensors, trainers

LARGEST_SCALE = 1024.0
"""At its usual first scale, a `GradScaler` skips steps on a GPU that it takes on a CPU."""


class _Hooked:
    listener = TorchListener()
    placing = 0
    """Above zero while `ran` is to be filled."""
    ran: set[tuple[str, str]] = set()
    """The classes of the modules that were called, with the types of their outputs' devices."""
    scale = 1.0
    """By how much a `GradScaler` has multiplied the last loss."""
    stepping = False


seen = _Hooked()
optimizers: list[weakref.ref[Any]] = []
_passes: Counter[str] = Counter()
_process = os.getpid()
_nobody = TorchListener()


def _listener() -> TorchListener:
    is_ours = os.getpid() == _process and threading.current_thread() is threading.main_thread()
    return seen.listener if is_ours else _nobody


def parameters(optimizer: Any) -> list[Any]:
    return [weight for group in optimizer.param_groups for weight in group["params"]]


def alive() -> list[Any]:
    """Return the optimizers that the script has made and still holds."""
    return [found for found in (ref() for ref in optimizers) if hasattr(found, "param_groups")]


def _call(original: Any, module: Any, *args: Any, **options: Any) -> Any:
    if tensors.is_traced():
        return original(module, *args, **options)
    state = vars(module)
    is_compiled = state.get("_compiled_call_impl") or "_orig_mod" in state.get("_modules", ())
    if is_compiled or isinstance(module, torch.jit.ScriptModule):
        original = partial(_run_compiled, original)
    return _called(partial(original, module), module, args, options)


def _called(original: Any, module: Any, args: Any, options: Any) -> Any:
    if draws.stack():
        result = original(*args, **options)
        seen.listener.inner(module, result)
    else:
        with _listener().calling(module, args, options) as results:
            name = sites.site_name() if draws.settings.sharing else ""
            with draws.drawing(draws.Drawer(name)):
                result = original(*args, **options)
            results.append(result)
    for _, tensor in tensors.inside(result) if seen.placing else ():
        seen.ran.add((type(module).__name__, tensor.device.type))
    return result


def _run_compiled(original: Any, *args: Any, **options: Any) -> Any:
    devices = {tensor.device for _, tensor in tensors.inside((args, options))}
    with samplers.compiled("compiled code", devices), _unpatched():
        return original(*args, **options)


@contextlib.contextmanager
def _unpatched() -> Iterator[None]:
    """Put back what we have replaced, unless someone else has patched it since."""
    ours = [each for each in samplers.replaced if getattr(each[0], each[1]) is each[3]]
    with loops.left_alone(), contextlib.ExitStack() as stack:
        for owner, name, original, replacement in ours:
            setattr(owner, name, original)
            stack.callback(setattr, owner, name, replacement)
        tensors.compiled_calls.append(stack)
        stack.callback(tensors.compiled_calls.pop)
        yield


def _compile(original: Any, *args: Any, **options: Any) -> Any:
    function = original(*args, **options)
    if not isinstance(function, FunctionType) or tensors.is_traced():
        return function  # `_call` knows a compiled module.
    if not args and options.get("model") is None:
        return partial(_compile, function)  # It is a decorator.

    def call(*args: Any, **options: Any) -> Any:
        if tensors.is_traced():
            return function(*args, **options)
        before = [(each, _versions(each)) for each in alive()]
        result = _called(partial(_run_compiled, function), call, args, options)
        for optimizer in (each for each, versions in before if _versions(each) != versions):
            draws.next_pass()
            _listener().stepped(optimizer)
        return result

    return functools.update_wrapper(call, function)


def _versions(optimizer: Any) -> list[int]:
    return [weight._version for weight in parameters(optimizer)]


def _backward(original: Any, losses: Any, *args: Any, **options: Any) -> Any:
    is_nested = tensors.is_traced() or any(each.key == "backward" for each in draws.stack())
    if is_nested:
        return original(losses, *args, **options)
    scale, seen.scale = seen.scale, 1.0
    with _listener().backward(losses, scale), draws.drawing(draws.Drawer("backward")):
        return original(losses, *args, **options)


def _scale(original: Any, scaler: Any, *args: Any, **options: Any) -> Any:
    if draws.settings.sharing and scaler.is_enabled():
        scaler._init_scale = min(scaler._init_scale, LARGEST_SCALE)
        seen.scale = scaler.get_scale()
    return original(scaler, *args, **options)


def _new_optimizer(original: Any, optimizer: Any, *args: Any, **options: Any) -> None:
    original(optimizer, *args, **options)
    optimizers.append(weakref.ref(optimizer))


def _hook_step(original: Any, step: Any) -> Any:
    """Wrap the `step` of a class of optimizers, which PyTorch patches for its first instance."""
    hooked = original(step)
    return like(hooked, lambda *args, **options: _step(hooked, *args, **options))


def _step(original: Any, optimizer: Any, *args: Any, **options: Any) -> Any:
    if tensors.is_traced() or seen.stepping:  # One optimizer may wrap another, or extend it.
        return original(optimizer, *args, **options)
    listener, closure = _listener(), args[0] if args else options.get("closure")

    def evaluate() -> Any:
        seen.stepping = False
        loss = closure()  # type: ignore[misc]
        seen.stepping = True
        listener.gradients(optimizer, loss)
        return loss

    if not callable(closure):
        listener.gradients(optimizer, None)
    elif args:
        args = (evaluate, *args[1:])
    else:
        options["closure"] = evaluate
    seen.stepping = True
    try:
        result = original(optimizer, *args, **options)
    finally:
        seen.stepping = False
    draws.next_pass()
    listener.stepped(optimizer)
    return result


class _Shorter:
    """A loader's first batches, and its last, which may be short."""

    def __init__(self, sampler: Any, count: int) -> None:
        self._sampler, self._count = sampler, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Any]:
        batches = list(self._sampler)
        yield from batches[: self._count - 1] + batches[self._count - 1 :][-1:]


def _index_sampler(original: Any, loader: Any) -> Any:
    sampler = original(loader)
    try:
        length = len(sampler)
    except (TypeError, NotImplementedError):  # An iterable dataset has no sampler.
        return sampler
    order = getattr(sampler, "sampler", sampler)
    count = _listener().batches(length, not isinstance(order, dataloader.SequentialSampler))
    return _Shorter(sampler, count) if count < length else sampler


def _iterate(original: Any, loader: Any) -> Any:
    """Name a pass by the earlier ones that gave a batch, since libraries begin some in vain."""
    if not draws.settings.sharing or draws.stack():
        return original(loader)
    data = loader.dataset
    is_sized = not isinstance(data, dataloader.IterableDataset) and hasattr(data, "__len__")
    name = f"{type(data).__name__} of {len(data)}" if is_sized else type(data).__name__
    with draws.drawing(samplers.Batch(f"{name} {_passes[name]}")):
        batches = original(loader)
    batches._pinprobe_pass = name, _passes[name]
    return batches


def _next(original: Any, batches: Any) -> Any:
    if draws.stack() or not hasattr(batches, "_pinprobe_pass"):
        return original(batches)
    (name, earlier), number = batches._pinprobe_pass, batches._num_yielded
    _passes[name] += not number
    with draws.drawing(samplers.Batch(f"{name} {earlier} {number}")):
        batch = original(batches)
    _listener().loaded(name, earlier, number, batch)
    return batch


def _fall_back_on_eager_draws(inductor: Any) -> None:
    """Compiled kernels draw other numbers in each release."""
    inductor.fallback_random |= draws.settings.sharing


@functools.lru_cache(maxsize=None)
def install() -> None:
    samplers.replace(torch.nn.Module, "__call__", _call)
    samplers.replace(torch.autograd, "backward", _backward)
    wrap(torch, "compile", _compile)
    wrap(getattr(torch.amp, "GradScaler", None) or torch.cuda.amp.GradScaler, "scale", _scale)
    wrap(torch.optim.Optimizer, "__init__", _new_optimizer)
    wrap(torch.optim.Optimizer, "profile_hook_step", _hook_step)
    loader = dataloader.DataLoader
    wrap(loader, "__iter__", _iterate)
    wrap(dataloader._BaseDataLoaderIter, "__next__", _next)
    loader._index_sampler = property(partial(_index_sampler, loader._index_sampler.fget))
    when_imported("torch._inductor.config", _fall_back_on_eager_draws)
    trainers.install(_listener)
