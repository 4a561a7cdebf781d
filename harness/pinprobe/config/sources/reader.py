"""What every kind of source shares: decoding a file, and gathering its requirements."""

import codecs
import os
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from pinprobe.config import pins
from pinprobe.environments.index.settings import local_path
from pinprobe.model.dependencies import Dependencies, RequirementLine, TiedIndex
from pinprobe.model.job import digest
from pinprobe.support.errors import BadInput
from pinprobe.support.privacy import redact

LARGEST = 50_000_000
MARKS = (
    *((codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32")),
    *((codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16")),
)
"""PowerShell's `>` writes UTF-16."""
FROZEN_ELSEWHERE = ("pkg-resources", "tensorflow-intel", "pywin32", "pywinpty")
"""What `pip freeze` lists on Ubuntu or Windows, and no index has for a Mac or Linux."""


def text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(LARGEST + 1)
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}. Check the path.") from None
    if len(raw) > LARGEST:
        raise BadInput(f"{path} is over the limit of 50 MB. Is it a list of dependencies?")
    encoding = next((name for mark, name in MARKS if raw.startswith(mark)), "utf-8-sig")
    # What isn't ASCII is nearly always in a comment.
    return "\n".join(raw.decode(encoding, errors="replace").splitlines())


def toml_of(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text_of(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Fix that line.") from None


def requirement_text(name: str, extras: Sequence[str], version: str, marker: str) -> str:
    named = f"{name}[{','.join(extras)}]" if extras else name
    return f"{named}{version} ; {marker}" if marker else f"{named}{version}"


def both(marker: str, other: str) -> str:
    return f"({marker}) and ({other})" if marker and other else marker or other


@dataclass(frozen=True)
class FileLine:
    """Where a requirement is written."""

    path: Path
    number: int | None = None
    written: str = ""

    @classmethod
    def of(cls, path: Path, written: str) -> "FileLine":
        """Find the line that holds this text, for the formats whose parsers don't say."""
        pattern = rf"^[^#]*?(?<![\w.-]){re.escape(written)}(?![\w.-])"
        lines = enumerate(text_of(path).splitlines(), 1)
        return cls(path, next((n for n, line in lines if re.match(pattern, line)), None), written)

    def parsed(self, text: str) -> Requirement:
        try:
            return Requirement(text)
        except InvalidRequirement:
            raise BadInput(
                f"{self}: {redact(text)[:80]!r} is not a pip requirement. Write it as in "
                "numpy==1.26.4."
            ) from None

    def refusal(self, problem: str) -> BadInput:
        """Return the error for something that can't be passed on to uv."""
        return BadInput(f"{self}: {problem}. Name the environment that you train in instead.")

    def __str__(self) -> str:
        return f"{self.path}, line {self.number}" if self.number else str(self.path)


@dataclass
class Reader:
    project: Dependencies
    seen: set[tuple[Path, object]] = field(default_factory=set)

    def first_time(self, path: Path, role: object) -> bool:
        """Return whether this file is new in this role, since files may include each other."""
        known = (path.resolve(), role) in self.seen
        self.seen.add((path.resolve(), role))
        return not known

    def add(
        self,
        text: str,
        place: FileLine,
        constraint: bool = False,
        optional: bool = False,
        override: bool = False,
    ) -> None:
        if re.search(r"://[^/\s@$]*:[^/\s@$]+@|https?://[^/\s@$]+@", text):
            raise BadInput(
                f"{place}: the address holds credentials, which would end up in the lock. Put "
                "them in ~/.netrc, or write them as ${VARIABLE}."
            )
        name = ""
        if not re.match(r"[\w+]+://", text):
            parsed = place.parsed(text)
            name = parsed.name = canonicalize_name(parsed.name)
            text = str(parsed)
        line = RequirementLine(name=name, text=text, constraint=constraint or override)
        line.optional, line.override = optional, override
        if place.number:
            line.file = os.path.relpath(place.path, self.project.folder)
            line.number, line.written = place.number, redact(place.written)
        self.project.lines.append(line)

    def add_wheel(
        self, path: Path, place: FileLine, extras: Sequence[str] = (), marker: str = ""
    ) -> None:
        """Take it as a pin and a folder of wheels, so that it is known by its content."""
        try:
            pin = pins.requirement(str(path.absolute()), Path())
        except BadInput as error:
            raise BadInput(f"{place}: {str(error).partition(' Paths are')[0]}") from None
        folder = path.parent.resolve()
        self.project.find_links.append(str(folder))
        self.tie(
            pin.name, TiedIndex(url=folder.as_uri(), flat=True, marker=marker, version=pin.version)
        )
        self.add(requirement_text(pin.name, extras, f"=={pin.version}", marker), place)

    def add_links(self, link: str | Path, place: FileLine) -> None:
        """Take a folder of wheels, or a page of links to them."""
        path = link if isinstance(link, Path) else local_path(link)
        if path and not path.exists():
            raise BadInput(f"{place}: there is nothing at {path}, for find-links. Check the path.")
        if path:
            link = str(path.resolve()) if path.is_dir() else path.resolve().as_uri()
        self.project.find_links.append(str(link))

    def tie(self, name: str, source: TiedIndex) -> None:
        """Have a package come from this index, and be asked of no other."""
        sources = self.project.sources.setdefault(name, [])
        if all(known.marker and source.marker not in ("", known.marker) for known in sources):
            sources.append(source)

    def remove_addresses(self, name: str) -> list[str]:
        """Make way for a lock's commit where the list names a branch, and return the extras."""
        lines = self.project.lines
        direct = [line for line in lines if line.name == name and Requirement(line.text).url]
        lines[:] = [line for line in lines if line not in direct]
        return sorted({extra for line in direct for extra in Requirement(line.text).extras})

    def require_python(self, text: str, path: Path) -> None:
        try:
            self.project.requires_python = str(SpecifierSet(text))
        except InvalidSpecifier:
            raise BadInput(f"{path}: {text!r} is no range of Pythons. Write >=3.10.") from None

    def finished(self) -> Dependencies:
        project = self.project
        local = {package.name for package in project.local}
        project.lines = [x for x in project.lines if x.name not in (*local, *FROZEN_ELSEWHERE)]
        project.find_links = list(dict.fromkeys(project.find_links))
        project.notes = list(dict.fromkeys(project.notes))
        files = (file for package in project.local for file in _modules(Path(package.path)))
        project.code = digest([file.read_bytes().hex() for file in files])
        return project


def _modules(root: Path) -> Iterable[Path]:
    packages = (marker.parent for marker in root.glob("*/__init__.py"))
    return sorted(file for package in packages for file in package.rglob("*.py") if file.is_file())
