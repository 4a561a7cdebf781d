"""Read an environment's packages as requirements, for the pairs that are built to be like it."""

import json
from pathlib import Path

from packaging.version import InvalidVersion, Version

from pinprobe.config.sources import conda, pyproject
from pinprobe.config.sources.reader import FileLine, Reader
from pinprobe.environments.existing import Existing
from pinprobe.environments.index.settings import local_path
from pinprobe.model.dependencies import Dependencies
from pinprobe.support.privacy import redact

TOOLS = ("pip", "pinprobe")


def read(found: Existing, path: Path) -> Dependencies:
    root = found.python.parents[1]
    project = Dependencies(source=root.name, folder=str(root.parent), python=found.lock.python)
    reader, place = Reader(project), FileLine(path)
    for name, distribution in sorted(found.distributions.items()):
        installer = (distribution.read_text("INSTALLER") or "").strip()
        by_conda = installer not in ("pip", "uv") and (root / "conda-meta").is_dir()
        origin = {} if by_conda else json.loads(distribution.read_text("direct_url.json") or "{}")
        local = local_path(origin.get("url", ""))
        if name in TOOLS or (by_conda and conda.NOT_FOR_PIP.match(name)):
            continue
        if local and local.is_dir():
            pyproject.add_local(reader, name, distribution.version, local)
        elif local and local.suffix == ".whl" and local.is_file():
            reader.add_wheel(local, place)
        elif origin and not local:
            vcs = origin.get("vcs_info")
            url = redact(origin["url"])
            source = {"git": url, "rev": vcs["commit_id"]} if vcs else {"url": url}
            pyproject.add_direct(reader, name, [], origin | source if vcs else source, path)
        elif _is_valid(distribution.version):
            # conda's builds of one release differ only in the part after the +.
            version = distribution.version.partition("+")[0] if by_conda else distribution.version
            reader.add(f"{name}=={version}", place, optional=by_conda)
    project.plugins = found.lock.plugin_packages
    names = {line.name for line in reader.finished().lines}
    project.installed = {n: v for n, v in found.lock.packages.items() if n in names}
    return project


def _is_valid(version: str) -> bool:
    try:
        return bool(Version(version))
    except InvalidVersion:
        return False
