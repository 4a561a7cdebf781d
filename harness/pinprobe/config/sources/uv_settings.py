"""Read a project's `[tool.uv]` or `uv.toml`: its indexes and sources, and uv's options."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from packaging.utils import canonicalize_name

from pinprobe.config.sources.reader import FileLine, Reader, toml_of
from pinprobe.environments.index.settings import NO_INDEX
from pinprobe.environments.uv import Uv, said
from pinprobe.model.dependencies import TiedIndex
from pinprobe.support.errors import BadInput

FLAGS = (
    *("no-index", "prerelease", "fork-strategy", "index-strategy", "keyring-provider"),
    *("allow-insecure-host", "no-build", "torch-backend", "native-tls", "system-certs"),
    *("no-build-isolation", "no-build-isolation-package", "config-settings"),
)
"""Settings that `uv pip` takes as options of the same name."""
RENAMED = {"no-binary-package": "no-binary", "no-build-package": "only-binary"}
FOR_TODAY = ("exclude-newer", "exclude-newer-package", "resolution")
"""These say which releases the project has now, and would rule out any upgrade."""
READ_ELSEWHERE = re.compile(
    r"index|(extra-)?index-url|find-links|sources|workspace|package|default-groups"
    r"|(dev|constraint|override|exclude)-dependencies"
)
HARMLESS = re.compile(
    r"(required-)?environments|conflicts|dependency-groups|managed|required-version|add-bounds"
    r"|build-backend|pip|preview.*|compile-bytecode|link-mode|(no-)?cache.*|concurrent-.*|audit"
    r"|.*python-.*|pypy-.*|publish-url|trusted-publishing|check-url|(reinstall|upgrade).*|offline"
)
"""These don't change which files `uv sync` installs on this machine."""


@dataclass(frozen=True)
class UvProject:
    """A package's own `[tool.uv]`, and the settings of the workspace that it is in."""

    folder: Path
    root: Path
    own: dict[str, Any]
    settings: dict[str, Any]

    @classmethod
    def of(cls, folder: Path) -> Self:
        root = folder = folder.resolve()
        if any((parent / "pyproject.toml").is_file() for parent in folder.parents):
            root = Path(_workspace_dir(folder).stdout.strip() or folder)
        file = toml_of(root / "uv.toml") if (root / "uv.toml").is_file() else {}
        return cls(folder, root, _tool_uv(folder), _tool_uv(root) | file)

    def sources(self, name: str, within: dict[str, str]) -> tuple[list[dict[str, Any]], Path]:
        """Return a requirement's sources, and the file that their paths start from."""
        own = self.folder / "pyproject.toml"
        if own.is_file() and name == canonicalize_name(
            toml_of(own).get("project", {}).get("name", "")
        ):
            return [{"path": "."}], own
        for table, folder in ((self.own, self.folder), (self.settings, self.root)):
            for key, value in table.get("sources", {}).items():
                if canonicalize_name(key) == name:
                    entries = value if isinstance(value, list) else [value]
                    return [e for e in entries if _is_for(e, within)], folder / own.name
        return [], own

    def index(self, name: str, marker: str) -> TiedIndex:
        for table, folder in ((self.own, self.folder), (self.settings, self.root)):
            for entry in (e for e in table.get("index", []) if e.get("name") == name):
                flat = entry.get("format") == "flat"
                return TiedIndex(
                    url=as_url(entry["url"], folder), name=name, flat=flat, marker=marker
                )
        raise BadInput(
            f"{self.folder / 'pyproject.toml'}: no index is named {name!r}. "
            "Add it as a [[tool.uv.index]]."
        )

    def member(self, name: str) -> Path:
        done = _workspace_dir(self.folder, f"--package={name}")
        if done.returncode:
            raise BadInput(f"uv can't find {name} in the workspace {self.root}: {said(done)}")
        return Path(done.stdout.strip())


def read(reader: Reader, uv: UvProject) -> None:
    """Take the indexes that every package may come from, and the options."""
    project, settings = reader.project, uv.settings
    place = FileLine(uv.root / ("uv.toml" if (uv.root / "uv.toml").is_file() else "pyproject.toml"))
    entries = [*settings.get("index", [])]
    entries += [{"url": url} for url in settings.get("extra-index-url", [])]
    entries += [{"url": url, "format": "flat"} for url in settings.get("find-links", [])]
    entries += [{"url": settings["index-url"], "default": True}] if "index-url" in settings else []
    for entry in entries:
        url = as_url(entry["url"], uv.root)
        named = f"{entry['name']}={url}" if "name" in entry else url
        if entry.get("default") and (entry.get("explicit") or entry.get("format") == "flat"):
            project.index = project.index or NO_INDEX.url
        if entry.get("explicit"):
            continue
        if entry.get("format") == "flat":
            reader.add_links(url, place)
        elif entry.get("default"):
            project.index = project.index or named
        else:
            project.extra_indexes.append(named)
    for key, value in settings.items():
        if key in FOR_TODAY:
            project.options_today += _flags(key, value)
        elif key in FLAGS or key in RENAMED:
            project.options += _flags(RENAMED.get(key, key), value)
        elif key == "no-binary":
            project.options += _flags(key, ":all:" if value else False)
        elif not (READ_ELSEWHERE.fullmatch(key) or HARMLESS.fullmatch(key)):
            raise place.refusal(f"uv's setting {key!r} isn't supported")


def as_url(place: str, folder: Path) -> str:
    return place if re.match(r"file:|\w+://", place) else (folder / place).resolve().as_uri()


def _flags(key: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [f"--{key}"] if value else []
    if isinstance(value, dict):
        value = [f"{name}={'false' if each is False else each}" for name, each in value.items()]
    return [f"--{key}={each}" for each in (value if isinstance(value, list) else [value])]


def _is_for(source: dict[str, Any], within: dict[str, str]) -> bool:
    return all(
        canonicalize_name(source[key]) == canonicalize_name(within.get(key, ""))
        for key in source.keys() & {"extra", "group"}
    )


def _tool_uv(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    return dict(toml_of(path).get("tool", {}).get("uv", {})) if path.is_file() else {}


def _workspace_dir(folder: Path, *options: str) -> subprocess.CompletedProcess[str]:
    return Uv().call("workspace", "dir", f"--project={folder}", *options)
