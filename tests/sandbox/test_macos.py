"""The macOS profile, as far as Linux can check it. Nothing here is run on a Mac."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from pinprobe.sandbox import enforcement, macos

RULE = re.compile(r"\((allow|deny) ([a-z*\- ]+?)(?: (\(.*\)))?\)")


def decide(words, operation, path=None):
    """Apply the profile's rules as Apple's language does: the last one that matches wins."""
    profile = words[words.index("-p") + 1]
    given = dict(word.split("=", 1) for flag, word in itertools.pairwise(words) if flag == "-D")
    answer = None
    for line in profile.splitlines()[1:]:
        assert line.count("(") == line.count(")")
        action, operations, condition = RULE.fullmatch(line).groups()
        names = operations.split()
        applies = names == ["default"] or any(operation.startswith(n.rstrip("*")) for n in names)
        folders = [given[name] for name in re.findall(r'\(subpath \(param "(\w+)"\)\)', line)]
        if applies and (not condition or (path and any(map(Path(path).is_relative_to, folders)))):
            answer = action
    return answer


@pytest.fixture
def folders(monkeypatch):
    names = {65537: "/private/var/folders/ab/cd/T/", 65538: "/private/var/folders/ab/cd/C/"}
    monkeypatch.setattr(macos.os, "confstr", names.get)


def test_the_profile_denies_all_but_the_scratch_folder_and_what_metal_needs(tmp_path, folders):
    scratch = tmp_path / 'odd ") (allow default'
    scratch.mkdir()
    (tmp_path / "link").symlink_to(scratch)
    words = enforcement.Enforcement(sandbox_exec=True).prefix([str(tmp_path / "link")], False, {})
    assert "odd" not in words[words.index("-p") + 1]
    for path in (scratch / "a", "/dev/null", "/private/var/folders/ab/cd/C/com.apple.metal/a"):
        assert decide(words, "file-write-data", path) == "allow"
    for operation in ("file-write-data", "file-write-unlink", "file-write-mode"):
        assert decide(words, operation, tmp_path / "train.py") == "deny"
    assert decide(words, "file-read-data", tmp_path / "train.py") == "allow"
    assert decide(words, "iokit-open") == decide(words, "mach-lookup") == "allow"
    assert decide(words, "network-outbound") == "deny"
    assert decide(words, "network-outbound", "/private/var/run/docker.sock") == "deny"
    assert decide(words, "network-outbound", scratch / "socket") == "allow"
    assert decide(macos.prefix([], True, {}), "network-outbound") == "allow"


def stand_in(tmp_path, monkeypatch, body):
    """Put a script in the place of sandbox-exec."""
    program = tmp_path / "sandbox-exec"
    program.write_text(f"#!/bin/sh\n{body}\n")
    program.chmod(0o755)
    monkeypatch.setattr(macos, "SANDBOX_EXEC", str(program))
    monkeypatch.setattr(enforcement, "sys", SimpleNamespace(platform="darwin"))


def test_the_command_runs_with_the_loaders_variables_that_macos_drops(
    tmp_path, monkeypatch, folders
):
    skip_options = 'while [ "$1" = -D ] || [ "$1" = -p ]; do shift 2; done'
    stand_in(tmp_path, monkeypatch, f'{skip_options}\nunset DYLD_LIBRARY_PATH\nexec "$@"')
    found, variables = enforcement.available.__wrapped__(), {"DYLD_LIBRARY_PATH": "/my libraries"}
    show = [sys.executable, "-c", "import os; print(os.environ['DYLD_LIBRARY_PATH'])"]
    command = [*found.prefix([], False, variables), *show]
    assert found.files and found.network
    assert subprocess.check_output(command, env=os.environ | variables) == b"/my libraries\n"


def test_inside_another_sandbox_nothing_counts_as_enforced(tmp_path, monkeypatch, folders):
    stand_in(tmp_path, monkeypatch, "echo 'sandbox_apply: Operation not permitted' >&2; exit 71")
    assert enforcement.available.__wrapped__() == enforcement.Enforcement()
