"""Find an installed Python, or have uv download one."""

import json
import os
import sys
import threading
from pathlib import Path

from packaging.version import Version

from pinprobe.environments.uv import NoEnvironment, Uv, said
from pinprobe.support import system

KNOWN = [f"3.{minor}" for minor in range(14, 6, -1)]
OLDEST_SUPPORTED = Version("3.11")
"""An older Python, such as the 3.9 of Apple's developer tools, gets only old releases of Keras."""


class Interpreters:
    def __init__(self, uv: Uv) -> None:
        self._uv = uv
        self._found: dict[str, str] | None = None
        self._searching = threading.Lock()

    def installed(self) -> dict[str, str]:
        """Paths by full version, newest first."""
        with self._searching:
            if self._found is None:
                self._found = self._search()
            return self._found

    def full_version(self, version: str) -> str | None:
        """Return the newest installed release of this version."""
        return next((v for v in self.installed() if f"{v}.".startswith(f"{version}.")), None)

    def find(self, version: str) -> str | None:
        return self.installed().get(self.full_version(version) or "")

    def candidates(self, downloads: bool = True) -> list[str]:
        """Minor versions to try: supported ones first, then installed ones, then the newest."""
        here = [full.rpartition(".")[0] for full in self.installed()]
        versions = dict.fromkeys([*here, *KNOWN] if downloads else here)
        return sorted(versions, key=lambda version: Version(version) < OLDEST_SUPPORTED)

    def nearest(self, version: str) -> list[str]:
        """The installed minor versions, by their distance from this one."""
        minor = Version(version).minor
        here = self.candidates(downloads=False)
        return sorted(here, key=lambda other: abs(Version(other).minor - minor))

    def provide(self, version: str) -> str:
        if path := self.find(version):
            return path
        done = self._uv.call("python", "install", "--no-bin", version)
        with self._searching:
            self._found = None
        if path := self.find(version):
            return path
        raise NoEnvironment(
            "missing-python",
            f"Python {version} isn't installed, and uv could not download it. Install it, or "
            f"change the pair's 'python'. uv said: {said(done)}",
        )

    def _search(self) -> dict[str, str]:
        # uv sees only the version that pyenv has active, and pyenv's shims are slow.
        pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
        folders = [*map(str, sorted(pyenv.glob("versions/3*/bin"))), f"{sys.base_prefix}/bin"]
        folders += [folder for folder in os.get_exec_path() if Path(folder).name != "shims"]
        listing = self._uv.call(
            *("python", "list", "--only-installed", "--output-format=json"),
            env={"UV_PYTHON_SEARCH_PATH": os.pathsep.join(folders)},
        )
        native = "x86_64" if system.host_platform().endswith("x86_64") else "aarch64"
        found: dict[str, str] = {}
        for entry in json.loads(listing.stdout or "[]"):
            version = Version(entry["version"])
            build = (entry["implementation"], entry["variant"], entry["arch"])
            if build == ("cpython", "default", native) and version >= Version("3.7"):
                found.setdefault(version.base_version, str(Path(entry["path"]).resolve()))
        return dict(sorted(found.items(), key=lambda item: Version(item[0]), reverse=True))
