"""The `replicas` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.replicas import judge, plan


class ReplicasCheck(Check):
    name = "replicas"
    question = "Do several replicas train as one device does?"
    needs_baseline = False
    own_worker = True
    finds = ("replica-mismatch",)
    needs_right_results = True
    measure = staticmethod(plan.measure)
    judge = staticmethod(judge.judge)
    covers_other_builtins = staticmethod(plan.used_logical_cpus)
