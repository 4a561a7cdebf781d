"""The numbers that a script prints or logs."""

from __future__ import annotations

import builtins
import itertools
import linecache
import logging
import re
import sys
import threading
import time
from functools import partial
from typing import Any, Iterator, Mapping

from ... import sites
from ...nests import numbers
from ...observations import Value
from ...patching import wrap
from .follower import Follower, Values

MOST_PRINTS = 200
"""From one line."""
MOST_NUMBERS = 200
NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+(?:\.(\d*))?(?:e([-+]?\d+))?|nan|inf)(?![\w]|\.\d)")
NOT_RESULTS = re.compile(
    r"""\S*/\S*[a-z]\S*|\S*[a-z]\S*/\S+   # a path
    |\d+-\d\d-\d\d|\d+:\d\d(:\d\d)?(\.\d+)?   # a date or a time
    |[\d.]+\s*([mµun]?s|secs?|seconds|min|minutes|[KMG]i?B|bytes)\b
    |(shape|name)=\(.*?\)|0x\w+""",
    re.VERBOSE,
)
ABOUT_THE_MACHINE = re.compile(
    r"(?i)(?<![a-z])([gct]pus?|devices?|version|pid|replicas?|cores|threads)(?![a-z])"
)
CLOCKS = ("time", "perf_counter", "monotonic", "process_time")


def install(follower: Follower) -> None:
    wrap(builtins, "print", partial(_print, follower))
    wrap(logging.Logger, "_log", partial(_log, follower))
    seconds = itertools.count(1_750_000_000)
    for name in CLOCKS:
        wrap(time, name, partial(_clock, seconds))


def _clock(seconds: Iterator[int], original: Any) -> float:
    """The script's own clock ticks once for each look, so that its timings agree on every side."""
    own = sites.is_users(sys._getframe(2).f_code.co_filename)
    return (
        float(next(seconds))
        if own and threading.current_thread() is threading.main_thread()
        else original()
    )


def _print(follower: Follower, original: Any, *args: Any, **options: Any) -> None:
    original(*args, **options)
    if sites.is_users(sites.caller().f_code.co_filename):
        _record(follower, "print", args)


def _log(
    follower: Follower,
    original: Any,
    logger: Any,
    level: int,
    text: Any,
    args: Any,
    *more: Any,
    **options: Any,
) -> None:
    original(logger, level, text, args, *more, **options)
    outside = (
        f for f in sites.frames() if not re.search(r"/logging/|/pinprobe/", f.f_code.co_filename)
    )
    if sites.is_users(next(outside).f_code.co_filename):
        _record(follower, "log", (text, args))


def _record(follower: Follower, kind: str, args: tuple[Any, ...]) -> None:
    with follower.entering(kind) as place:
        if place is None or place.number >= MOST_PRINTS:
            return
        words = " ".join(arg for arg in args if isinstance(arg, str))
        if ABOUT_THE_MACHINE.search(words) or "version" in linecache.getline(*sites.site()).lower():
            words, args = "", ()
        found = (pair for n, arg in enumerate(args) for pair in _values(arg, str(n), ""))
        text = " ".join(NUMBER.sub("#", NOT_RESULTS.sub("", words)).split())[:200]
        stage = f"line {place.number + 1} of its output" if place.number else ""
        follower.record(place, stage, itertools.islice(found, MOST_NUMBERS), text=text)


def _values(arg: Any, name: str, label: str) -> Values:
    if isinstance(arg, str):
        matches = list(NUMBER.finditer(NOT_RESULTS.sub("", arg)))
        for number, match in enumerate(matches):
            digits = len(match[1] or "") - int(match[2] or 0)
            rounding = 1.001 * 10.0 ** -min(max(digits, -300), 300) if match[1] or match[2] else 0
            key = f"{name} {number} of {len(matches)}"
            yield Value.of(key, f"the number{label}", "printed", float(match[0]), rounding=rounding)
    elif isinstance(arg, Mapping):
        for key in sorted(arg, key=str)[:MOST_NUMBERS]:
            yield from _values(arg[key], f"{name} {key}", f" for {key}")
    elif isinstance(arg, (list, tuple)):
        for number, item in enumerate(arg[:MOST_NUMBERS]):
            yield from _values(item, f"{name} {number} of {len(arg)}", label)
    elif isinstance(arg, (int, float)) or (
        hasattr(arg, "dtype") and not hasattr(arg, "_keras_history") and not isinstance(arg, type)
    ):
        for _, array in numbers(arg, ""):
            what = "the number" if array.size == 1 else "the array"
            yield Value.of(name, what + label, "printed", array)
