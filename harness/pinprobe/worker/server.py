"""Do the tasks that the runner sends, or run one script."""

from __future__ import annotations

import faulthandler
import json
import re
import runpy
import signal
import sys
from pathlib import Path

from . import heap, scratch, task
from .channel import Channel
from .loading import Loader
from .protocol import Packages, Setup


def main(setup_json: str, target: str) -> None:
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR2)
    setup = Setup(**json.loads(setup_json))
    scratch.enter(Path(setup.view))
    if not target.isdecimal():
        Loader(setup, None)
        sys.argv = [target]
        runpy.run_path(target, run_name="__main__")
        return
    channel = Channel(int(target))
    channel.emit(Packages(_installed_packages()))
    heap.settle()
    loader = Loader(setup, channel)
    task.endings.append(loader.finish)
    try:
        if not setup.waits:
            loader.finish()
    except BaseException as error:
        task.report(channel, error)
    else:
        task.serve(channel)


def _installed_packages() -> dict[str, str]:
    """Read from folder names, since Python 3.7 has no importlib.metadata."""
    packages: dict[str, str] = {}
    for entry in sys.path:
        for path in sorted(Path(entry).glob("*-*.*-info")):
            name, version = path.stem.split("-")[:2]
            packages.setdefault(re.sub(r"[_.]+", "-", name).lower(), version)
    return packages
