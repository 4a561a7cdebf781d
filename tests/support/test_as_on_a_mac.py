"""What macOS does differently, brought about on Linux. Nothing here is run on a Mac."""

import ctypes
import json
import os
import platform
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from pinprobe.environments import existing
from pinprobe.environments.variables import device_variables
from pinprobe.frameworks import FRAMEWORKS
from pinprobe.runner.workers import machine
from pinprobe.sandbox.target import BOOT
from pinprobe.support import system
from pinprobe.support.errors import BadInput
from pinprobe.worker.backends.mlx.precision import uses_tf32
from tests.conftest import STOCK
from tests.worker.backends.pairs import TORCH

SPAWNS = """
    import multiprocessing, os, socket, tempfile

    def square(x):
        return x * x

    def make_step():
        spawn = multiprocessing.get_context("spawn")
        with spawn.Manager() as manager:
            assert len(os.fsencode(manager.address)) < 104, manager.address
        assert os.environ["XLA_FLAGS"] == "--xla_gpu_cuda_data_dir=/toolkit"
        pool = spawn.Pool(1)
        return lambda: pool.map(square, [2, 3])
"""


def test_a_workload_can_spawn_open_a_socket_and_find_its_toolkit(project):
    project.write("my model.v2.py", SPAWNS)
    project.matrix(STOCK, workloads=["my model.v2.py"], limits={"stall_seconds": 10})
    shell = {"XLA_FLAGS": "--xla_gpu_cuda_data_dir=/toolkit"}
    [row] = project.rows("run", "--check=numerics", env=shell).values()
    assert (row["verdict"], row["env"]) == ("ok", shell)


def test_the_scratch_folder_has_a_short_name_wherever_the_cache_is(tmp_path, monkeypatch):
    monkeypatch.setenv("PINPROBE_CACHE", str(tmp_path / ("long" * 40)))
    with machine.scratch() as scratch:
        assert (len(str(scratch)) < 30, scratch.resolve().is_relative_to(tmp_path)) == (True, True)
    assert not os.path.lexists(scratch)


