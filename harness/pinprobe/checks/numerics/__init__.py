"""The `numerics` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.numerics import judge, plan


class NumericsCheck(Check):
    name = "numerics"
    question = "Are the outputs, gradients and updated weights right, from the first step?"
    first = True
    finds = ("diverges",)
    control_can_wait = True
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)
