"""The `links` check."""

from pinprobe.checks.base import Check
from pinprobe.checks.links import plan


class LinksCheck(Check):
    name = "links"
    question = "Can the plugin's binary load against this TensorFlow?"
    runs_on = "wheels"
    inspect = staticmethod(plan.link_report)
