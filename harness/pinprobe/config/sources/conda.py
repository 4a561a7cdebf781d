"""Read conda's `environment.yml` as the same releases from pip's index."""

import re
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from pinprobe.config.sources import requirements
from pinprobe.config.sources.reader import FileLine, Reader, text_of
from pinprobe.support.errors import BadInput
from pinprobe.support.units import listing

SPEC = re.compile(
    r"(?:(\S+)::)?([\w.-]+)\s*"
    r"(?:([<>=!~]*)\s*([\d*][^=\s]*(?:[<>=!~]=[^=\s]+)*)(?:[=\s]+(\S+))?)?"
)
NOT_FOR_PIP = re.compile(
    r"_|cud(a|nn)|mkl|python_abi|(tensorflow|keras)-(base|deps|metal-deps)|conda"
    r"|lib(gcc|stdcxx|cxx|gomp|gfortran|c?blas|lapack|openblas|protobuf|zlib|ffi|png|jpeg|tiff|cu)"
    r"|(pip|tk|xz|zlib|zstd|bzip2|ncurses|readline|openssl|sqlite|ca-certificates|git|make|cmake"
    r"|gcc|gxx|nccl|blas|openblas|hdf5|ffmpeg|graphviz|nodejs|curl|icu|krb5|snappy|re2|c-ares)$"
)
"""Programs and C libraries. A package of such a name on pip's index is something else."""
LIBRARY = re.compile(r"lib(?!rosa|clang|cst|svm|pysal)")
"""An export lists dozens of C libraries so named, where a file written by hand lists none."""
CHANNELS = ("conda-forge", "defaults", "pkgs", "main", "anaconda", "apple", "nvidia", "pytorch")
"""A package that is tied to another channel may be private, so pip's index isn't asked for it."""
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
    entries = [entry for entry in table["dependencies"] if isinstance(entry, str)]
    exported = any(entry.startswith("libffi") for entry in entries)
    left_out = [name for e in entries if (name := _add(reader, e, FileLine.of(path, e), exported))]
    for section in (entry for entry in table["dependencies"] if not isinstance(entry, str)):
        if others := sorted(section.keys() - {"pip"}):
            raise FileLine.of(path, others[0]).refusal(f"the section {others[0]!r} isn't supported")
        for text in section["pip"] or []:
            requirements.add(reader, text.strip(), FileLine.of(path, text))
    if left_out:
        names = listing(left_out, len(left_out))
        reader.project.notes.append(
            f"These of {path.name} aren't pip's, and are left out: {names}."
        )
    if variables := table.get("variables"):
        reader.project.notes.append(
            f"The variables of {path.name} aren't set: {listing(list(variables))}. Give them "
            "with --env, or in a pair's 'env'."
        )
    # pip runs last, so its word on a package stands.
    pips = {line.name for line in reader.project.lines if not line.optional}
    reader.project.lines = [x for x in reader.project.lines if not x.optional or x.name not in pips]


def _add(reader: Reader, entry: str, place: FileLine, exported: bool) -> str | None:
    """Take one of conda's requirements, or return its name if pip has no such package."""
    found = SPEC.fullmatch(re.sub(r"(?<=[,<>])\s+|\s+(?=,)", "", entry.strip()))
    if not found:
        raise BadInput(f"{place}: {entry!r} can't be understood. Write it as in numpy=1.26.")
    channel, name, build = found[1] or "defaults", found[2].lower(), found[5]
    sign, version = found[3] or "", found[4] or "*"
    exact = not sign.strip("=")
    if name == "python":
        if exact and (minor := re.match(r"3\.\d+", version)):
            reader.project.python = minor[0]
        elif not exact:
            reader.require_python(f"{sign}{version}", place.path)
        return None
    # A Python package's build is named for its Python, as in py311h64a7726_0.
    foreign = build and "py" not in build and not re.search(r"\*|cpu|gpu|cuda", build)
    foreign = foreign or (exported and not build and LIBRARY.match(name))
    if foreign or NOT_FOR_PIP.match(name) or channel.partition("/")[0] not in CHANNELS:
        return None if name == "pip" else name
    specifier = re.sub(r"([<>]=?[\d.]*\d)\.?\*", r"\1", f"{sign}{version}")
    if exact:
        whole = sign == "==" or re.fullmatch(r"\d+(\.\d+){2,}|.*[a-z].*", version)
        specifier = f"=={version}" if whole else f"=={version.rstrip('.*')}.*"
    try:
        specifier = "" if version == "*" else str(SpecifierSet(specifier))
    except InvalidSpecifier:
        raise place.refusal(f"pip has no way to say {entry!r}") from None
    reader.add(RENAMED.get(name, name) + specifier, place, optional=True)
    return None
