"""The `convergence` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.convergence import judge, plan


class ConvergenceCheck(Check):
    name = "convergence"
    question = "Does the loss stay healthy over batch sizes and epochs?"
    finds = ("diverges",)
    control_can_wait = True
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)
