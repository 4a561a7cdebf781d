"""Write requirements as the files that uv reads, with the index that each must come from."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pinprobe.model.dependencies import Dependencies, TiedIndex


def write(folder: Path, requirements: Sequence[str], project: Dependencies | None) -> list[str]:
    """Return the files' paths. Only a pyproject.toml can tie a package to one index."""
    tied = {text: sources for text in requirements if (sources := _sources(text, project))}
    plain, own = folder / "wanted.in", folder / "pyproject.toml"
    plain.write_text(as_file([text for text in requirements if text not in tied]), "utf-8")
    if not tied:
        return [str(plain)]
    own.write_text(_pyproject(tied), "utf-8")
    return [str(plain), str(own)]


def exclusions(requirements: Sequence[str], project: Dependencies | None) -> list[str]:
    """Return overrides that leave out each tied package which is not among the requirements.

    uv would ask the usual indexes for one that only another package needs.
    """
    named = {_name(text) for text in requirements}
    tied = project.sources if project else {}
    return [f"{name}; sys_platform == 'never'" for name in tied if name not in named]


def _name(text: str) -> str:
    if text.startswith("/"):
        text = Path(text).name.partition("-")[0]
    named = re.match(r"[\w.-]+(?![\w.+-]*://)", text)
    return canonicalize_name(named[0]) if named else ""


def as_file(requirements: Sequence[str]) -> str:
    return "\n".join(map(as_line, requirements))


def as_line(requirement: str) -> str:
    """Write a wheel's path as an address, since a path may hold a space or a #."""
    return Path(requirement).as_uri() if requirement.startswith("/") else requirement


def _sources(text: str, project: Dependencies | None) -> list[TiedIndex]:
    sources = project.sources.get(_name(text), []) if project and text[0] != "/" else []
    if not sources or (wanted := Requirement(text)).url:
        return []
    return [s for s in sources if not s.version or wanted.specifier.contains(s.version, True)]


def _pyproject(tied: dict[str, list[TiedIndex]]) -> str:
    lines = ["[project]", 'name = "pinprobe-pair"', 'version = "0"']
    lines += [f"dependencies = {_quoted(list(tied))}", "[tool.uv.workspace]", "members = []"]
    by_name = {canonicalize_name(Requirement(text).name): found for text, found in tied.items()}
    indexes = {source.url: source for sources in by_name.values() for source in sources}
    # uv finds an index's credentials by its name, so the user's name for it is kept.
    labels = {url: source.name or f"index-{n}" for n, (url, source) in enumerate(indexes.items())}
    for url, source in indexes.items():
        lines += ["[[tool.uv.index]]", f"name = {_quoted(labels[url])}", f"url = {_quoted(url)}"]
        lines += ["explicit = true", f'format = "{"flat" if source.flat else "simple"}"']
    for name, sources in by_name.items():
        for source in sources:
            lines += [f"[[tool.uv.sources.{name}]]", f"index = {_quoted(labels[source.url])}"]
            lines += [f"marker = {_quoted(source.marker)}"] if source.marker else []
    return "\n".join(lines)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
