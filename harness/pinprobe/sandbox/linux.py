"""Contain this process on Linux, and then become a command: `linux.py POLICY_JSON COMMAND...`.

Two mechanisms are applied, each where the kernel offers it. Landlock needs no privilege, but
doesn't cover a file's mode or times. Namespaces cover those, and give the workload a loopback
network of its own, but Docker and Ubuntu 24.04 refuse them. This file runs alone, so it imports
only the standard library.
"""

import contextlib
import ctypes
import json
import os
import socket
import struct
import sys
from pathlib import Path

# These system calls have the same numbers on x86-64 and on Arm.
MOUNT_SETATTR, CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 442, 444, 445, 446
NEW_MOUNTS, NEW_USER, NEW_NETWORK = 0x20000, 0x10000000, 0x40000000
MS_BIND, MS_REC, MS_SLAVE = 0x1000, 0x4000, 0x80000
AT_FDCWD, AT_RECURSIVE, READ_ONLY = -100, 0x8000, 1
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
NO_NEW_PRIVILEGES = 38

# Landlock's rights, by the version that added them.
WRITE_FILE, REMOVE_OR_MAKE, MOVE, TRUNCATE, UNIX_SOCKET = 1 << 1, 0x1FF0, 1 << 13, 1 << 14, 1 << 16
WRITES = {1: WRITE_FILE | REMOVE_OR_MAKE, 2: MOVE, 3: TRUNCATE}
SOCKET_FILES = {9: UNIX_SOCKET}
SENDS = {4: 1 << 1, 10: 1 << 3}  # TCP, UDP
ABSTRACT_SOCKETS, SIGNALS = {6: 1 << 0}, {6: 1 << 1}

_libc = ctypes.CDLL(None, use_errno=True)


def _call(name: str, *args: object) -> int:
    """Call a function of the C library, and raise OSError if it fails."""
    result: int = getattr(_libc, name)(*(ctypes.c_long(a) if type(a) is int else a for a in args))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def landlock_version() -> int:
    """Return the version of Landlock that this kernel offers, or 0."""
    try:
        return _call("syscall", CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def enter_namespaces(writable: list[str], network: bool) -> None:
    """Make all but `writable` read-only and, without `network`, leave only a private loopback."""
    flags, user, group = NEW_MOUNTS | (0 if network else NEW_NETWORK), os.getuid(), os.getgid()
    try:
        _call("unshare", flags)  # Root can, and then keeps its access to other users' files.
    except OSError:
        _call("unshare", flags | NEW_USER)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _call("mount", None, b"/", None, MS_REC | MS_SLAVE, None)
    if "/" not in writable:
        _set_mount("/", AT_RECURSIVE, add=READ_ONLY)
        for path in writable:
            _make_writable(path)
    os.chdir(Path.cwd())  # The working directory may be under a new mount now.
    if not network:
        with socket.socket() as any_socket:
            request = ctypes.create_string_buffer(struct.pack("16sH", b"lo", IFF_UP), 40)
            _call("ioctl", any_socket.fileno(), SIOCSIFFLAGS, request)


def _set_mount(path: str, flags: int, add: int = 0, remove: int = 0) -> None:
    change = struct.pack("4Q", add, remove, 0, 0)
    _call("syscall", MOUNT_SETATTR, AT_FDCWD, os.fsencode(path), flags, change, len(change))


def _make_writable(path: str) -> None:
    """Give a path a writable mount of its own, and make the mounts below it writable too."""
    _call("mount", os.fsencode(path), os.fsencode(path), None, MS_BIND | MS_REC, None)
    lines = Path("/proc/self/mounts").read_bytes().splitlines()
    points = {
        os.fsdecode(line.split()[1].decode("unicode_escape").encode("latin-1")) for line in lines
    }
    for point in points:
        if Path(point).is_relative_to(path):
            # One that was read-only from the start is locked, and stays so.
            with contextlib.suppress(OSError):
                _set_mount(point, 0, remove=READ_ONLY)


def apply_landlock(writable: list[str], network: bool, own_network: bool) -> None:
    """Deny writes outside `writable`, signals to other processes and, without `network`, sends."""
    version = landlock_version()

    def known(*tables: dict[int, int]) -> int:
        return sum(bits for table in tables for since, bits in table.items() if since <= version)

    files = known(WRITES) if network else known(WRITES, SOCKET_FILES)
    sends = 0 if network or own_network else known(SENDS)
    scopes = known(SIGNALS) if network else known(SIGNALS, ABSTRACT_SOCKETS)
    ruleset = _call("syscall", CREATE_RULESET, struct.pack("3Q", files, sends, scopes), 24, 0)
    for path in writable:
        rights = files if Path(path).is_dir() else files & (WRITE_FILE | TRUNCATE | UNIX_SOCKET)
        rule = struct.pack("=Qi", rights, os.open(path, getattr(os, "O_PATH", 0)))
        _call("syscall", ADD_RULE, ruleset, 1, rule, 0)
    _call("prctl", NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("syscall", RESTRICT_SELF, ruleset, 0)


def main(policy_json: str, *command: str) -> None:
    policy = json.loads(policy_json)
    if policy["namespaces"]:
        enter_namespaces(policy["writable"], policy["network"])
    if policy["landlock"]:
        apply_landlock(policy["writable"], policy["network"], own_network=policy["namespaces"])
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
