"""The errors that stop a workload."""

from __future__ import annotations

from typing import Any


class WriteRefused(BaseException):
    """A write that can't be redirected, raised before it happens.

    It isn't an `Exception`, so that a script's `except Exception` doesn't swallow it.
    """


class WriteRefusedInChild(WriteRefused, Exception):
    """A pool passes on only an `Exception`, and waits for ever after any other error.

    The parent receives it as a plain `WriteRefused`.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return WriteRefused, self.args
