"""Read uv's, Poetry's and the standard's lock files.

A lock says where each package is. Where the project's own list is beside it, that says which are
wanted, so a package that only the old TensorFlow needed goes away with it.
"""

from pathlib import Path

from packaging.utils import canonicalize_name

from pinprobe.config.sources import pyproject, requirements
from pinprobe.config.sources.reader import Place, Reader, text_of, toml_of
from pinprobe.environments.uv import Uv, said
from pinprobe.support.errors import BadInput


def read_uv(reader: Reader, path: Path) -> None:
    text_of(path)
    plain = ("--no-hashes", "--no-header", "--no-annotate", "--format=requirements.txt")
    done = Uv().call("export", "--frozen", "--offline", *plain, f"--project={path.parent}")
    if done.returncode:
        raise BadInput(f"uv can't read {path}: {said(done)} Run `uv lock`.")
    listed = _own_list(reader, path, "uv lock")
    for _, text in requirements.logical_lines(done.stdout):
        if listed and " @ " in text:  # The lock has the commit, where the list names a branch.
            reader.project.lines = [
                x for x in reader.project.lines if not text.startswith(f"{x.name} @")
            ]
        requirements.add(reader, text, Place(path), constraint=listed and " @ " not in text)


def read_poetry(reader: Reader, path: Path) -> None:
    packages = toml_of(path)["package"]
    _own_list(reader, path, "poetry lock")
    needed = {canonicalize_name(name) for p in packages for name in p.get("dependencies", {})}
    listed = {line.name for line in reader.project.lines}
    for package in packages:
        name, source = canonicalize_name(package["name"]), package.get("source", {})
        if (kind := source.get("type", "legacy")) != "legacy":
            key = {"directory": "path", "file": "path"}.get(kind, kind)
            commit = {"rev": source["resolved_reference"]} if kind == "git" else {}
            reader.project.lines = [line for line in reader.project.lines if line.name != name]
            pyproject.add_direct(reader, name, [], {key: source["url"], **commit}, path)
            continue
        marker = package.get("markers", "")
        if isinstance(marker, dict):
            marker = " or ".join(f"({each})" for each in marker.values())
        twice = sum(other["name"] == package["name"] for other in packages) > 1
        # Only a package that is locked twice needs its marker, which locks before 2.1 don't have.
        root = name not in needed | listed and not package.get("optional")
        if marker or not twice:
            text = f"{name}=={package['version']}" + f"; {marker}" * bool(
                marker and (twice or root)
            )
            reader.add(text, Place(path), constraint=not root)


def read_pylock(reader: Reader, path: Path) -> None:
    table = toml_of(path)
    pyproject.require_python(reader, table.get("requires-python", ""), path)
    reader.project.after_editing = f"Then write {path.name} again."
    for package in table["packages"]:
        source = package.get("directory") or package.get("archive") or {}
        if vcs := package.get("vcs"):
            source = {"git": vcs["url"], "rev": vcs["commit-id"]} | {
                k: vcs[k] for k in vcs.keys() & {"subdirectory"}
            }
        marker = package.get("marker", "")
        if any(f"in {key}" in marker for key in ("extras", "dependency_groups")):
            if not any(f"{group}" in marker for group in table.get("default-groups", [])):
                continue
            marker = ""
        if not pyproject.add_direct(reader, package["name"], [], source, path):
            text = f"{package['name']}=={package['version']}"
            reader.add(text + f"; {marker}" * bool(marker), Place(path))


def _own_list(reader: Reader, lock: Path, command: str) -> bool:
    reader.project.after_editing = f"Then run `{command}`."
    path = lock.with_name("pyproject.toml")
    if path.is_file():
        pyproject.read(reader, path)
    return path.is_file()
