"""Healthy comparisons across Keras's back ends, for the scorecard."""

from collections.abc import Iterator

from benchmarks.scorecard import Score, healthy
from tests.backends.pairs import JAX, MLX, TENSORFLOW, TORCH, WORKLOADS
from tests.conftest import Project

MODELS = ("attention", "batches", "embedding", "sampling")


def comparisons(project: Project) -> Iterator[Score]:
    """Each back end is a baseline at least once, apart from MLX, which is slow on a CPU."""
    pairs = TENSORFLOW | {"baseline": "torch"}, JAX, TORCH | {"baseline": "jax"}, MLX
    script = {"path": WORKLOADS / "train.py", "whole": True}
    workloads = [script, *(WORKLOADS / f"{name}.py" for name in MODELS)]
    project.matrix(*pairs, workloads=workloads, checks=["numerics", "script"])
    for row in project.rows("run").values():
        for name in ("train", *MODELS):
            cells = [cell for cell in row["cells"] if cell["workload"] == f"{name}.py"]
            bad = [cell for cell in cells if cell["verdict"] != "ok"]
            cell = (bad or cells or [{"verdict": row["verdict"], "summary": row["reason"]}])[0]
            case = f"{row['id']} against {row['baseline']}, {name}"
            yield healthy(case, cell["verdict"], cell["summary"])
