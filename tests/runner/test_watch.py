import subprocess
import time

import psutil
import pytest

from pinprobe.model.job import Limits
from pinprobe.supervisor.watch import Watch


@pytest.mark.parametrize(("phase", "patience"), [("fit", 0.1), ("import", 1.0)])
def test_an_idle_import_gets_as_long_as_a_busy_step(phase, patience):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as waiting:
        began, watch = time.monotonic(), Watch(Limits(stall_seconds=0.1))
        watch.progress(phase, None)
        while not (failure := watch.look([psutil.Process(waiting.pid)], 0)):
            time.sleep(0.01)
    assert time.monotonic() - began >= patience
    assert (failure.cause, failure.message.startswith("silent and idle")) == ("stall", True)
