"""The `ops` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.ops import judge, plan


class OpsCheck(Check):
    name = "ops"
    question = "Is each op and Keras feature right, in eager mode and inside a graph?"
    runs_on = "pair"
    needs_baseline = False
    own_worker = True
    finds = ("wrong-op",)
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)
