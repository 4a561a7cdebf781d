"""Every probe. To add one, add an entry to its family's list."""

from __future__ import annotations

from ..stateful import Probe
from . import (
    activations,
    arithmetic,
    convolutions,
    fusions,
    images,
    indexing,
    losses,
    matrices,
    models,
    normalisation,
    optimizers,
    randomness,
    reductions,
    sequences,
)

FAMILIES = (
    activations,
    arithmetic,
    matrices,
    convolutions,
    normalisation,
    reductions,
    indexing,
    randomness,
    losses,
    optimizers,
    sequences,
    images,
    fusions,
    models,
)
PROBES: list[Probe] = [probe for family in FAMILIES for probe in family.PROBES]
