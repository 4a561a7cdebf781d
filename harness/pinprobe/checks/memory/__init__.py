"""The `memory` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.memory import judge, plan


class MemoryCheck(Check):
    name = "memory"
    question = "Does training or prediction leak?"
    soaks = True
    finds = ("leaks",)
    needs_right_results = True
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)
