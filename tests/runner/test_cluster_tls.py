"""The commands of the docs' page on several machines, as they are written, on loopback."""

import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from pinprobe.support.processes import Child
from tests.conftest import STOCK
from tests.runner.machines import LOOPBACK, free_port, installed_copy, until

PAGE = Path(__file__).parents[2] / "docs" / "how-to" / "use-several-machines.md"


@pytest.mark.slow
def test_the_documented_tls_cluster_runs_a_pair_and_refuses_a_stranger(project, tmp_path):
    section = PAGE.read_text().partition("### Start a cluster with TLS")[2]
    section = section.replace("8786", str(free_port()))
    certify, scheduler, worker, client = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    env = os.environ | installed_copy(tmp_path / "site") | {"HEAD": LOOPBACK, "HERE": LOOPBACK}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    env["DASK_TEMPORARY_DIRECTORY"] = str(tmp_path)
    place = {"cwd": project.folder, "env": env}

    def shell(script, code=0):
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, **place)
        assert done.returncode == code, done.stderr
        return done

    project.write("step.py", "def make_step():\n    return lambda: 1.0\n")
    project.matrix({"id": "stock", **STOCK}, workloads=["step.py"], checks=["numerics"])
    shell(certify)
    with contextlib.ExitStack() as stack:
        log, family = tmp_path / "dask.log", []
        file = stack.enter_context(log.open("a"))
        for script, ready in [(scheduler, "Scheduler at"), (worker, "Registered to")]:
            child = Child(["sh", "-ec", script], stdout=file, stderr=file, **place)
            stack.callback(child.close)
            until(lambda ready=ready: ready in log.read_text(), 120)
            family += child.family()
        sockets = [found for process in family for found in process.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {LOOPBACK}
        assert "stock: numerics on step.py: ok" in shell(client).stderr

        # A client that trusts our authority, but whose certificate isn't from it.
        shell(
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stranger"
            " -keyout client.key -out client.pem"
        )
        env["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "2s"
        assert "can't be reached" in shell(client, code=3).stderr
