"""Run the same jobs on a Dask cluster. Only `--scheduler` needs `distributed`."""

import importlib.util
import re
import shlex
import sys

import uv

from pinprobe.runner.cluster.messages import Work
from pinprobe.support.errors import BadInput

ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:.]+\]):(?P<port>\d{1,5})")
REQUIREMENT = "distributed>=2024.8"


def require_usable(address: str) -> None:
    found = ADDRESS.fullmatch(address)
    if not found or not 0 < int(found["port"]) < 2**16:
        # It isn't repeated, since what is wrong with it may be a password.
        raise BadInput(
            "--scheduler needs the address that `dask scheduler` prints, as in tls://HOST:8786."
        )
    if importlib.util.find_spec("distributed") is None:
        # nox keeps an environment of its own for the noxfile, so name this very interpreter.
        command = [uv.find_uv_bin(), "pip", "install", "--python", sys.executable, REQUIREMENT]
        raise BadInput(
            "--scheduler needs Dask's `distributed`, which is pinprobe's extra `dask` and isn't "
            f"in this environment. Add it, then run the same command again:\n{shlex.join(command)}"
        )


def run_jobs(address: str, work: Work) -> dict[str, str]:
    """Store what the workers measure. Returns why, for each pair that they could not finish."""
    from pinprobe.runner.cluster import connection as link
    from pinprobe.runner.cluster import dispatch

    try:
        with link.connect(address) as line:
            return dispatch.Dispatcher(line, work).run()
    except link.Unreachable as error:
        return {pair.id: str(error) for pair in work.pairs}
