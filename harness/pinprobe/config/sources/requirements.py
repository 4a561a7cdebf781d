"""Read a pip requirements file.

uv would read it too, but it builds `-e .` in the user's folder, and tells neither a line's number
nor whether it is a pin or a range.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from pinprobe.config.sources import pyproject
from pinprobe.config.sources.reader import Place, Reader, text_of
from pinprobe.support.errors import BadInput

OPTION = re.compile(r"(--[\w-]+|-\w)\s*=?\s*(.*)")
LOCAL = re.compile(r"(?:([\w.-]+)(\[.*?\])?\s*@\s*)?(?:file:(?://)?)?(.+?)(\[.*\])?(\s*;.*)?")


def read(reader: Reader, path: Path, constraint: bool = False) -> None:
    if reader.first_time(path, constraint):
        for number, text in logical_lines(text_of(path)):
            if "--hash" in text:
                reader.project.after_editing = "Then generate the file's hashes again."
            text = re.sub(r"\s+--(hash|config-settings|global-option)\b.*", "", text)
            add(reader, text, Place(path, number, text), constraint)


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    joined, first = "", 1
    for number, line in enumerate([*text.split("\n"), ""], 1):
        joined += line
        if line.endswith("\\") and not line.lstrip().startswith("#"):
            joined = joined[:-1]
            continue
        if whole := re.sub(r"(^|\s)#.*", "", joined).strip():
            yield first, whole
        joined, first = "", number + 1


def add(reader: Reader, text: str, place: Place, constraint: bool = False) -> None:
    if option := OPTION.fullmatch(text):
        _option(reader, option[1], option[2].strip("\"'"), place, constraint)
    elif re.match(r"([\w.-]+(\[.*?\])?\s*@\s*)?(\.|/|~/|file:)|[\w-]+/|[^\s:]+\.whl\b", text):
        _local(reader, text, place)
    elif egg := re.fullmatch(r"([\w+]+://[^#\s]+)#egg=([\w.\[\],-]+)&?(\S*)", text):
        reader.add(f"{egg[2]} @ {egg[1]}" + f"#{egg[3]}" * bool(egg[3]), place)
    else:
        reader.add(text, place, constraint)


def _option(reader: Reader, name: str, value: str, place: Place, constraint: bool) -> None:
    """Other options say how to install, and not what."""
    project, expanded = reader.project, os.path.expandvars(value)
    path = place.path.parent / Path(expanded).expanduser()
    if name in ("-r", "--requirement", "-c", "--constraint"):
        if not path.is_file():
            raise BadInput(f"{place}: there is no file {path}. Check the path, or download it.")
        read(reader, path, constraint or name in ("-c", "--constraint"))
    elif name in ("-e", "--editable"):
        (add if re.search(r"(?<!file)://", value) else _local)(reader, value, place)
    elif name in ("-i", "--index-url"):
        project.index = expanded
    elif name == "--extra-index-url":
        project.extra_indexes.append(expanded)
        project.pools_indexes = True
    elif name in ("-f", "--find-links") and re.match("https?://", expanded):
        project.find_links.append(expanded)
    elif name in ("-f", "--find-links"):
        folder = place.path.parent / re.sub("^file://", "", expanded) if "file:" in value else path
        project.find_links += [str(folder.resolve())] * folder.is_dir()


def _local(reader: Reader, text: str, place: Place) -> None:
    found = LOCAL.fullmatch(text)
    assert found
    name, extras, marker = found[1], found[2] or found[4] or "", found[5] or ""
    written = unquote(found[3]).partition("#")[0] if "file:" in text else found[3]
    path = place.path.parent / Path(written).expanduser()
    if path.is_dir():
        pyproject.add_folder(reader, path, re.findall(r"[\w.-]+", extras), place)
    elif name and not path.exists():
        # `pip freeze` writes each of conda's packages as the folder where it was built.
        version = re.search(r"-(\d[^-]*)-.*\.whl$", path.name)
        reader.add(name + (f"=={version[1]}" if version else ""), place, optional=True)
    elif path.suffix == ".whl":
        reader.add_wheel(path, place, extras + marker)
    elif path.is_file():
        reader.add(f"{name} @ " * bool(name) + path.resolve().as_uri(), place)
    else:
        raise BadInput(f"{place}: there is nothing at {path}. Check the path.")
