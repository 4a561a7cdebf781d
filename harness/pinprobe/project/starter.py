"""The matrix and the noxfile that `pinprobe init` writes."""

import json
import os
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlsplit

from pinprobe.environments.index.settings import local_path
from pinprobe.support.errors import BadInput

HEAD = """\
# The pairs that `pinprobe run` probes. The first that runs here is the baseline.

# Add your own model's file here, or the other built-in workloads: "bilstm" and "resnet".
workloads = ["cnn"]
"""
MAC = """
# A bare version in `plugin` means tensorflow-metal. `pinprobe grid` lists those that load together.

[[pair]]
tensorflow = "2.12"
plugin = "0.8.0"

[[pair]]
tensorflow = "2.14"
plugin = "1.1.0"

[[pair]]
tensorflow = "{newest}"
plugin = "{plugin}"
"""
LINUX = """
# Keras 2, then Keras 3. To probe a device plugin, add a pair with plugin = "NAME==VERSION".

[[pair]]
tensorflow = "2.15.1"

[[pair]]
tensorflow = "2.21.0"
"""
SCRIPT_BLOCK = """\
# /// script
# requires-python = ">=3.11"
# dependencies = ["nox>=2025.5.1", {requirement}]
# ///
"""
NO_ORIGIN = "# Run nox from an environment that has pinprobe installed.\n"


def matrix(platform: str, macos: str) -> str:
    if platform != "macos-arm64":
        return HEAD + LINUX
    # The wheels of tensorflow-metal 1.2.0 are built for macOS 12.1.
    if macos.split(".")[:2] == ["12", "0"]:
        return HEAD + MAC.format(newest="2.16.2", plugin="1.1.0")
    return HEAD + MAC.format(newest="2.19", plugin="1.2.0")


def sessions_lines(matrix_name: str, default: bool) -> str:
    arguments = [] if matrix_name == "matrix.toml" else [repr(matrix_name)]
    arguments += ["default=True"] if default else []
    return f"from pinprobe.sessions import add_sessions\n\nadd_sessions({', '.join(arguments)})\n"


def noxfile(matrix_name: str, url: str | None) -> str:
    """An index may hold someone else's `pinprobe`, so it is never asked for by name alone."""
    requirement = json.dumps(f"pinprobe @ {url}", ensure_ascii=False)
    head = SCRIPT_BLOCK.format(requirement=requirement) if url else NO_ORIGIN
    return head + sessions_lines(matrix_name, default=True)


def own_origin() -> str | None:
    texts = (found.read_text("direct_url.json") for found in distributions(name="pinprobe"))
    return next((origin(text) for text in texts if text), None)


def origin(direct_url: str) -> str | None:
    """The URL to install from again, given an installation's `direct_url.json` (PEP 610)."""
    record = json.loads(direct_url)
    url = _without_credentials(record["url"])
    if (path := local_path(url)) and not path.exists():
        return None
    if vcs := record.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return url + (f"#subdirectory={record['subdirectory']}" if "subdirectory" in record else "")


def create(path: Path, text: str) -> bool:
    """False, with nothing changed, where the name is taken."""
    if os.path.lexists(path):
        return False
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise BadInput(
            f"{path} can't be written: {error.strerror}. Choose a folder that you can write to."
        ) from None
    return True


def _without_credentials(url: str) -> str:
    parts = urlsplit(url)
    user, _, host = parts.netloc.rpartition("@")
    # `git@` is part of the address, and no secret.
    netloc = parts.netloc if (parts.scheme, user) == ("ssh", "git") else host
    return f"{parts.scheme}://{netloc}{parts.path}"
