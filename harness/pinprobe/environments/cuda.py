"""Keep torch's CUDA build, of several GB, off a Linux machine that has no GPU."""

import os
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement

from pinprobe.environments.index.listing import releases
from pinprobe.environments.uv import NoEnvironment
from pinprobe.model.job import Pair, Pin
from pinprobe.support import system
from pinprobe.support.errors import Incomplete

WAY_OUT = (
    "For the CPU build, set UV_TORCH_BACKEND=cpu, which takes it from PyTorch's own index, or put "
    "its wheel in a folder named by 'find_links' or PIP_FIND_LINKS."
)


def avoided(pair: Pair, find_links: Sequence[str]) -> Pair:
    """The pair with a CPU build that the user's sources offer. An exact pin may do without."""
    pin, machine = pair.framework, system.this_machine()
    elsewhere = pair.platform not in (None, machine.platform)
    if pin.name != "torch" or pin.form != "written" or elsewhere or not _has_no_use_for_it():
        return pair
    wanted = Requirement(pin.text)
    if wanted.url or "+" in pin.text or os.environ.get("UV_TORCH_BACKEND"):
        return pair
    python = pair.python and ".".join(pair.python.split(".")[:2])
    try:
        offered = releases("torch", [*map(Path, find_links)], machine.platform, python)  # type: ignore[arg-type]
    except Incomplete as error:
        raise NoEnvironment("unreachable", str(error)) from None
    if light := [str(v) for v in wanted.specifier.filter(offered) if v.local == "cpu"]:
        exact = Pin(name="torch", text=f"torch=={light[-1]}", version=light[-1])
        return pair.model_copy(update={"framework": exact})
    if pin.version:
        return pair
    raise NoEnvironment(
        "machine",
        "The index's torch for Linux is a CUDA build of several GB, and this machine has no GPU. "
        f"{WAY_OUT} To take the CUDA build all the same, pin its version with ==.",
    )


def warnings(packages: dict[str, str]) -> list[str]:
    heavy = "torch" in packages and any(name.startswith("nvidia-cudnn") for name in packages)
    told = f"This torch is a CUDA build of several GB, and this machine has no GPU. {WAY_OUT}"
    return [told] if heavy and _has_no_use_for_it() else []


def _has_no_use_for_it() -> bool:
    machine = system.this_machine()
    return machine.platform.startswith("linux") and machine.gpu is None
