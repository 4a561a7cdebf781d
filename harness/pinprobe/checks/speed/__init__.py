"""The `speed` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.speed import judge, plan


class SpeedCheck(Check):
    name = "speed"
    question = "Is it slower than the baseline, or than itself without the plugin?"
    timed = True
    finds = ("regresses", "slower-than-cpu")
    needs_right_results = True
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)
    race = staticmethod(plan.race)
