"""Record which blocks of a script run, and which exceptions it catches.

Each block is compiled with a mark at its start, which costs far less than tracing. A library
decides when generators and the methods of subclasses run, so only their exceptions count.
"""

from __future__ import annotations

import ast
import builtins
import re
import sys
import traceback
from dataclasses import replace
from typing import Any, Iterator

from .... import sites
from ....task import describe
from .record import Branch
from .topics import Topics, name

NAME = "__pinprobe_ran__"
MARK = "try: {}\nexcept NameError: pass"
"""A function that is pickled by value runs in a process that lacks the name."""
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
FALLBACKS = (ImportError, AttributeError)
"""A script catches these to work with more than one release."""
COMPILERS = re.compile(r"function|jit|compile|script|vectorize|stencil|cfunc|gradient|vjp|jvp|map")
"""A function with such a decorator is traced or compiled, and so is left as it is."""
SHORT = 6
TRAINS = {"fit", "train_on_batch", "apply_gradients", "backward", "minimize"}


class Marks(dict):  # type: ignore[type-arg]
    """The keys of the blocks that have run. A handler's has the line that raised, too."""

    def caught(self, key: str) -> None:
        _, error, passed = sys.exc_info()
        if error is not None and passed is not None and (key, passed.tb_lineno) not in self:
            line = sites.statement(passed.tb_frame.f_code.co_filename, passed.tb_lineno)
            found = line, describe(error)[:1000], raised_at(error), isinstance(error, FALLBACKS)
            self[key, passed.tb_lineno] = found


def raised_at(error: BaseException) -> tuple[str, int] | None:
    """Return the innermost line of the script's own in an exception's traceback."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(f.f_code.co_filename, n) for f, n in frames if sites.is_users(f.f_code.co_filename)]
    return (sites.shown(own[-1][0]), sites.statement(*own[-1])) if own else None


class Branches:
    def __init__(self) -> None:
        self._blocks: dict[str, Branch] = {}
        self._training: set[str] = set()
        self.topics: dict[tuple[str, int], set[str]] = {}
        """What each statement is about, by its file and line."""
        self.helpers: set[tuple[str, int]] = set()
        """The lines of short functions, which may print whatever their callers give them."""
        self.reads_a_clock = False
        self.literals: dict[str, tuple[str, int]] = {}
        """The first statement that holds each short string, such as a file's name."""
        self._marks = vars(builtins)[NAME] = Marks()

    def ran(self) -> dict[str, Branch]:
        ran = {}
        for key, caught in list(self._marks.items()):
            if caught is None:
                ran[key] = self._blocks[key]
                continue
            line, error, place, is_fallback = caught
            asks = "devices" in self.topics.get(place, ())
            about = "devices" if asks else "release" if is_fallback else ""
            handler = replace(self._blocks[key[0]], about=about, error=error, raised_at=place)
            ran.setdefault(f"{key[0]} from {line}", handler)
        return ran

    def training_never_ran(self) -> bool:
        """Return whether some function that trains a model has not run in this process."""
        return bool(self._training.difference(self._marks))

    def rewrite(self, tree: ast.Module, filename: str) -> None:
        file, topics = sites.shown(filename), Topics(tree)
        self._describe(tree, file, topics, set())
        self.reads_a_clock |= any("clock" in topics.of(call) for call in _calls(tree))
        self._mark_inside(tree, file, "", topics, is_own=True)

    def _mark_inside(self, node: Any, file: str, scope: str, topics: Topics, is_own: bool) -> None:
        decorators = [n for d in getattr(node, "decorator_list", ()) for n in ast.walk(d)]
        if isinstance(node, FUNCTIONS) and any(COMPILERS.search(name(n)) for n in decorators):
            return
        is_own = is_own and not _is_run_by_a_library(node)
        blocks = [(p, b) for p, b in _blocks(node) if is_own or p.startswith(("def", "except"))]
        inner = f"{file}:{node.lineno} def" if isinstance(node, FUNCTIONS) else scope
        span = (node.lineno, _last_line(node)) if blocks else (0, 0)
        about = _about(node, topics) if blocks else ""
        if is_own and inner != scope and TRAINS & {name(call.func) for call in _calls(node)}:
            self._training.add(inner)
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                self._mark_inside(child, file, inner, topics, is_own)
        for part, body in blocks:
            key = f"{file}:{node.lineno} {part}"
            self._blocks[key] = Branch(file, body[0].lineno, inner, span, about)
            _mark(body, key, part)

    def _describe(self, node: ast.AST, file: str, topics: Topics, caught: set[str]) -> None:
        """Note each simple statement's topics and strings. `caught` names exceptions."""
        if isinstance(node, ast.ExceptHandler) and node.name:
            caught = caught | {node.name}
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                self._describe(child, file, topics, caught)
        if not isinstance(node, ast.stmt):
            return
        if isinstance(node, FUNCTIONS) and _last_line(node) - node.lineno <= SHORT:
            self.helpers |= {(file, line) for line in range(node.lineno, _last_line(node) + 1)}
        own = [n for n in ast.iter_child_nodes(node) if isinstance(n, (ast.expr, ast.withitem))]
        parts = [part for expression in own for part in ast.walk(expression)]
        found = self.topics.setdefault((file, node.lineno), set())
        found.update(*map(topics.printed_by, own))
        if any(isinstance(part, ast.Name) and part.id in caught for part in parts):
            found.add("release")
        for text in map(_text, parts):
            if text and len(text) < 200:
                self.literals.setdefault(text, (file, node.lineno))


