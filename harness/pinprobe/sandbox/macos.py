"""Contain a command on macOS, with `sandbox-exec`. This has not been run on a Mac.

The profile allows by default, as Bazel's and Homebrew's do, since one that denies by default
loses Metal. The last rule that matches wins.
"""

import os
from pathlib import Path

SANDBOX_EXEC = "/usr/bin/sandbox-exec"
USER_TEMP_DIR, USER_CACHE_DIR = 65537, 65538
"""Names for `confstr`. Apple's libraries ignore TMPDIR, and Metal's shaders go in the second."""


def system_folders() -> list[str]:
    """Return the folders that Apple's own libraries must be able to write."""
    return ["/dev", *filter(None, map(os.confstr, (USER_TEMP_DIR, USER_CACHE_DIR)))]


def profile(count: int, network: bool) -> str:
    """Return a profile that allows writing under the parameters WRITABLE_0 to `count` - 1.

    The paths are parameters, so that no character of theirs can be read as part of the profile.
    """
    places = [f'(subpath (param "WRITABLE_{number}"))' for number in range(count)]
    writes = "file-write* file-write-mode file-write-setugid"
    rules = ["(version 1)", "(allow default)", f"(deny {writes})"]
    rules += [f"(allow {writes} {place})" for place in places]
    # A sandbox refuses to start a setuid program, and libraries ask `ps` about memory.
    rules.append('(allow process-exec (with no-sandbox) (literal "/bin/ps"))')
    if not network:
        rules.append("(deny network-outbound)")
        rules += [f"(allow network-outbound (remote unix-socket {place}))" for place in places]
    return "\n".join(rules)


def prefix(writable: list[str], network: bool, variables: dict[str, str]) -> list[str]:
    """Return what to put before a command. The profile is matched against resolved paths."""
    parameters = (f"WRITABLE_{n}={Path(path).resolve()}" for n, path in enumerate(writable))
    options = [word for parameter in parameters for word in ("-D", parameter)]
    # macOS drops these variables as it starts one of its own programs, so `env` sets them again.
    loader = [f"{name}={value}" for name, value in variables.items() if name.startswith("DYLD_")]
    restored = ["/usr/bin/env", *loader] if loader else []
    return [SANDBOX_EXEC, *options, "-p", profile(len(writable), network), *restored]
