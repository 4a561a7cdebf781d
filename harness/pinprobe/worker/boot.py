"""What a pair's Python runs: `boot.py SETUP_JSON`, then a socket's number or a script's path."""

import importlib.util
import sys
import types
from pathlib import Path


def load_package() -> None:
    """Make `pinprobe.worker` importable without sys.path, where it could hide a user's module."""
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    spec = importlib.util.spec_from_file_location("pinprobe.worker", folder / "__init__.py")
    assert spec is not None
    sys.modules["pinprobe"] = types.ModuleType("pinprobe")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)


if __name__ == "__main__":
    load_package()
    from pinprobe.worker import server

    server.main(*sys.argv[1:])