def _is_run_by_a_library(node: Any) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(name(base) != "object" for base in node.bases)
    inside = ast.walk(node) if isinstance(node, FUNCTIONS) else ()
    return any(isinstance(inner, (ast.Yield, ast.YieldFrom)) for inner in inside)


def _blocks(node: Any) -> Iterator[tuple[str, list[Any]]]:
    """Yield the blocks between which a statement chooses, each with a name."""
    if isinstance(node, FUNCTIONS):
        yield "def", node.body
    elif isinstance(node, (ast.If, ast.For, ast.While)):
        yield "body", node.body
    elif isinstance(node, ast.With) and any(
        name(c.func) == "suppress" for c in _calls(node.items[0])
    ):
        yield "end", node.body
    for number, handler in enumerate(getattr(node, "handlers", ())):
        yield f"except {number}", handler.body
    for number, case in enumerate(getattr(node, "cases", ())):
        yield f"case {number}", case.body
    if isinstance(node, ast.stmt) and getattr(node, "orelse", None):
        yield "else", node.orelse  # type: ignore[attr-defined]


def _about(node: Any, topics: Topics) -> str:
    """Return `devices` or `release` if a statement chooses its block by asking about that."""
    found = topics.of(getattr(node, "test", None) or getattr(node, "iter", None))
    return "devices" if "devices" in found else "release" if found & {"release", "choice"} else ""


def _mark(body: list[Any], key: str, part: str) -> None:
    code = f"{NAME}.caught({key!r})" if part.startswith("except") else f"{NAME}[{key!r}] = None"
    mark = ast.parse(MARK.format(code)).body[0]
    for node in ast.walk(mark):
        ast.copy_location(node, body[0])
    # A docstring has to stay first.
    has_docstring = part == "def" and _text(getattr(body[0], "value", None)) is not None
    body.insert(len(body) if part == "end" else int(has_docstring), mark)


def _text(node: Any) -> str | None:
    """Return the string that a node spells out, if it does. Python 3.7 keeps it in `s`."""
    text = vars(node).get("value", vars(node).get("s")) if node else None
    return text if isinstance(text, str) else None


def _calls(node: ast.AST) -> list[ast.Call]:
    return [inner for inner in ast.walk(node) if isinstance(inner, ast.Call)]


def _last_line(node: ast.AST) -> int:
    return max(getattr(inner, "lineno", 0) for inner in ast.walk(node))
