"""Run a script as its user would: seeded, but not shortened, watched or given shared draws."""

from __future__ import annotations

import random
from dataclasses import dataclass

import numpy as np

from .. import script, workloads
from ..interface import backend
from ..protocol import Request, Spent
from ..task import Task


@dataclass(frozen=True)
class RunPlainly(Request):
    def worker_label(self) -> str:
        return "plain"

    def run(self, task: Task) -> None:
        task.emit(Spent())
        workloads.enter_folder(task)
        random.seed(0)
        np.random.seed(0)
        backend().seed(0)
        task.progress("script", 0)
        script.run(task.workload)
