"""Find a workload's file, tell its form, and fingerprint its code, without running it."""

import ast
import hashlib
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from pinprobe import workloads
from pinprobe.config.messages import choose_from
from pinprobe.config.schema import WorkloadTable
from pinprobe.model.job import Workload, digest
from pinprobe.support.errors import BadInput
from pinprobe.worker.source import read_source

BUILTIN_FOLDER = Path(workloads.__file__).parent
BUILTIN = sorted(
    (path.stem for path in BUILTIN_FOLDER.glob("[!_]*.py")), key=lambda name: (name != "cnn", name)
)
MOST_FILES = 1000
NOT_CODE = re.compile(r"\.|__pycache__|node_modules|reports$")
LARGEST = 100_000_000
"""Notebooks carry their pictures."""


def find(name: str, folder: Path, home: Path, table: WorkloadTable | None = None) -> Workload:
    """A path is looked for in `folder`, and the workload is named by its path from `home`."""
    table, home = table or WorkloadTable(path=name), home.resolve()
    if name in BUILTIN and not table.module:
        # A fixed digest: stored results must stay current when pinprobe is upgraded.
        path = BUILTIN_FOLDER / f"{name}.py"
        return Workload(name=name, path=str(path), form="keras", builtin=True, code="built-in")
    inside = (home / (table.folder or "")).resolve() if table.folder or table.module else None
    if inside and not inside.is_dir():
        raise BadInput(f"the folder of {name!r}, {inside}, isn't there. Check the path.")
    if inside and table.module and table.installed:
        return _installed(table, inside, home)
    path, root = _module(name, inside) if inside and table.module else _file(name, folder)
    tree = _parse(path)
    neighbours = _neighbours(tree, path, root)
    code = [read_source(path), *(file.read_bytes().hex() for file in neighbours)]
    shown = str(path.relative_to(home)) if path.is_relative_to(home) else path.name
    return Workload(
        name=table.module or shown,
        path=str(path),
        source=table.module or os.path.relpath(path, home),
        form="script" if table.module else _form(tree, path, table.whole),
        code=digest(code, table.args, *filter(None, [table.folder])),
        files=[os.path.relpath(file, path.parent) for file in neighbours],
        args=table.args,
        env=dict(_variables(tree)),
        folder=inside and str(inside),
        module=table.module,
        whole=table.whole,
        allow_network=table.allow_network,
        allow_write=[writable(path, home) for path in table.allow_write],
    )


def _installed(table: WorkloadTable, folder: Path, home: Path) -> Workload:
    """Return the workload of a module such as pytest, which may run any of the project's code."""
    assert table.module
    path = folder.joinpath(*table.module.split(".")).with_suffix(".py")
    files = list(islice(python_files(folder), MOST_FILES))
    code = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return Workload(
        name=table.module,
        path=str(path),
        source=table.module,
        form="script",
        code=digest(code, table.args),
        files=[os.path.relpath(file, path.parent) for file in files],
        folder=str(folder),
        whole=True,
        allow_write=[writable(path, home) for path in table.allow_write],
        **table.model_dump(include={"module", "installed", "args", "allow_network"}),
    )


def python_files(folder: Path) -> Iterator[Path]:
    """Yield a project's own Python files, less those of environments and reports."""
    for place, folders, files in os.walk(folder):
        if "pyvenv.cfg" in files or "conda-meta" in folders or "report.json" in files:
            folders[:], files = [], []
        folders[:] = sorted(name for name in folders if not NOT_CODE.match(name))
        paths = (Path(place, name) for name in sorted(files) if name.endswith(".py"))
        yield from (path for path in paths if path.is_file())


def is_own_module(name: str, folder: Path) -> bool:
    with suppress(BadInput):
        return bool(_module(name, folder))
    return False


def writable(name: str, folder: Path) -> str:
    """Return the absolute path of a file or folder that a workload is allowed to change."""
    path = (folder / Path(name).expanduser()).resolve()
    if not name or not path.exists():
        raise BadInput(
            f"{name!r} can't be opened to writing, since it isn't there. Create it first, or name "
            "the folder that will hold it."
        )
    return str(path)


