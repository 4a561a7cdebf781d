"""Where pinprobe keeps what outlives a report: locks, environments and wheel symbols."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    return Path(os.environ.get("PINPROBE_CACHE") or user_cache_path("pinprobe")).absolute()
