"""PyTorch is loaded with Keras only for a workload that may use it."""

import importlib.util
import sys

import pytest

from pinprobe.worker import interface, sites


@pytest.mark.parametrize(
    ("files", "without"),
    [
        ({"train.py": "import torch", "other.py": "import keras"}, True),
        ({"train.py": "import torch, keras"}, False),
        ({"train.py": "from nets import small", "nets.py": "import keras_hub"}, False),
        ({"train.py": "import os, pack.a", "pack/a.py": "", "pack/b.py": "import keras"}, False),
        ({"train.py": "import nets", "nets.py": "import train, torch"}, True),
        ({}, False),
    ],
)
def test_the_workloads_own_files_decide(project, monkeypatch, files, without):
    for name, text in files.items():
        project.write(name, text)
    monkeypatch.setattr(interface.not_imported, "name", "torch")
    monkeypatch.setattr(interface, "loaded", [])
    monkeypatch.setattr(sites, "workloads", lambda: [str(project.folder / "train.py")])
    monkeypatch.delitem(sys.modules, "keras", raising=False)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: "installed")
    assert interface.is_without_keras() is without
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert interface.is_without_keras()
