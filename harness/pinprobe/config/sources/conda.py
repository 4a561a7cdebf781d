"""Read conda's `environment.yml` as the same releases from pip's index."""

import re
from pathlib import Path

from pinprobe.config.sources import requirements
from pinprobe.config.sources.reader import Place, Reader, text_of
from pinprobe.support.errors import BadInput

SPEC = re.compile(
    r"(?:\S+::)?([\w.-]+)\s*(?:([<>=!~]*)\s*([\d*][^=\s]*(?:[<>=!~]=[^=\s]+)*)(?:[=\s]+(\S+))?)?"
)
NOT_FOR_PIP = re.compile(
    r"_|lib(?!rosa|clang)|cud(a|nn)|mkl|python_abi|(tensorflow|keras)-(base|deps|metal-deps)|conda"
    r"|(pip|tk|xz|zlib|zstd|bzip2|ncurses|readline|openssl|sqlite|ca-certificates|git|make|cmake"
    r"|gcc|gxx|nccl|blas|openblas|hdf5|ffmpeg|graphviz|nodejs|curl|icu|krb5|snappy|re2|c-ares)$"
)
"""Programs and C libraries. A package of such a name on pip's index is something else."""
RENAMED = {
    "matplotlib-base": "matplotlib",
    "opencv": "opencv-python",
    "py-opencv": "opencv-python",
    "py-xgboost": "xgboost",
    "pytables": "tables",
    "python-flatbuffers": "flatbuffers",
    "python-graphviz": "graphviz",
    "python-tzdata": "tzdata",
    "pytorch": "torch",
    "tensorflow-gpu": "tensorflow",
}


def read(reader: Reader, path: Path) -> None:
    import yaml

    try:
        # Every value stays text, or 3.10 would become 3.1.
        table = yaml.load(text_of(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise BadInput(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    for entry in table["dependencies"]:
        if isinstance(entry, str):
            _add(reader, entry, Place.of(path, entry))
    for text in (
        t for e in table["dependencies"] if isinstance(e, dict) for t in e.get("pip") or []
    ):
        requirements.add(reader, text.strip(), Place.of(path, text))
    # pip runs last, so its word on a package stands.
    pips = {line.name for line in reader.project.lines if not line.optional}
    reader.project.lines = [x for x in reader.project.lines if not x.optional or x.name not in pips]


def _add(reader: Reader, entry: str, place: Place) -> None:
    found = SPEC.fullmatch(entry.strip())
    if not found:
        raise BadInput(f"{place}: {entry!r} can't be understood. Write it as in numpy=1.26.")
    name, sign, version, build = found[1].lower(), found[2], found[3] or "*", found[4]
    if name == "python":
        if minor := re.match(r"3\.\d+", version):
            exact = not (sign or "").strip("=")
            reader.project.python = minor[0] if exact else None
            reader.project.requires_python = "" if exact else f"{sign}{version}"
        return
    # A Python package's build is named for its Python, as in py311h64a7726_0.
    foreign = build and "py" not in build and not re.search(r"\*|cpu|gpu|cuda", build)
    if foreign or NOT_FOR_PIP.match(name):
        return
    specifier = f"{sign}{version}"
    if not (sign or "").strip("="):
        whole = sign == "==" or re.fullmatch(r"\d+(\.\d+){2,}", version)
        specifier = f"=={version}" if whole else f"=={version.rstrip('.*')}.*"
    plain = re.fullmatch(r"([<>=!~]=?[\d.]*\d(\.\*)?,?)+", specifier)
    reader.add(RENAMED.get(name, name) + specifier * bool(plain), place, optional=True)
