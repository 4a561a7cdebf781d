"""What macOS does differently, brought about on Linux. Nothing here is run on a Mac."""

import ctypes
import os
import platform
from types import SimpleNamespace

import psutil
import pytest

from pinprobe.environments import existing
from pinprobe.supervisor import machine
from pinprobe.support import system
from pinprobe.support.errors import BadInput
from tests.conftest import STOCK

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
