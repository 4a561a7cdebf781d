"""Read `pyproject.toml` in the standard's form, and the folder of a local package."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from packaging.dependency_groups import resolve_dependency_groups
from packaging.markers import Marker
from packaging.utils import canonicalize_name

from pinprobe.config.sources import built, poetry, uv_settings
from pinprobe.config.sources.reader import FileLine, Reader, both, requirement_text, toml_of
from pinprobe.config.sources.uv_settings import UvProject
from pinprobe.model.dependencies import Local
from pinprobe.support.errors import BadInput


def read(reader: Reader, path: Path) -> None:
    """Take what `uv sync` or `poetry install` would install."""
    table = toml_of(path)
    add_folder(reader, path.parent, [], FileLine(path), top=True)
    if poetry.manages(table):
        return
    uv = UvProject.of(path.parent)
    uv_settings.read(reader, uv)
    groups = table.get("dependency-groups", {})
    groups["dev"] = [*groups.get("dev", []), *uv.own.get("dev-dependencies", [])]
    wanted = uv.own.get("default-groups", ["dev"])
    for group in groups if wanted == "all" else wanted:
        try:
            texts = resolve_dependency_groups(groups, group)
        except ExceptionGroup as error:
            raise BadInput(f"{path}: {error.exceptions[0]}. Fix [dependency-groups].") from None
        for text in texts:
            _add(reader, text, path, uv, {"group": group})
    for text in uv.settings.get("constraint-dependencies", []):
        reader.add(text, FileLine.of(uv.root / path.name, text), constraint=True)
    for text in uv.settings.get("override-dependencies", []):
        _add(reader, text, uv.root / path.name, uv, {}, override=True)
    for name in uv.settings.get("exclude-dependencies", []):
        reader.add(f"{name}; sys_platform == 'never'", FileLine(path), override=True)
    reader.require_python(table.get("project", {}).get("requires-python", ""), path)


def is_installable(path: Path) -> bool:
    names = ("pyproject.toml", "setup.py", "setup.cfg")
    return path.is_file() or any((path / name).is_file() for name in names)


def add_folder(
    reader: Reader, folder: Path, extras: Sequence[str], place: FileLine, top: bool = False
) -> None:
    """Take a local package's requirements. With `top` it is the project itself."""
    folder = folder.resolve()
    if not reader.first_time(folder, tuple(extras)):
        return
    path = folder / "pyproject.toml"
    table = toml_of(path) if path.is_file() else {}
    about = table.get("project", {})
    if poetry.manages(table):
        about = table["tool"]["poetry"] | about
        for name, wanted, target, marker in poetry.read(reader, path, extras, top):
            add_path(reader, name, wanted, target, FileLine(path), marker)
    elif about and not any("dependencies" in key for key in about.get("dynamic", [])):
        uv = UvProject.of(folder)
        more = {canonicalize_name(k): v for k, v in about.get("optional-dependencies", {}).items()}
        for text in about.get("dependencies", []):
            _add(reader, text, path, uv, {})
        for extra in extras:
            for text in more.get(canonicalize_name(extra), []):
                _add(reader, text, path, uv, {"extra": extra})
    elif about or (folder / "setup.py").is_file() or (folder / "setup.cfg").is_file():
        uv = UvProject.of(folder)
        about, texts = built.metadata(folder, extras)
        for text in texts:
            setup = next((f for f in folder.glob("setup.*") if FileLine.of(f, text).number), None)
            _add(reader, text, setup or path, uv, {})
    elif not (top and "dependency-groups" in table):
        raise BadInput(f"{place}: {folder} lists no dependencies in pyproject.toml or setup.py.")
    packaged = table.get("tool", {}).get("uv", {}).get("package", "build-system" in table)
    if "name" in about and (packaged or not top):
        add_local(reader, about["name"], about.get("version", "0"), folder)


def add_local(reader: Reader, name: str, version: str, folder: Path) -> None:
    has_src = (folder / "src").is_dir() and not (folder / "src" / "__init__.py").exists()
    root = str(folder / "src" if has_src else folder)
    local = Local(
        name=canonicalize_name(name), version=re.sub(r"[^\w.+!]", "_", version), path=root
    )
    if local not in reader.project.local:
        reader.project.local.append(local)


def add_path(
    reader: Reader, name: str, extras: Sequence[str], path: Path, place: FileLine, marker: str = ""
) -> None:
    """Take a package from a folder, a wheel or a source archive."""
    path = Path(os.path.normpath(path))
    if marker and not (path.is_file() or Marker(marker).evaluate()):
        return
    if path.is_dir():
        add_folder(reader, path, extras, place)
    elif path.suffix == ".whl":
        reader.add_wheel(path, place, extras, marker)
    elif path.is_file():
        url = path.resolve().as_uri()
        reader.add(requirement_text(name, extras, f" @ {url}", marker) if name else url, place)
    else:
        raise BadInput(f"{place}: there is nothing at {path}. Check the path.")


def add_direct(
    reader: Reader,
    name: str,
    extras: Sequence[str],
    source: dict[str, Any],
    path: Path,
    marker: str = "",
) -> None:
    """Take a package from a path or an address, given as in `[tool.uv.sources]`."""
    if "path" in source:
        add_path(reader, name, extras, path.parent / source["path"], FileLine(path), marker)
        return
    url = source.get("url") or f"git+{source['git'].removeprefix('git+')}"
    url += next((f"@{source[key]}" for key in ("rev", "tag", "branch") if source.get(key)), "")
    url += f"#subdirectory={source['subdirectory']}" if source.get("subdirectory") else ""
    reader.add(requirement_text(name, extras, f" @ {url}", marker), FileLine(path))


def _add(
    reader: Reader,
    text: str,
    path: Path,
    uv: UvProject,
    within: dict[str, str],
    override: bool = False,
) -> None:
    """Take a requirement with its sources. `within` names its extra or its group."""
    place = FileLine.of(path, text) if path.is_file() else FileLine(path)
    wanted = place.parsed(text)
    name, extras = canonicalize_name(wanted.name), sorted(wanted.extras)
    sources, home = uv.sources(name, within)
    for source in sources:
        marker = both(str(wanted.marker or ""), source.get("marker", ""))
        if "index" in source:
            reader.tie(name, uv.index(source["index"], source.get("marker", "")))
        elif source.get("workspace"):
            add_path(reader, name, extras, uv.member(name), place, marker)
        elif source.keys() & {"path", "git", "url"}:
            add_direct(reader, name, extras, source, home, marker)
        else:
            raise FileLine(home).refusal(f"the source of {name} isn't supported")
    if not sources or any("index" in source or "marker" in source for source in sources):
        reader.add(text, place, override=override)
