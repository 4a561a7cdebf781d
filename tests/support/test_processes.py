import subprocess
import sys
import time

import psutil
import pytest

ESCAPES = """
import os, subprocess, sys, time
alone = subprocess.Popen(["sleep", "600"], start_new_session=True, env={"PATH": os.defpath})
daemon = '''
import subprocess as s, sys
nap = [sys.executable, "-c", "import time; time.sleep(600)"]
print(s.Popen(nap, start_new_session=True, stdout=s.DEVNULL).pid)
'''
orphan = subprocess.check_output([sys.executable, "-c", daemon], text=True)
print(os.getpid(), alone.pid, orphan.strip(), flush=True)
time.sleep(600)
"""
HOST = """
import sys
from pinprobe.support.processes import Child
child = Child([sys.executable, "-c", sys.argv[1]])
sys.stdin.readline()
child.close()
"""


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("end", [subprocess.Popen.kill, lambda host: host.stdin.close()])
def test_children_that_leave_the_group_end_with_pinprobe(end):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOST, ESCAPES], **pipes) as host:
        family = [psutil.Process(int(pid)) for pid in host.stdout.readline().split()]
        assert len(family) == 3
        end(host)
    deadline = time.monotonic() + 5
    while (alive := list(filter(is_alive, family))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for process in alive:
        process.kill()
    assert not alive
