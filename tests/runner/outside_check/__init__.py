"""A check that pinprobe doesn't have: does a sum of ones come out right?"""

from pinprobe.checks.base import Check
from pinprobe.checks.judgement import Judgement
from pinprobe.checks.sides import traces
from pinprobe.model.report import Finding

from .task import AddUp, Total


class Sums(Check):
    name = "sums"
    question = "Do ones add up?"
    runs_on = "pair"

    def measure(self, sides):
        return traces(sides.run_everywhere(AddUp(count=7)))

    def judge(self, result):
        total = result.subject.one(Total).value
        finding = Finding(kind="wrong-op", code="sum", summary=f"Seven ones add up to {total:g}.")
        return Judgement(passed="They add up.", findings=[finding] * (total != 7))
