"""What people read beside the ids and kinds of the JSON."""

from pinprobe.checks.registry import CHECKS
from pinprobe.frameworks import FRAMEWORKS
from pinprobe.model.report import Row

VERDICTS = {
    "wont-install": "won't install",
    "wont-load": "won't load",
    "diverges": "wrong results",
    "leaks": "leaks memory",
    "wrong-op": "some ops wrong",
    "replica-mismatch": "wrong on several devices",
    "regresses": "slower",
    "slower-than-cpu": "slower with the plugin",
    "plugin-idle": "plugin unused",
    "measured": "measured only",
    "inconclusive": "undecided",
    "not-run": "not run",
    "links": "binary fits",
}
PLATFORMS = {
    "macos-arm64": "Apple silicon",
    "linux-x86_64": "Linux x86-64",
    "linux-aarch64": "Linux ARM",
}
ABOUT = (
    "pinprobe made this report. It installs each pair, which is TensorFlow or another Keras back "
    "end with or without a device plugin, in a virtualenv of its own. It runs the same models in "
    "each, and compares their results, speed and memory."
)
GETTING = (
    "To get the `pinprobe` command, run `pip install .` in a copy of its source. Commands that "
    "name a pair also need the `matrix.toml` that lists the pairs: run them where this report "
    "was made, or ask its sender for that file."
)
RANGES = (
    "A ratio above 1 is slower. The pairs took turns on the machine, so that its changing load "
    "hit them alike. The true ratio lies in the range with 99% confidence; where that includes 1, "
    "the two may be equally fast. A dash means that the two weren't timed against each other."
)


def plain(verdict: str) -> str:
    return VERDICTS.get(verdict, verdict)


def named(verdict: str) -> str:
    """With its kind, which `expect` and the JSON use, where that is another word."""
    same = plain(verdict).replace("'", "").replace(" ", "-") == verdict
    return plain(verdict) if same else f"{plain(verdict)} ({verdict})"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def check_title(name: str) -> str:
    return (name in CHECKS and CHECKS[name].title) or sentence(name)


def machine_of(platform: str | None) -> str:
    """As in "This pair is for a Mac with Apple silicon"."""
    name = PLATFORMS.get(platform or "", platform or "this machine")
    return f"a Mac with {name}" if platform == "macos-arm64" else name


def title(row: Row) -> str:
    """As in "TensorFlow 2.14 + tensorflow-metal 1.1.0, Apple silicon"."""
    name = f"{FRAMEWORKS[row.backend].title} {_version(row, row.backend, row.tensorflow)}"
    if row.backend != "tensorflow":
        name = f"Keras {row.lock.get('keras', '3')} on {name}"
    if row.plugin_name:
        name += f" + {row.plugin_name} {_version(row, row.plugin_name, row.plugin or '')}"
    return ", ".join(filter(None, [name.strip(), PLATFORMS.get(row.platform or "")]))


def _version(row: Row, package: str, pinned: str) -> str:
    """A pin may be a range or a path."""
    locked = (v for name, v in row.lock.items() if name.startswith(package) and v[0] != "@")
    return (
        pinned
        if pinned[:1].isdigit()
        else row.lock.get(package, next(locked, "")).partition("@")[0]
    )
