"""The `replicas` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.replicas import judge, plan


class Replicas(Check):
    name = "replicas"
    question = "Do several replicas train as one device does?"
    needs_baseline = False
    own_worker = True
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)
