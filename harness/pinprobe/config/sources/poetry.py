"""Read a Poetry project's `pyproject.toml` with Poetry's own library."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from pinprobe.config.sources.reader import FileLine, Reader, toml_of
from pinprobe.environments.index.settings import default_index
from pinprobe.model.dependencies import TiedIndex
from pinprobe.support.errors import BadInput


def manages(table: dict[str, Any]) -> bool:
    own = table.get("tool", {}).get("poetry", {})
    return bool(own.keys() & {"dependencies", "dev-dependencies", "group", "source"})


def read(
    reader: Reader, path: Path, extras: Sequence[str], top: bool
) -> Iterator[tuple[str, list[str], Path, str]]:
    """Take what comes from an index or an address, and yield what comes from a path.

    With `top` it is the project itself, whose groups, sources and Pythons count too.
    """
    from poetry.core.factory import Factory
    from poetry.core.packages.path_dependency import PathDependency
    from poetry.core.pyproject.toml import PyProjectTOML

    table = toml_of(path)
    listed = {each["name"].lower(): each for each in table["tool"]["poetry"].get("source", [])}
    # Poetry's own checks would refuse the file for faults that have nothing to do with packages.
    package, file = Factory.get_package("project", "0"), PyProjectTOML(path)
    file._data = table  # Poetry's reading of the file refuses a byte order mark.
    try:
        Factory.configure_package(package, file, path.parent, with_groups=top)
    except (ValueError, RuntimeError, OSError) as error:
        raise BadInput(f"Poetry can't read {path}: {error}") from None
    chosen = {canonicalize_name(extra) for extra in extras}
    for group in sorted(package.dependency_group_names()):
        for wanted in package.dependency_group(group).dependencies_for_locking:
            if wanted.is_optional() and not chosen & set(wanted.in_extras):
                continue
            text = wanted.to_pep_508(with_extras=False)
            if isinstance(wanted, PathDependency):
                marker = text.partition(" ; ")[2]
                yield wanted.name, sorted(wanted.extras), wanted.full_path, marker
                continue
            if name := wanted.source_name:
                reader.tie(wanted.name, TiedIndex(url=_url(name, listed, path), name=name))
            reader.add(text, _place(path, wanted.pretty_name, wanted.pretty_constraint))
    if top:
        _searched(reader, listed, path)
        pythons = package.python_constraint
        spans = [str(span) for span in pythons.flatten() if not span.is_any()]
        # pip has no "or". Any Python in the range will do, so the last span stands for them all.
        last = spans[-1] if spans else ""
        reader.require_python(f"=={last}" if last[:1].isdigit() else last, path)


def _place(path: Path, name: str, version: str) -> FileLine:
    if number := FileLine.of(path, f"{name} =").number:
        return FileLine(path, number, f'{name} = "{version}"')
    project = toml_of(path).get("project", {}).get("dependencies", [])
    texts = (text for text in project if FileLine(path).parsed(text).name == name)
    return FileLine.of(path, text) if (text := next(texts, None)) else FileLine(path)


def _url(name: str, listed: dict[str, dict[str, str]], path: Path) -> str:
    if name.lower() == "pypi":
        return default_index()
    if name.lower() not in listed:
        raise BadInput(f"{path}: no source is named {name!r}. Add it as a [[tool.poetry.source]].")
    return listed[name.lower()]["url"]


def _searched(reader: Reader, listed: dict[str, dict[str, str]], path: Path) -> None:
    """Take the primary sources, or else the public index, and after them the supplemental ones."""
    first, last = [], []
    for name, source in listed.items():
        priority = source.get("priority", "secondary" if source.get("secondary") else "primary")
        named = f"{source['name']}={_url(name, listed, path)}"
        if priority in ("primary", "default"):
            first.append(named)
        elif priority in ("supplemental", "secondary"):
            last.append(named)
        elif priority != "explicit":
            raise FileLine(path).refusal(f"the priority {priority!r} of {name} isn't supported")
    if first or last:
        project = reader.project
        *project.extra_indexes, project.index = [*(first or [default_index()]), *last]
        project.pools_indexes = len(first) > 1 and not last
