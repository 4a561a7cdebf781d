"""Errors that end a command with a message, each with its exit code."""


class PinprobeError(Exception):
    """Its message says what happened, where, and what to do next."""

    exit_code = 2


class BadInput(PinprobeError):
    """The user's files or arguments are at fault, and nothing was changed."""

    exit_code = 2


class Incomplete(PinprobeError):
    """This machine or its network is at fault, so it is never a verdict on a pair."""

    exit_code = 3
