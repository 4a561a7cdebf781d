"""Whether the control counts, by the ops that it ran and where."""

import pytest

from pinprobe.worker.protocol import Placement
from tests.checks.recorded import found, judged, trace
from tests.checks.test_numerics import tensor
from tests.checks.test_speed import timings


def ran(op, device, plugin=False, added=False):
    return Placement(ops=[{"op": op, "device": device, "plugin": plugin, "added": added}])


@pytest.mark.parametrize("device", ["GPU", "CPU"])
def test_a_stock_fused_op_on_the_cpu_keeps_the_control(device):
    slow = trace(*timings(10), ran("_FusedMatMul", device, plugin=True))
    control = trace(*timings(1), ran("_FusedMatMul", "CPU"))
    assert found(judged("speed", slow, control=control)) == [("slower-than-cpu", "plugin")]


def test_a_control_that_ran_the_plugins_own_op_is_dropped_and_nothing_is_ok():
    subject = trace(tensor(1e-7), ran("_VendorConv", "CPU", plugin=True, added=True))
    cell = judged("numerics", subject, control=trace(tensor(1e-7), ran("_VendorConv", "CPU"))).cell
    assert (cell.verdict, "without the plugin" in cell.summary) == ("inconclusive", True)
