"""Judge a task that ended early. It is the same for every check."""

import re

from pinprobe.checks.judgement import blame
from pinprobe.model.base import Kind
from pinprobe.model.record import Failure, Result
from pinprobe.model.report import Finding

FRAMEWORK = re.compile(r"(tensorflow|keras|tf_keras|numpy)\.")
DISTRIBUTIONS = {
    "cv2": "opencv-python",
    "PIL": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
    "IPython": "ipython",
}
ASIDES = ("File ", "[[", "Node: ", "device=", ". ")
LOADING = ("load", "data")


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
        return f'The workload needs {module}. Add extra = ["{package}"] to the pair, or install it.'
    if failure.phase in LOADING and failure.message.startswith(("FileNotFound", "Permission")):
        return f"The workload can't reach its files: {failure.message}"
    return None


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
    return Finding(
        kind=kind,
        blames=blame(result, shared),
        summary=f"{start}: {gist(failure.message)}.",
        phase=failure.phase,
        step=failure.step,
        detail=failure.stack,
    )


def gist(message: str) -> str:
    """TensorFlow's errors run to pages, with the cause in their first line or their last."""
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    text = lines[0] if lines else ""
    if text.endswith(":") and len(lines) > 1:
        told = [line for line in lines[1:] if not line.startswith(ASIDES)]
        text = f"{text} {(told or lines)[-1]}"
    return re.sub(r"\S*/site-packages/", "", text)[:400].rstrip(".")
