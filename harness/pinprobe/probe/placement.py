"""Which ops really executed, and where. A listed device proves nothing."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator

from tensorflow.python.eager import context

from . import compat, loading
from .compat import tf
from .task import Task


class Placement:
    def __init__(self) -> None:
        self.ops: set[tuple[str, str]] = set()
        """(op type, device type), as left by the graph optimisers."""

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "op": op,
                "device": device,
                "plugin": _by_plugin(op, device),
                "added": op in loading.added_ops,
            }
            for op, device in sorted(self.ops)
        ]


def _by_plugin(op: str, device: str) -> bool:
    own = (op, device) in loading.plugin_kernels
    return own or (device not in ("CPU", "XLA_CPU") and op not in loading.generic_ops)


def _op_type(node: Any) -> str:
    compiled = "_XlaMustCompile" in node.attr and node.attr["_XlaMustCompile"].b
    return "XlaLaunch" if compiled else node.op


def _device_type(name: str) -> str:
    return tf.DeviceSpec.from_string(name).device_type or "CPU"


@contextlib.contextmanager
def watch() -> Iterator[Placement]:
    """Collect the graphs that run inside the block, and its eager ops from TensorFlow 2.9 on."""
    placement = Placement()
    context.enable_graph_collection()
    try:
        yield placement
    finally:
        metadata = context.export_run_metadata()
        context.disable_graph_collection()
        graphs = list(metadata.partition_graphs)
        for function in metadata.function_graphs:
            graphs.extend(function.partition_graphs)
        nodes = {(_op_type(node), node.device) for graph in graphs for node in graph.node}
        placement.ops = {(op, _device_type(device)) for op, device in nodes}


@contextlib.contextmanager
def reported(task: Task) -> Iterator[None]:
    """Tell the harness what ran inside the block."""
    with watch() as placement:
        yield
    task.emit("placement", ops=placement.rows())


@contextlib.contextmanager
def random_ops() -> Iterator[set[str]]:
    """Collect the random op types that are run or traced inside the block."""
    seen: set[str] = set()

    def note(op_type: Any, *args: Any, **kwargs: Any) -> None:
        name = op_type.decode() if isinstance(op_type, bytes) else op_type
        if any(word in name for word in ("Random", "Shuffle", "TruncatedNormal", "Multinomial")):
            seen.add(name)

    with compat.op_callback(note):
        yield seen


def drawing_values(ops: set[str]) -> set[str]:
    """Of some random op types, those that do more than shuffle."""
    return {op for op in ops if "Seed" not in op and "Shuffle" not in op}
