"""Say at which line a workload needs TensorFlow itself, and so can't run on another back end.

tf.data and tf.keras work on any back end where TensorFlow is installed. Its ops, tapes and
variables don't work inside a model.
"""

from __future__ import annotations

import ast
import linecache
import re
import traceback
from functools import partial
from pathlib import Path
from typing import Any, Iterator

from ... import sites
from ...instrument.patching import when_imported, wrap
from ...interface import backend
from ...task import Unusable, excuses

PORTABLE = re.compile(
    r"tensorflow(\.(keras|data|random\.set_seed|config|__version__|u?int|float).*)?"
)
TRAINING = re.compile(r"tensorflow\.(GradientTape|gradients|custom_gradient|Variable|saved_model)")
MODEL_PARTS = re.compile(r"(Layer|Model|Loss|Metric|Cell|Regularizer|Constraint|Schedule)$")
TF_TENSOR = re.compile(r"no attribute 'numpy'|call numpy\(\)|Use Tensor.cpu\(\)")
FOREIGN = re.compile(r"(?i)tracer|jax|torch|requires grad|mps:|cuda:|mlx|\[eval\]")
"""What TensorFlow's errors hold when it is given another framework's tensor."""


def install() -> None:
    """Stop what would train on TensorFlow without an error, in this pair's name."""
    excuses.append(explain)
    tape, keras_2 = partial(_refuse, "tf.GradientTape"), partial(_refuse, "tf_keras")
    when_imported("tensorflow", lambda tf: wrap(tf.GradientTape, "__enter__", tape))
    when_imported("tf_keras", lambda package: wrap(package.Model, "compile", keras_2))


def _refuse(what: str, original: Any, *args: Any, **options: Any) -> Any:
    if sites.is_users(sites.caller().f_code.co_filename):
        raise Unusable(_needs(*sites.site(), what))
    return original(*args, **options)


def _needs(file: str, line: int, what: str) -> str:
    return (
        f"{_place(file, line)} needs TensorFlow itself ({what}), so it can't run on "
        f"{backend().runtime().backend}. Write that with Keras 3's own ops and Model.fit, or stay "
        "on TensorFlow."
    )


def explain(error: BaseException) -> str | None:
    frames = [(f.filename, f.lineno or 0) for f in traceback.extract_tb(error.__traceback__)]
    own = [at for at, (file, _) in enumerate(frames) if sites.is_users(file)]
    files = dict.fromkeys([*(frames[at][0] for at in own), *sites.workloads()])
    lacking = isinstance(error, ImportError) and _is_about_tensorflow(error)
    called = frames[own[-1] + 1][0] if own and own[-1] + 1 < len(frames) else ""
    in_an_op = "/tensorflow/python/" in called and FOREIGN.search(repr(error))
    where = backend().runtime().backend
    uses = [use for file in files for use in _uses_in_a_model(file)]
    if in_an_op:
        place = frames[own[-1]]
        uses = [use for use in uses if use[:2] == place] or [(*place, "one of its functions")]
    elif own and not called and TF_TENSOR.search(str(error)):
        uses = [
            (*frames[own[-1]], "its tensors' .numpy(); keras.ops.convert_to_numpy works anywhere")
        ]
    if uses:
        return _needs(*uses[0])
    if lacking and own:
        return (
            f"{_place(*frames[own[-1]])} needs TensorFlow, which this pair lacks. tf.data, "
            f"tf.keras and Keras's loaders work on {where} once it is installed: add "
            'extra = ["tensorflow"] to the pair.'
        )
    return None


def _is_about_tensorflow(error: ImportError) -> bool:
    if error.name:
        return error.name == "tensorflow"
    return bool(re.search("(?i)requires (the )?tensorflow", str(error)))  # Keras's own words


def _place(file: str, line: int) -> str:
    return f"{Path(file.replace('.ipynb.py', '.ipynb')).name}:{line}"


def _uses_in_a_model(file: str) -> list[tuple[str, int, str]]:
    """Return the calls of TensorFlow that train or are in a model. Others may be for tf.data."""
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return []
    names = dict(_imports(tree))
    inside = {id(node) for part in _model_parts(tree) for node in ast.walk(part)}
    used = ((n, _resolved(n.func, names)) for n in ast.walk(tree) if isinstance(n, ast.Call))
    return sorted(
        (file, node.lineno, name.replace("tensorflow", "tf", 1))
        for node, name in used
        if name.split(".")[0] == "tensorflow" and not PORTABLE.fullmatch(name)
        if id(node) in inside or TRAINING.match(name)
    )


def _imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.split(".")[0]
                yield alias.asname or top, alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            yield from ((a.asname or a.name, f"{node.module}.{a.name}") for a in node.names)


def _resolved(node: ast.AST, names: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_resolved(node.value, names)}.{node.attr}"
    return names.get(node.id, node.id) if isinstance(node, ast.Name) else ""


def _model_parts(tree: ast.AST) -> Iterator[ast.AST]:
    """Yield the methods that Keras calls on tensors, and what `Lambda` or `compile` is given."""
    functions = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            if any(MODEL_PARTS.search(_resolved(base, {})) for base in node.bases):
                yield from (part for part in node.body if getattr(part, "name", "") != "__init__")
        elif isinstance(node, ast.Call) and re.search(
            r"Lambda$|\.compile$", _resolved(node.func, {})
        ):
            yield node
            named = (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
            yield from (functions[name] for name in named if name in functions)
