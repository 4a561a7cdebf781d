"""How much of a stranger's wheel is read before it is refused."""

import time
from collections.abc import Iterable, Iterator

MAX_FILE = 2 << 30
"""A wheel, or one library unpacked. TensorFlow's largest is about 1 GiB."""
MAX_UNPACKED = 4 << 30
"""All that is read of one wheel."""
MAX_RATIO = 200
"""Of a large member's size to its packed size. Real libraries stay under 10."""
MAX_DIRECTORY = 16 << 20
MAX_PAGE = 64 << 20
MAX_SECONDS = 900


class Unreadable(Exception):
    """A wheel or a binary is cut short, malformed or oversized. The message says which."""


def bounded(chunks: Iterable[bytes], limit: int, what: str) -> Iterator[bytes]:
    deadline = time.monotonic() + MAX_SECONDS
    total = 0
    for chunk in chunks:
        total += len(chunk)
        if total > limit:
            raise Unreadable(f"{what} is over the limit of {limit >> 20} MiB")
        if time.monotonic() > deadline:
            raise Unreadable(f"{what} took over {MAX_SECONDS // 60} minutes to fetch")
        yield chunk
