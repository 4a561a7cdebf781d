"""Judge a task that ended early. It is the same for every check."""

import itertools
import os
import re
import textwrap
from pathlib import PurePath

from pinprobe.checks.judgement import blame
from pinprobe.model.base import Kind
from pinprobe.model.record import Failure, Result, Trace
from pinprobe.model.report import Finding

FRAMEWORK = re.compile(r"(tensorflow|keras|tf_keras|numpy|jax|jaxlib|torch|mlx)\.")
DISTRIBUTIONS = {
    "cv2": "opencv-python",
    "PIL": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
    "IPython": "ipython",
}
ASIDES = (
    "File ",
    "[[",
    "Node: ",
    "device=",
    ". ",
    "^",
    "~",
    "0 successful",
    "0 derived",
    "Registered",
)
LOADING = ("load", "data", "script")
FRAME = re.compile(r'(?m)^  File "([^"]+)", line (\d+)')
NOT_THE_USERS = re.compile(
    r"^<|/(site|dist)-packages/|/lib/python3|__autograph_|pinprobe>?/worker/"
)


def excuse(failure: Failure) -> str | None:
    """Why the failure is not the pair's, if it isn't."""
    if failure.cause == "unusable":
        return failure.message
    if failure.cause == "timeout":
        return f"Unfinished: {failure.message}."
    if failure.phase == "import":
        return None
    if failure.missing and not FRAMEWORK.match(failure.missing):
        module = failure.missing.split(".")[0]
        package = DISTRIBUTIONS.get(module, module.replace("_", "-"))
        ways = f'Add {package} to the project\'s requirements, or extra = ["{package}"] to the pair'
        return f"The workload needs {module}. {ways}."
    if failure.phase in LOADING and failure.message.startswith(("FileNotFound", "Permission")):
        return f"The workload can't reach its files: {failure.message}"
    return None


def everywhere(result: Result, failure: Failure) -> str | None:
    """Why an exception in a user's workload can't be held against the pair, if it can't."""
    if failure.cause != "exception" or failure.phase == "import" or result.source is None:
        return None
    others = _others_finished(result, failure)
    if any(others):
        return None
    what = f"{_place(result, failure)}{gist(failure.message)}"
    if others:
        return f"{result.workload} fails in every environment, so the fault may be its own: {what}."
    if failure.phase in LOADING:
        return f"{result.workload} fails, with no other pair to show whose fault that is: {what}."
    return None


def _others_finished(result: Result, failure: Failure) -> list[bool]:
    """For each witness and peer, whether it got past the place where this pair failed."""
    line = location(result, failure)

    def passed(trace: Trace) -> bool:
        theirs = trace.failure
        return not theirs or (
            theirs.phase == "script"
            and location(result, theirs) != line
            and (theirs.step or 0) > (failure.step or 0)
        )

    return [*map(passed, result.witnesses().values()), *(peer.finished for peer in result.peers)]


def location(result: Result, failure: Failure) -> tuple[str, int] | None:
    """The innermost line of the user's own code in a traceback, or in a dump of the threads."""
    if result.source is None:
        return None
    if failure.places:
        return shown_file(result, failure.places[-1][0]), failure.places[-1][1]
    dump = failure.stack.rpartition("Thread 0x")[2] if failure.cause == "stall" else failure.stack
    frames = FRAME.findall(dump if failure.cause != "exception" else "")
    own = ((file, int(line)) for file, line in frames if not NOT_THE_USERS.search(file))
    names = ((PurePath(file.replace(".ipynb.py", ".ipynb")).name, line) for file, line in own)
    return next(((shown_file(result, name), line) for name, line in names), None)


def _place(result: Result, failure: Failure) -> str:
    found = location(result, failure)
    return f"{found[0]}:{found[1]}: " if found else ""


def shown_file(result: Result, file: str) -> str:
    """From the matrix's folder, for a file that is named from the workload's."""
    name = result.workload or ""
    is_file = name.endswith((".py", ".ipynb"))
    folder = PurePath(name if is_file else name.replace(".", "/")).parent
    return os.path.normpath(folder / file)


def kind_of(failure: Failure) -> Kind:
    if failure.cause == "stall":
        return "hangs"
    if failure.cause == "runaway":
        return "leaks"
    return "wont-load" if failure.phase == "import" else "crashes"


def finding(result: Result, failure: Failure) -> Finding:
    kind, control = kind_of(failure), result.control
    shared = None
    if control and not (control.failure and excuse(control.failure)):
        shared = control.failure is not None and kind_of(control.failure) == kind
    where = f"in {failure.phase}" + (f" at step {failure.step}" if failure.step else "")
    start = {
        "wont-load": "The import fails",
        "hangs": f"It stops making progress {where}",
        "leaks": f"Memory runs away {where}",
    }.get(kind, f"It dies {where}")
    found = location(result, failure) if kind != "wont-load" else None
    file, line = found or (None, None)
    if failure.phase == "script":
        start = f"{file}:{line}" if found else "The script stops"
        if len({*failure.places[:1], *failure.places[-1:]}) > 1:
            start += f", called from line {failure.places[0][1]}"
        start += ", stops making progress" * (kind == "hangs" and bool(found))
    # With nothing that gets further, a user's workload may be at fault itself.
    alone = result.source is not None and not any(_others_finished(result, failure))
    return Finding(
        kind=kind,
        blames=None if alone and kind != "wont-load" else blame(result, shared),
        summary=f"{start}: {gist(failure.message)}.",
        file=file,
        line=line,
        phase=failure.phase,
        step=failure.step,
        detail=failure.stack,
    )


def gist(message: str) -> str:
    """TensorFlow's errors run to pages, with the cause in their first line or their last."""
    message = re.sub(r"\x1b\[[\d;]*m|\S*/site-packages/", "", message)
    # Keras ends an error with the arguments of each layer that it passed through.
    message = re.split(r"\n\s*(?:Call a|A)rguments received by", message)[0]
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    text = lines[0] if lines else ""
    if re.search(r"(:|Exception encountered when calling.*)$", text) and len(lines) > 1:
        # In a quoted stack, each "File" line is followed by a line of source.
        pairs = itertools.pairwise(lines)
        told = [b for a, b in pairs if not b.startswith(ASIDES) and not _quotes(a, b, message)]
        errors = [line for line in told if re.match(r"\w+(Error|Exception): ", line)]
        text = f"{text} {(errors or told or lines)[-1]}"
    elif "colocate" in text and (kernel := re.search(r"(?m)^(\w+): CPU\s*$", message)):
        text = f"{text.partition(': Could not')[0]}: the device has no kernel for {kernel[1]}"
    return textwrap.shorten(text, 400, placeholder=" ...").rstrip(".") or "no message"


def _quotes(before: str, line: str, message: str) -> bool:
    return before.startswith("File ") and f"\n    {line}" in message and "Error" not in line
