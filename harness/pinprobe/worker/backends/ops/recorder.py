"""Collects what one probe measured, and tells "this can't run here" from "this went wrong"."""

from __future__ import annotations

import contextlib
import re
from typing import Any, Iterator, Sequence

from ...interface import backend
from ...protocol import ExecutedOp
from ...task import Task
from .events import OpDeviation, OpTrial, Probed, Saved

TYPES = ("float32", "float16", "bfloat16")
MODES = ("eager", "graph")

ROUNDING = {"float32": 1e-4, "float16": 5e-3, "bfloat16": 3e-2}
CHANCE = 1e-2
"""Smaller errors aren't stored. Each is at most a third of the harness's tolerance."""

_PLUMBING = re.compile(
    r"_(Device)?(Arg|Retval)|_(Host)?(Send|Recv)|(Host)?Const|NoOp|IdentityN?|Snapshot|ShapeN?|Size"
    r"|Rank|Reshape|ExpandDims|Squeeze|Broadcast(Gradient)?Args|ConcatOffset|StopGradient|Assert"
    r"|Enter|Exit|Merge|Switch|NextIteration|LoopCond|VarHandleOp|VariableShape|DestroyResourceOp"
    r"|_?ReadVariables?Op|Assign\w*VariableOp|.*(Dataset|Iterator|Optional|TensorList).*"
)
_LACKING = re.compile(
    # The release has no such function or argument.
    r"module '[\w.]+' has no attribute|unexpected keyword argument|[Kk]eyword argument not under"
    r"|gradient registry has no entry|No gradient defined"
    r"|do(es)? not (yet |currently )?support|not (yet |currently )?(supported|implemented)"
    r"|is meaningless when eager execution"
    # There is no kernel for the type, or none on the device that holds the op's variable.
    r"|No OpKernel was registered|No registered '\w+' OpKernel|Could not find (valid )?device"
    r"|not in (the )?list of allowed values|Cannot assign a device|Could not satisfy"
)


class ProbeRecorder:
    def __init__(
        self, task: Task, name: str, skip_types: Sequence[str] = (), brief: bool = False
    ) -> None:
        """A `brief` probe leaves out the half types, and has one case where each is compiled."""
        self.probed, self.brief = Probed(name), brief
        self.executed: dict[tuple[str, str], ExecutedOp] = {}
        self._task, self._skip_types = task, TYPES[1:] if brief else skip_types

    def wanted(self, types: Sequence[str]) -> list[str]:
        return [dtype for dtype in types if dtype not in self._skip_types]

    @contextlib.contextmanager
    def attempt(self, trial: OpTrial) -> Iterator[None]:
        """Around calls to the framework: an exception ends the block, and is noted."""
        self._task.progress(f"{self.probed.name}: {' '.join(vars(trial).values())}")
        try:
            yield
        except Exception as error:
            if _is_unsupported(error, trial.dtype):
                part = " backward" if "backward" in trial.direction else ""
                mode = " in a graph" if trial.mode == "graph" else ""
                self.probed.unsupported.setdefault(trial.dtype + part + mode, _reason(error))
            else:
                self._keep(trial, float("inf"), _one_line(error)[:300])

    @contextlib.contextmanager
    def watch(self, dtype: str) -> Iterator[None]:
        """Around a new graph's first run, the only one that shows where its ops ran."""
        seen: list[ExecutedOp] = []
        try:
            with backend().executed() as seen:
                yield
        finally:
            for op in filter(_is_work, seen):
                self.executed[op.op, op.device] = op
                if dtype == "float32":
                    self._add("plugin" if op.plugin else "cpu", op.op)
                elif op.plugin:
                    self._add("halves", dtype)

    def record(self, trial: OpTrial, error: float) -> None:
        self.probed.compared += 1
        if error > (CHANCE if trial.is_random else ROUNDING[trial.dtype]):
            self._keep(trial, float(f"{error:.3g}"))

    def save(self, trial: OpTrial, array: Any) -> None:
        """Keep a result that has no reference, for the harness to compare with the control's."""
        self.probed.saved.append(Saved(*trial.part, trial.shape, self._task.save(array)))

    def _add(self, field: str, word: str) -> None:
        words = {*getattr(self.probed, field).split(), word}
        setattr(self.probed, field, " ".join(sorted(words)))

    def _keep(self, trial: OpTrial, error: float, raised: str = "") -> None:
        same = [known for known in self.probed.gaps if known.part == trial.part]
        if all(error > known.error for known in same):
            self.probed.gaps = [known for known in self.probed.gaps if known not in same]
            self.probed.gaps.append(OpDeviation(*trial.part, trial.shape, error, raised))


def _is_work(op: ExecutedOp) -> bool:
    return not _PLUMBING.fullmatch(op.op) and (op.plugin or op.device.endswith("CPU"))


def _is_unsupported(error: Exception, dtype: str) -> bool:
    if type(error).__name__ in ("UnimplementedError", "NotImplementedError"):
        return True
    # A half type is refused in many words: by Python, by a kernel, or by a library that needs
    # another processor for it.
    return dtype != "float32" or bool(_LACKING.search(str(error)))


def _one_line(error: Exception) -> str:
    text = re.sub(r"\x1b\[\d+m|(\[\[)?\{\{.*?\}\}(\]\])?|name: *$", "", str(error))
    # A graph's error starts with the Python stack that built the node.
    text = re.sub(r"(?m)^\s*(File \".*\n.*|Graph execution error:|Detected at node.*)$", "", text)
    return f"{type(error).__name__}: {' '.join(text.split())}"


def _reason(error: Exception) -> str:
    text = str(error)
    op = re.search(r"(?:\{\{node |Op:|Op '|No registered ')(?:\S*/)?(\w+)", text)
    if re.search("Cannot assign a device|Could not satisfy", text):
        return f"no kernel for {op.group(1) if op else 'the op'} on the device that it is tied to"
    if re.search("OpKernel|Could not find (valid )?device|allowed values", text):
        return f"no kernel for {op.group(1) if op else 'the op'} in this type"
    return _one_line(error)[:120]
