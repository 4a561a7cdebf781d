"""Which ops really executed, and where. A listed device proves nothing."""

from __future__ import annotations

import contextlib
from typing import Any, Callable, Iterator

import tensorflow as tf
from tensorflow.python.eager import context

from ...protocol import ExecutedOp
from .loading import Kernels, registered_kernels


class Placer:
    def __init__(self, stock: Kernels | None, has_device: bool) -> None:
        """`stock` is None where no plugin was loaded."""
        now = registered_kernels() if stock or has_device else {}
        stock = stock or now
        self.plugin_kernels = {key for key, rank in now.items() if rank > stock.get(key, -1)}
        self._added = {op for op, _ in self.plugin_kernels} - {op for op, _ in stock}
        self._generic = {op for op, device in stock if device == "DEFAULT"}

    def by_plugin(self, op: str, device: str) -> bool:
        """A built-in GPU counts as the plugin. TensorFlow lends its generic kernels to any."""
        on_device = not device.endswith("CPU") and op not in self._generic
        return on_device or (op, device) in self.plugin_kernels

    @contextlib.contextmanager
    def executed(self) -> Iterator[list[ExecutedOp]]:
        """Run metadata shows a graph's first run, and eager ops from TensorFlow 2.9 on."""
        found: list[ExecutedOp] = []
        context.enable_graph_collection()
        try:
            yield found
        finally:
            metadata = context.export_run_metadata()
            context.disable_graph_collection()
            graphs = list(metadata.partition_graphs)
            for function in metadata.function_graphs:
                graphs.extend(function.partition_graphs)
            nodes = {(_op_type(node), node.device) for graph in graphs for node in graph.node}
            for op, device in sorted({(op, device_type(name)) for op, name in nodes}):
                found.append(ExecutedOp(op, device, self.by_plugin(op, device), op in self._added))


def _op_type(node: Any) -> str:
    compiled = "_XlaMustCompile" in node.attr and node.attr["_XlaMustCompile"].b
    return "XlaLaunch" if compiled else node.op


def device_type(name: str) -> str:
    return tf.DeviceSpec.from_string(name).device_type or "CPU"


@contextlib.contextmanager
def op_callback(callback: Callable[..., None]) -> Iterator[None]:
    try:
        from tensorflow.python.framework.op_callbacks import add_op_callback, remove_op_callback
    except ImportError:  # TensorFlow 2.0
        yield
        return
    add_op_callback(callback)
    try:
        yield
    finally:
        remove_op_callback(callback)


@contextlib.contextmanager
def random_ops() -> Iterator[set[str]]:
    seen: set[str] = set()

    def note(op_type: Any, *args: Any, **kwargs: Any) -> None:
        name = op_type.decode() if isinstance(op_type, bytes) else op_type
        if any(word in name for word in ("Random", "Shuffle", "TruncatedNormal", "Multinomial")):
            seen.add(name)

    with op_callback(note):
        yield seen
