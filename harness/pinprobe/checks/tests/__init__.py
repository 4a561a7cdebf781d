"""The `tests` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.tests import judge, plan
from pinprobe.model.job import Workload


class Tests(Check):
    name = "tests"
    title = "Your tests"
    question = "Do the project's tests that pass on the baseline still pass?"
    finds = ("crashes",)
    own_worker = True
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)

    def applies(self, workload: Workload) -> bool:
        return workload.runs_tests
