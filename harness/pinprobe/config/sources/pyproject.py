"""Read `pyproject.toml`, in the standard's form or Poetry's, and a local package's folder."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from pinprobe.config.sources import built
from pinprobe.config.sources.reader import Place, Reader, toml_of
from pinprobe.model.dependencies import Local
from pinprobe.support.errors import BadInput


def read(reader: Reader, path: Path) -> None:
    """As `uv sync` or `poetry install` would take it."""
    table = toml_of(path)
    uv, poetry = (table.get("tool", {}).get(name, {}) for name in ("uv", "poetry"))
    add_folder(reader, path.parent, [], Place(path), importable="build-system" in table)
    for text in [
        *table.get("dependency-groups", {}).get("dev", []),
        *uv.get("dev-dependencies", []),
    ]:
        if isinstance(text, str):
            _add(reader, text, path, uv)
    for text in uv.get("constraint-dependencies", []):
        reader.add(text, Place.of(path, text), constraint=True)
    for index in [*uv.get("index", []), *poetry.get("source", [])]:
        if index.get("default") or index.get("priority") == "default":
            reader.project.index = index["url"]
        elif "url" in index:
            reader.project.extra_indexes.append(index["url"])
    python = poetry.get("dependencies", {}).get("python", "*")
    require_python(reader, table.get("project", {}).get("requires-python") or _range(python), path)


def require_python(reader: Reader, text: str, path: Path) -> None:
    try:
        reader.project.requires_python = str(SpecifierSet(text))
    except InvalidSpecifier:
        raise BadInput(f"{path}: {text!r} is no range of Pythons. Write it as >=3.10.") from None


def add_folder(
    reader: Reader, folder: Path, extras: Sequence[str], place: Place, importable: bool = True
) -> None:
    folder = folder.resolve()
    if not reader.first_time(folder, tuple(extras)):
        return
    path = folder / "pyproject.toml"
    table = toml_of(path) if path.is_file() else {}
    about, tool = table.get("project", {}), table.get("tool", {})
    poetry = tool.get("poetry", {})
    if "dependencies" in poetry and "dependencies" not in about:
        about = poetry | about
        _poetry(reader, poetry, path, extras)
    elif about and not any("dependencies" in key for key in about.get("dynamic", [])):
        more = about.get("optional-dependencies", {})
        for text in [*about.get("dependencies", []), *(t for e in extras for t in more.get(e, []))]:
            _add(reader, text, path, tool.get("uv", {}), about["name"])
    elif about or (folder / "setup.py").is_file() or (folder / "setup.cfg").is_file():
        about, texts = built.metadata(folder, extras)
        for text in texts:
            setup = next((f for f in folder.glob("setup.*") if Place.of(f, text).number), None)
            reader.add(text, Place.of(setup, text) if setup else Place(folder))
    else:
        raise BadInput(f"{place}: {folder} lists no dependencies in pyproject.toml or setup.py.")
    if importable and "name" in about:
        add_local(reader, about["name"], about.get("version", "0"), folder)


def add_local(reader: Reader, name: str, version: str, folder: Path) -> None:
    has_src = (folder / "src").is_dir() and not (folder / "src" / "__init__.py").exists()
    root = str(folder / "src" if has_src else folder)
    local = Local(
        name=canonicalize_name(name), version=re.sub(r"[^\w.+!]", "_", version), path=root
    )
    reader.project.local += [local] * (local not in reader.project.local)


def _add(reader: Reader, text: str, path: Path, uv: dict[str, Any], itself: str = "") -> None:
    named = re.match(r"\s*([\w.-]*)\s*(\[.*?\])?", text)
    assert named
    name, extras = canonicalize_name(named[1]), re.findall(r"[\w.-]+", named[2] or "")
    sources = {canonicalize_name(key): value for key, value in uv.get("sources", {}).items()}
    source = {"path": "."} if name == canonicalize_name(itself) else sources.get(name, {})
    if isinstance(source, dict) and source.get("workspace"):
        members = (
            m
            for p in uv.get("workspace", {}).get("members", [])
            for m in path.parent.glob(f"{p}/pyproject.toml")
        )
        own = (m for m in members if canonicalize_name(toml_of(m)["project"]["name"]) == name)
        source = {"path": next(own, path).parent}
    if not (isinstance(source, dict) and add_direct(reader, name, extras, source, path)):
        reader.add(text, Place.of(path, text))


def add_direct(
    reader: Reader, name: str, extras: Sequence[str], source: dict[str, Any], path: Path
) -> bool:
    """Whether the package comes from a path or an address, and so must not from an index."""
    named = name + f"[{','.join(extras)}]" * bool(extras)
    if "path" in source:
        target = Path(os.path.normpath(path.parent / source["path"]))
        if target.suffix == ".whl":
            reader.add_wheel(target, Place(path))
        elif target.is_file():
            reader.add(f"{named} @ {target.resolve().as_uri()}", Place(path))
        else:
            add_folder(reader, target, extras, Place(path))
    elif "git" in source:
        commit = next((f"@{source[key]}" for key in ("rev", "tag", "branch") if key in source), "")
        inside = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
        reader.add(f"{named} @ git+{source['git']}{commit}{inside}", Place(path))
    elif "url" in source:
        reader.add(f"{named} @ {source['url']}", Place(path))
    return bool(source.keys() & {"path", "git", "url"})


def _poetry(reader: Reader, poetry: dict[str, Any], path: Path, extras: Sequence[str]) -> None:
    chosen = {name for extra in extras for name in poetry.get("extras", {}).get(extra, [])}
    for name, entry in _entries(poetry["dependencies"]):
        wanted = entry.get("extras", [])
        if name == "python" or (entry.get("optional") and name not in chosen):
            continue
        if not add_direct(reader, name, wanted, entry, path):
            pythons = SpecifierSet(_range(entry.get("python", "*")))
            markers = [f"python_version {part.operator} '{part.version}'" for part in pythons]
            markers += [f"sys_platform == '{entry['platform']}'"] if "platform" in entry else []
            markers += [f"({entry['markers']})"] if "markers" in entry else []
            version = entry.get("version", "*")
            text = name + f"[{','.join(wanted)}]" * bool(wanted) + _range(version)
            place = Place(path, Place.of(path, f"{name} =").number, f'{name} = "{version}"')
            reader.add(text + f"; {' and '.join(markers)}" * bool(markers), place)


def _entries(table: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, value in table.items():
        for entry in value if isinstance(value, list) else [value]:
            yield name, {"version": entry} if isinstance(entry, str) else entry


def _range(text: str) -> str:
    """Poetry's ^1.2 and ~1.2 as pip writes them. pip has no "or", so that is left open."""
    parts = []
    for sign, version in re.findall(r"([<>=!~^]*)\s*(\d[^\s,]*)", text) if "|" not in text else []:
        numbers = [int(number) for number in re.findall(r"\d+", version)[:3]]
        if sign in ("^", "~"):
            first = next((n for n, number in enumerate(numbers) if number), len(numbers) - 1)
            place = first if sign == "^" else min(1, len(numbers) - 1)
            limit = ".".join(map(str, [*numbers[:place], numbers[place] + 1]))
            parts += [f">={version}", f"<{limit}"]
        else:
            parts.append(f"{sign if sign.strip('=') else '=='}{version}")
    return ",".join(parts)