def _file(name: str, folder: Path) -> tuple[Path, Path]:
    """The file, and the folder from which it imports."""
    path = (folder / Path(name).expanduser()).resolve()
    if not path.is_file():
        advice = "Check the path." if path.suffix else choose_from(name, BUILTIN)
        raise BadInput(f"the workload {name!r} isn't built in, and {path} isn't a file. {advice}")
    return path, path.parent


def _module(name: str, folder: Path) -> tuple[Path, Path]:
    if not all(part.isidentifier() for part in name.split(".")):
        raise BadInput(f"{name!r} is no module's name. Write it as in trainer.task.")
    for root in (folder, folder / "src"):
        stem = root.joinpath(*name.split("."))
        for path in (stem / "__main__.py", stem.with_suffix(".py")):
            if path.is_file():
                return path, root
    raise BadInput(f"there is no module {name} in {folder} or its src/. Check the name.")


def _parse(path: Path) -> ast.Module:
    try:
        if path.stat().st_size > LARGEST:
            raise BadInput(f"{path} is over the limit of 100 MB. Is it the workload's code?")
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(read_source(path))
    except SyntaxError as error:
        place = f"{path}, line {error.lineno or 1}"
        raise BadInput(f"{place}: {error.msg}. Fix the workload's Python.") from None
    except UnicodeError:
        raise BadInput(f"{path} isn't UTF-8 text. Save the workload as UTF-8.") from None
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise BadInput(f"{path} is no Python file or notebook ({error}). Save it again.") from None


def _form(tree: ast.Module, path: Path, whole: bool) -> Literal["keras", "step", "script"]:
    defined = set(_callable_without_arguments(tree.body))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if whole and defined & used & {"build_model", "make_step"}:
        return "script"
    if {"build_model", "make_data"} <= defined:
        return "keras"
    if "make_step" in defined:
        return "step"
    # Many scripts have a build_model() of their own; only one that does no more is incomplete.
    half = defined & {"build_model", "make_data"}
    if half and not half & used:
        missing = ({"build_model", "make_data"} - half).pop()
        raise BadInput(f"{path} defines {half.pop()}() but no {missing}(). Add it.")
    return "script"


def _callable_without_arguments(body: list[ast.stmt]) -> Iterator[str]:
    for node in body:
        match node:
            case ast.FunctionDef(name=name, args=args):
                if len(args.posonlyargs) + len(args.args) == len(args.defaults):
                    yield name
            case ast.ImportFrom(names=names):
                yield from (alias.asname or alias.name for alias in names)
            case ast.Assign(targets=[ast.Name(id=name)]):
                yield name


def _variables(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for node in tree.body:
        match node:
            case ast.Assign([ast.Subscript(ast.Attribute(attr="environ"), name)], value) | ast.Expr(
                ast.Call(ast.Attribute(ast.Attribute(attr="environ"), "setdefault"), [name, value])
            ) if isinstance(name, ast.Constant) and isinstance(value, ast.Constant):
                yield str(name.value), str(value.value)


def _neighbours(tree: ast.Module, path: Path, root: Path) -> list[Path]:
    found: set[Path] = set()
    packages = (folder for folder in path.parents if root in folder.parents)
    pending = [*_imports(tree, path.parent, root), *(p / "__init__.py" for p in packages)]
    while pending:
        file = pending.pop()
        if file not in found and file.is_relative_to(root) and file.is_file():
            found.add(file)
            pending += _imports(_parse(file), file.parent, root)
    return sorted(found)


def _imports(tree: ast.Module, folder: Path, root: Path) -> Iterator[Path]:
    """The files that each import would read if it were of a neighbour."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
        for alias in node.names:
            place = (
                [folder, *folder.parents][min(level - 1, len(folder.parents))] if level else root
            )
            for part in filter(None, f"{module}.{alias.name}".split(".")):
                yield place / f"{part}.py"
                place /= part
                yield place / "__init__.py"