@pytest.fixture
def mac(monkeypatch):
    """An M2, as sysctl and libSystem describe one."""
    answers = {"hw.optional.arm64": "1", "machdep.cpu.brand_string": "Apple M2"}

    def proc_pid_rusage(pid, flavor, usage):
        # rusage_info_v0 is a 16-byte UUID and ten counters; ri_phys_footprint is the eighth.
        ctypes.memmove(ctypes.addressof(usage._obj) + 16 + 7 * 8, (5_000).to_bytes(8, "little"), 8)

    library = SimpleNamespace(proc_pid_rusage=proc_pid_rusage, gethostuuid=lambda *_: 0)
    monkeypatch.setattr(system, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(system, "_sysctl", lambda name: answers.get(name, ""))
    monkeypatch.setattr(system.ctypes, "CDLL", lambda name: library)
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    monkeypatch.setattr(platform, "mac_ver", lambda: ("15.1", ("", "", ""), "arm64"))
    monkeypatch.setattr(system, "keep_awake", list)
    return answers


def test_a_mac_is_described_and_its_memory_read(mac):
    machine = system.this_machine.__wrapped__()
    assert (machine.platform, machine.processor) == ("macos-arm64", "Apple M2")
    assert not machine.virtual_gpu
    mac["kern.hv_vmm_present"] = "1"
    assert system.this_machine.__wrapped__().virtual_gpu
    assert system.footprint(psutil.Process()) == 5_000


def test_doctor_asks_the_python_itself_and_gives_the_rosetta_advice(mac, tmp_path):
    anaconda = tmp_path / "python"
    anaconda.write_text("""#!/bin/sh\necho '[[3, 9], [], "darwin", "x86_64"]'\n""")
    anaconda.chmod(0o755)
    with pytest.raises(BadInput, match=f"{anaconda} is built for Intel and runs under Rosetta"):
        existing.inspect(str(anaconda))


@pytest.mark.parametrize(
    ("chip", "macos", "variable", "device", "wanted"),
    [
        ("applegpu_g17s", "26.2", None, "gpu", True),
        ("applegpu_g18g", "27.0.1", "1", "gpu", True),
        ("applegpu_g17s", "26.2", "0", "gpu", False),
        ("applegpu_g17s", "26.2", None, "cpu", False),
        ("applegpu_g17s", "26.1", None, "gpu", False),
        ("applegpu_g16s", "26.2", None, "gpu", False),
    ],
)
def test_mlx_has_tf32_only_on_a_new_gpu(monkeypatch, chip, macos, variable, device, wanted):
    monkeypatch.setattr(platform, "mac_ver", lambda: (macos, ("", "", ""), "arm64"))
    monkeypatch.setattr(os, "environ", {"MLX_ENABLE_TF32": variable} if variable else {})
    metal = SimpleNamespace(is_available=lambda: True, device_info=lambda: {"architecture": chip})
    mx = SimpleNamespace(
        gpu="gpu", default_device=lambda: SimpleNamespace(type=device), metal=metal
    )
    assert uses_tf32(mx) == wanted
    metal.is_nax_available = lambda: False
    assert not uses_tf32(mx)


@pytest.mark.parametrize("name", ["PYTORCH_ENABLE_MPS_FALLBACK", "MLX_ENABLE_TF32"])
def test_a_variable_that_says_how_the_gpu_computes_reaches_the_probe(monkeypatch, name):
    monkeypatch.setenv(name, "1")
    assert device_variables()[name] == "1"


OLD_KERAS_ON_A_MAC = """
    import json, runpy, sys
    import torch

    torch.backends.mps.is_available = lambda: True
    boot, advice, hidden, script = sys.argv[1:]
    exec(advice)
    setup = json.dumps({"backend": "torch", "hide_plugin": hidden == "True"})
    sys.argv = [boot, setup, script]
    runpy.run_path(boot, run_name="__main__")
"""


@pytest.mark.slow
def test_the_control_and_the_advice_keep_an_older_keras_off_mps(project):
    python = project.matrix(TORCH | {"extra": ["keras==3.13.0"]}).python("torch")
    driver = project.write("driver.py", OLD_KERAS_ON_A_MAC)
    script = project.write("where.py", "import keras\nprint(keras.ops.zeros(1).device)")

    def device(advice="", hidden=False):
        command = [python, driver, BOOT, advice, str(hidden), script]
        env = os.environ | {"KERAS_BACKEND": "torch"}
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

    assert device() == "", "Keras asks for MPS, which this build of torch lacks."
    assert device(hidden=True) == "cpu"
    assert device(advice=FRAMEWORKS["torch"].cpu_line("MPS")) == "cpu"


ON_MACOS_27 = """
    import resource, sys
    import psutil

    def fail(*_):
        raise RuntimeError("host_statistics64(HOST_VM_INFO64) syscall failed")

    psutil.virtual_memory = psutil.cpu_count = psutil.Process.memory_info = fail
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    from pinprobe import cli

    sys.exit(cli.main(sys.argv[1:]))
"""
OPENS_MANY = """
    import os

    files = [open(os.devnull) for _ in range(300)]

    def make_step():
        return lambda: 1.0
"""


def test_a_run_survives_failed_measurements_and_a_limit_of_256_files(project):
    project.write("step.py", OPENS_MANY)
    project.matrix(STOCK, workloads=["step.py"], checks=["numerics", "memory"])
    command = [sys.executable, project.write("driver.py", ON_MACOS_27), "run", "--json"]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    [row] = json.loads(done.stdout)["pairs"]
    numerics, memory = row["cells"]
    assert (row["findings"], numerics["verdict"]) == ([], "measured")
    assert [gap["code"] for gap in memory["coverage"]] == ["size-unknown"]
