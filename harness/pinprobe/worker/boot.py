"""What a pair's Python runs: `boot.py SETUP_JSON`, then a socket's number or a script's path."""

import importlib.util
import sys
import types
from pathlib import Path


def main() -> None:
    # Loaded by its path and kept off sys.path, so that no file of ours can shadow a user's module.
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    spec = importlib.util.spec_from_file_location("pinprobe.worker", folder / "__init__.py")
    assert spec is not None
    sys.modules["pinprobe"] = types.ModuleType("pinprobe")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    from pinprobe.worker import server

    server.main(*sys.argv[1:])


if __name__ == "__main__":
    main()
