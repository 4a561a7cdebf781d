"""The rewrites that take code from Keras 2 to Keras 3, and from NumPy 1 to NumPy 2."""

from pinprobe.upgrade.rules import arguments, attributes, file_names, layers, names, numpy2
from pinprobe.upgrade.rules.rule import Rule

RULES = [
    rule
    for module in (names, arguments, attributes, file_names, layers, numpy2)
    for rule in vars(module).values()
    if isinstance(rule, Rule)
]
"""In the order in which they are tried."""
