"""The pairs of `pinprobe compare`: the project as it is, and what it could move to."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from packaging.version import Version

from pinprobe.config import pins
from pinprobe.config.current import CurrentPins, Table, is_plugin, pair_keys
from pinprobe.environments.index.listing import releases
from pinprobe.environments.releases import BUILDS
from pinprobe.frameworks import PLUGINS
from pinprobe.model.base import Backend, Platform
from pinprobe.model.job import Pin
from pinprobe.support.errors import BadInput, Incomplete

OTHERS: tuple[Backend, ...] = get_args(Backend)[1:]


def parse(text: str) -> list[Pin]:
    """Return the pins in one value of --to."""
    joined = re.sub(r"\s*([<>=!~]=|[<>@,])\s*", r"\1", text.strip())
    words = [text] if text.endswith(".whl") and Path(text).is_file() else joined.split()
    if not words:
        raise BadInput("--to is empty. Give pins, such as tensorflow==2.19.1, or a back end: jax.")
    try:
        return [
            (pins.tensorflow_pin if re.match(r"v?\d+\.[\d.]*\w*$", word) else pins.requirement)(
                word, Path.cwd()
            )
            for word in words
        ]
    except BadInput as error:
        raise BadInput(f"--to: {str(error).partition(' Paths are')[0]}") from None


def asked(
    present: CurrentPins,
    wanted: list[Pin],
    needs_tensorflow: bool,
    fit: Callable[[list[str]], bool],
) -> Table:
    """`fit` says whether requirements resolve together where the project does."""
    named = {pin.name: pin for pin in wanted}
    name = "+".join(f"{pin.name}-{pin.version}" if pin.version else pin.name for pin in wanted)
    python = named.pop("python", None)
    tensorflow = next((pin for pin in wanted if pin.name in BUILDS), None)
    backend = next(
        (b for b in OTHERS if b in named), "tensorflow" if tensorflow else present.backend
    )
    framework = named.pop(
        tensorflow.name if tensorflow and backend == "tensorflow" else backend, None
    )
    plugins = [
        pin
        for pin in named.values()
        if pin.name in (*PLUGINS, present.plugin)
        or (pin.form == "wheel" and is_plugin(Path(pin.text)))
    ]
    kept = present.plugin and present.pin(present.plugin) if backend == present.backend else None
    plugin = plugins[0].text if plugins else kept
    extra = [pin.text for pin in named.values() if pin not in plugins[:1]]
    if backend != "tensorflow" and needs_tensorflow and not tensorflow:
        extra += _beside_another_back_end(present)
    text = _moved(present, framework, backend) if framework else _held(present, extra, fit)
    version = python and python.text.partition("==")[2].removesuffix(".0")
    return pair_keys(name[:90], backend, text, plugin, extra) | {"python": version}


def _moved(present: CurrentPins, pin: Pin, backend: Backend) -> str:
    """A bare version is of the project's own distribution, and either keeps its extras."""
    if pin.form == "bare" and backend == present.backend and "macos" not in present.framework:
        return present.pin(present.framework, f"=={pin.text}")
    if pin.form == "written" and "[" not in pin.text and pin.text != pin.name:
        return present.pin(pin.name, pin.text.removeprefix(pin.name))
    return pin.text


def _held(present: CurrentPins, extra: list[str], fit: Callable[[list[str]], bool]) -> str:
    """The framework where it is, unless only a later release fits the other pins."""
    held = present.pin(present.framework)
    free = held.replace("==", ">=")
    return held if fit([held, *extra]) or not fit([free, *extra]) else free


def _beside_another_back_end(present: CurrentPins) -> list[str]:
    """TensorFlow, for `tf.data`. One that is tied to Keras 2 has to move."""
    name = next((name for name in BUILDS if name in present.packages), None)
    if name and name != "tensorflow-macos" and present.packages.get("keras", "")[:2] == "3.":
        return [present.pin(name)]
    return [f"{'tensorflow-cpu' if name == 'tensorflow-cpu' else 'tensorflow'}>=2.16"]


def newest(
    present: CurrentPins, platform: Platform, find_links: Sequence[Path], say: Callable[[str], None]
) -> Iterator[Table]:
    """With a plugin, the newest pair that links. Then the newest framework alone."""
    name = "tensorflow" if present.framework == "tensorflow-macos" else present.framework
    today = Version(re.sub(r"^@.*", "0", present.packages[present.framework]))
    offered = releases(name, find_links, platform, project=present.project)
    known = [v for v in offered if not v.is_prerelease and not v.local]
    later = [version for version in known if version >= today] or [today]
    if present.plugin and present.backend == "tensorflow":
        yield from _linking(replace(present, framework=name), later, platform, find_links, say)
    if later[-1].public != today.public or present.plugin:
        label = f"{name}-{later[-1]}" + ("-no-plugin" if present.plugin else "")
        yield pair_keys(label, present.backend, present.pin(name, f"=={later[-1]}"), None, [])


def _linking(
    present: CurrentPins,
    versions: list[Version],
    platform: Platform,
    find_links: Sequence[Path],
    say: Callable[[str], None],
) -> Iterator[Table]:
    from pinprobe.checks.links.reading.grid import build_grid  # slow to import

    assert present.plugin
    held = present.packages[present.plugin]
    plugins = [present.pin(present.plugin, f">={held}")]
    today = next(present.packages[name] for name in BUILDS if name in present.packages)
    for version in reversed({v.release[:2]: v for v in versions}.values()):
        say(f"Reading whether {present.plugin} links with TensorFlow {version}")
        cells = build_grid([f"{present.framework}=={version}"], plugins, platform, find_links).cells
        if unread := next((cell for cell in cells if cell.incomplete), None):
            raise Incomplete(f"{unread.summary()} Try again, or name the pins with --to.")
        for cell in (cell for cell in reversed(cells) if cell.loads):
            if (cell.tensorflow, cell.plugin) == (today, held):
                break
            pin = f"{cell.tensorflow_distribution}=={version}"
            yield pair_keys(f"{version}-{cell.plugin}", "tensorflow", pin, cell.plugin_pin, [])
            return
    say(f"No newer pair of TensorFlow and {present.plugin} links.")
