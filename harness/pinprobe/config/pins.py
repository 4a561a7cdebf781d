"""Read a pin: a bare version, a pip requirement, or the path of a wheel."""

import re
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from pinprobe.frameworks import FRAMEWORKS
from pinprobe.model.base import Backend
from pinprobe.model.job import Pin
from pinprobe.support.errors import BadInput

METAL = "tensorflow-metal"
NOT_PLUGINS = (
    *("none", "null", "nil", "no", "false", "off", "na", "without", "yes", "true", "on"),
    *("latest", "newest", "stable", "nightly", "default", "auto", "any"),
    *("cpu", "gpu", "metal", "mps", "cuda", "apple"),
)


def tensorflow_pin(text: str, folder: Path) -> Pin:
    if version := _bare(text):
        return Pin(name="tensorflow", text=version, version=version, form="bare")
    pin = requirement(text, folder)
    if pin.text == pin.name and not re.match("tf-|.*tensorflow", pin.name):
        raise BadInput(
            f'{text!r} would install a package of that name. Write a version such as "2.19", or '
            "\"tensorflow\" with an 'id' for the newest."
        )
    return pin


def framework_pin(text: str, folder: Path, backend: Backend) -> Pin:
    if backend == "tensorflow":
        return tensorflow_pin(text, folder)
    version = _bare(text)
    pin = requirement(f"{backend}=={version}" if version else text, folder)
    if backend not in pin.name:
        raise BadInput(
            f'{text!r} isn\'t {backend}. Write a version, or "{backend}" for the newest.'
        )
    return pin


def plugin_pin(text: str, folder: Path, backend: Backend = "tensorflow") -> Pin:
    if text.strip().lower() in NOT_PLUGINS:
        raise BadInput(
            f"{text!r} would install a package of that name. For no plugin, leave the key out; for "
            f"Apple's newest, write \"{METAL}\" with an 'id'."
        )
    version = _bare(text)
    if version and not FRAMEWORKS[backend].plugin_folder:
        raise BadInput(f"{backend} needs no plugin for Apple's GPU. Leave the key out.")
    return requirement(f"{backend}-metal=={version}" if version else text, folder)


def requirement(text: str, folder: Path) -> Pin:
    text = text.strip()
    if text.startswith("-"):
        raise BadInput(
            f"{text.split()[0].split('=')[0]!r} is an option, not a pin. Write a requirement such "
            "as 'numpy<2'; local wheels go in find_links, and an index in uv's or pip's settings."
        )
    if not text.isprintable():
        raise BadInput("it holds a line break or an invisible character. Write one pin per string.")
    if text.endswith(".whl") and not re.match(r"[\w.\[\],-]+\s*@|https?://", text):
        return _wheel(folder / Path(unquote(text.removeprefix("file://"))).expanduser())
    try:
        parsed = Requirement(text)
    except InvalidRequirement:
        raise BadInput(
            f"{text!r} is not a pip requirement. Write it as in 'tensorflow-cpu==2.21.0', or as "
            "the path of a .whl file."
        ) from None
    if re.match(r"\d+\.", parsed.name):
        raise BadInput(f"{text!r} names no package. Write it as in 'numpy==1.26.4'.")
    return _remote(parsed, folder) if parsed.url else _written(parsed)


def _bare(text: str) -> str | None:
    try:
        return _padded(Version(text.strip().removeprefix("==")))
    except InvalidVersion:
        return None


def _padded(version: Version) -> str:
    zeros = ".0" * (3 - len(version.release))
    return str(version).replace(version.base_version, version.base_version + zeros, 1)


def _written(parsed: Requirement) -> Pin:
    name = parsed.name = canonicalize_name(parsed.name)
    parsed.extras = {canonicalize_name(extra) for extra in parsed.extras}
    exact = [s.version for s in parsed.specifier if s.operator in ("==", "===")]
    version = _bare(exact[0]) if len(parsed.specifier) == len(exact) == 1 else None
    if version:
        parsed.specifier = type(parsed.specifier)(f"=={version}")
    return Pin(name=name, text=str(parsed), version=version)


def _remote(parsed: Requirement, folder: Path) -> Pin:
    url = urlsplit(parsed.url or "")
    if url.scheme in ("", "file"):
        return _wheel(folder / unquote(url.path))
    if url.password or url.query or (url.username and url.scheme.endswith(("http", "https"))):
        raise BadInput(
            f"the address of {parsed.name} holds credentials, which would end up in the lock. "
            "Put them in ~/.netrc, or download the wheel and give its path."
        )
    return _written(parsed)


def _wheel(path: Path) -> Pin:
    if not path.is_file():
        raise BadInput(f"there is no wheel at {path}. Paths are relative to the matrix file.")
    try:
        name, version, _, _ = parse_wheel_filename(path.name)
    except InvalidWheelFilename:
        raise BadInput(
            f"{path.name} isn't named as a wheel is. Restore its original name."
        ) from None
    if not zipfile.is_zipfile(path):
        raise BadInput(f"{path} is cut short or isn't a wheel. Download or build it again.")
    return Pin(name=name, text=str(path.resolve()), version=_padded(version), form="wheel")
