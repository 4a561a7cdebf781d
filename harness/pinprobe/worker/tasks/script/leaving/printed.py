"""Keep the text that the script's own statements print or log, apart from any library's."""

from __future__ import annotations

import builtins
import contextlib
import io
import logging
import os
import re
import sys
import threading
from functools import partial
from types import CodeType, FrameType
from typing import Any, Tuple

from .... import sites
from ....instrument.patching import when_imported, wrap
from ....interface import backend
from .callers import FRAMEWORK, LIBRARY, TRAINER, USER, owner, place

LONGEST = 100_000_000
"""The characters that are kept for one statement."""
DEEPEST = 4
PRINTS_DATA = re.compile(
    r"pandas/.*:to_(csv|json|string|markdown)$|numpy/.*:savetxt$|tqdm/.*:write$"
)
"""The libraries' functions that print what the script gives them."""
Stack = Tuple[Tuple[CodeType, int], ...]


class Printed:
    def __init__(self) -> None:
        self._texts: dict[Stack, io.StringIO] = {}
        self._writers: dict[int, Any] = {}
        self._active = True
        self._threaded: set[Stack] = set()
        self.by_threads: set[tuple[tuple[str, int], ...]] = set()
        """Once it is stopped, the keys of the texts that were begun outside the main thread."""
        self.left_out: set[tuple[str, int]] = set()
        """The script's own prints in a graph, or in code that a framework calls."""

    def install(self) -> None:
        for stream in (sys.stdout, sys.stderr):
            self._writers[id(stream)] = stream.write
            stream.write = partial(self._write, stream.write)  # type: ignore[method-assign]
        wrap(builtins, "print", self._print)
        wrap(logging.Logger, "handle", self._log)
        when_imported("tensorflow", lambda module: wrap(module, "print", self._tensors))

    def stop(self) -> dict[tuple[tuple[str, int], ...], str]:
        """Return the text by the statements that led to it, innermost first."""
        self._active = False
        texts: dict[tuple[tuple[str, int], ...], str] = {}
        for stack, text in list(self._texts.items()):
            files = [(code.co_filename, line) for code, line in stack]
            places = tuple((sites.shown(file), sites.statement(file, n)) for file, n in files)
            texts[places] = texts.get(places, "") + text.getvalue()
            self.by_threads |= {places} if stack in self._threaded else set()
        return texts

    def _print(self, original: Any, *args: Any, **options: Any) -> None:
        stream = options.get("file") or sys.stdout
        if stream is not sys.stdout and stream is not sys.stderr:
            original(*args, **options)
            return
        write = self._writers.get(id(stream))
        if options:
            made = io.StringIO()
            original(*args, **{**options, "file": made})
            text = made.getvalue()
        else:
            text = " ".join(map(str, args)) + "\n"
        if stream is not None:
            (write or stream.write)(text)
            if options.get("flush"):
                stream.flush()
        self._keep(sys._getframe(1), text)

    def _write(self, original: Any, text: str) -> int:
        written, frame = original(text), sys._getframe(1)
        # A class that copies the output to a file passes on the libraries' too.
        is_relayed = frame.f_code.co_name in ("write", "emit", "_showwarnmsg_impl")
        if not is_relayed or _prints_data(frame.f_code):
            self._keep(frame, text)
        return written

    def _tensors(self, original: Any, *args: Any, **options: Any) -> Any:
        """Keep what `tf.print` is given outside a graph. It prints from native code."""
        if backend().graph() is None:
            self._keep(sys._getframe(1), " ".join(map(str, args)) + "\n")
        else:
            self.left_out.add(place())
        return original(*args, **options)

    def _log(self, original: Any, logger: Any, record: logging.LogRecord) -> None:
        original(logger, record)
        if record.name != "py.warnings":
            with contextlib.suppress(Exception):  # `logging` reports a bad format by itself.
                self._keep(sys._getframe(1), record.getMessage() + "\n")

    def _keep(self, frame: FrameType | None, text: str) -> None:
        stack = _stack(frame) if self._active else None
        if stack:
            kept = self._texts.get(stack) or self._begin(stack)
            if kept.tell() < LONGEST:
                kept.write(text)
        elif self._active and frame and owner(frame.f_code.co_filename) is USER:
            self.left_out.add(place())

    def _begin(self, stack: Stack) -> io.StringIO:
        if threading.current_thread() is not threading.main_thread():
            self._threaded.add(stack)
        return self._texts.setdefault(stack, io.StringIO())


def _prints_data(code: CodeType) -> bool:
    return bool(PRINTS_DATA.search(f"{code.co_filename}:{code.co_name}"))


def _stack(frame: FrameType | None) -> Stack | None:
    """Return the script's own calls that led to a print, or None if the print isn't its own.

    A framework runs a layer or a dataset's function as often as its release sees fit, so of the
    code that it calls only callbacks count.
    """
    stack: Stack = ()
    libraries: list[CodeType] = []
    while frame:
        code = frame.f_code
        whose = owner(code.co_filename)
        if whose is USER:
            if libraries and not stack and not any(map(_prints_data, libraries)):
                return None
            stack += ((code, frame.f_lineno),)
            if code.co_name == "<module>":
                break
        elif whose is FRAMEWORK and stack:
            is_callback = "callback" in code.co_filename.rpartition("-packages" + os.sep)[2]
            in_training = not any(word in code.co_name for word in ("test", "predict"))
            return stack[:DEEPEST] if is_callback and in_training else None
        elif whose is FRAMEWORK or (whose is TRAINER and not stack):
            return None
        elif whose is LIBRARY:
            libraries.append(code)
        frame = frame.f_back
    return stack[:DEEPEST]
