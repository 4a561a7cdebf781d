"""Count false alarms of `numerics` on ordinary models, a third of them on a busy machine."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.mutation import MODELS, MUTANTS
from benchmarks.scorecard import WORKLOADS, healthy_cells, healthy_pairs
from tests.conftest import DENSE, Project, busy_loops, toy

if __name__ == "__main__":
    workloads = [MUTANTS / f"{name}.py" for name in MODELS]
    workloads += [DENSE.with_name(f"{name}.py") for name in WORKLOADS if name not in MODELS]
    pairs = [*healthy_pairs(), toy("metal-like", baseline="2.15.1")]
    pairs += [pairs[0] | {"id": "other-sums", "env": {"TF_ENABLE_ONEDNN_OPTS": "1"}}]
    pairs += [pairs[2] | {"id": "2.20.0", "tensorflow": "2.20", "baseline": "2.21.0"}]
    pairs += [pairs[2] | {"id": "2.19.1", "tensorflow": "2.19.1"}]
    counts: Counter[str] = Counter()
    for loops, share in ((0, [w for n, w in enumerate(workloads) if n % 3]), (4, workloads[::3])):
        with tempfile.TemporaryDirectory() as folder, busy_loops(loops):
            project = Project(Path(folder)).matrix(*pairs, workloads=share)
            for score in healthy_cells(project.rows("run", "--check=numerics")):
                counts[f"{score.outcome} beside {loops} busy loops"] += 1
                if score.outcome != "quiet":
                    print(score.outcome, score.case, score.why, flush=True)
    print(dict(counts))
