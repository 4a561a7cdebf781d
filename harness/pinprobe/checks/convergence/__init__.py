"""The `convergence` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.convergence import judge, plan


class Convergence(Check):
    name = "convergence"
    question = "Does the loss stay healthy over batch sizes and epochs?"
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)
