"""Every probe, by name. To add one, add an entry to its family's list."""

from __future__ import annotations

from typing import Any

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
PROBES: dict[str, Any] = {probe.name: probe for family in FAMILIES for probe in family.PROBES}
