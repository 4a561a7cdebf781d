"""Write small Mach-O libraries, as Linux has no linker for them.

The reader is also held to Apple's own binaries, in test_real_wheels.py.
"""

import os
import struct

FLAT = -2
ARM64, X86_64 = 0x0100000C, 0x01000007
LOAD, WEAK, REEXPORT = 0xC, 0x80000018, 0x8000001F


def dylib(
    name=None, needs=(), rpaths=(), exports=(), imports=(), form="lazy", macos=(12, 0), cpu=ARM64
):
    """An import is (symbol, ordinal[, weak]), and a re-export (symbol, ordinal, its name there).

    `form` is "eager" or "lazy" for bind opcodes, or 1, 2 or 3 for chained imports.
    """
    commands = [_named(0xD, name, 24)] if name else []
    commands += [_named(*((LOAD, n) if isinstance(n, str) else n), 24) for n in needs]
    commands += [_named(0x8000001C, path, 12) for path in rpaths]
    commands.append(struct.pack("<6I", 0x32, 24, 1, macos[0] << 16 | macos[1] << 8, 0, 0))
    trie = _trie(dict(map(_export, exports)))
    is_chained = isinstance(form, int)
    binds = _chained(imports, form) if is_chained else b"".join(map(_bind, imports))
    size = sum(map(len, commands)) + (32 if is_chained else 48)
    at_trie, at_binds = (32 + size, len(trie)), (32 + size + len(trie), len(binds))
    if is_chained:
        commands.append(struct.pack("<4I", 0x80000033, 16, *at_trie))
        commands.append(struct.pack("<4I", 0x80000034, 16, *at_binds))
    else:
        tables = (0, 0, 0, 0, *at_binds) if form == "lazy" else (*at_binds, 0, 0, 0, 0)
        commands.append(struct.pack("<12I", 0x80000022, 48, 0, 0, *tables, *at_trie))
    header = struct.pack("<8I", 0xFEEDFACF, cpu, 0, 6, len(commands), size, 0x84, 0)
    return header + b"".join(commands) + trie + binds


def fat(slices):
    header, offset = struct.pack(">II", 0xCAFEBABE, len(slices)), 8 + 20 * len(slices)
    for cpu, data in slices.items():
        header += struct.pack(">5I", cpu, 0, offset, len(data), 0)
        offset += len(data)
    return header + b"".join(slices.values())


def _named(kind, name, offset):
    text = name.encode() + bytes(8 - (offset + len(name.encode())) % 8)
    return struct.pack("<3I", kind, offset + len(text), offset).ljust(offset, b"\0") + text


def _uleb(value):
    """Always three bytes, so that a node's size doesn't depend on where its children are."""
    return bytes([value & 0x7F | 0x80, value >> 7 & 0x7F | 0x80, value >> 14])


def _export(entry):
    if isinstance(entry, str):
        return entry.encode(), b"\0\x10"
    return entry[0].encode(), b"\x08" + _uleb(entry[1]) + entry[2].encode() + b"\0"


def _trie(entries, at=0):
    """As Apple's linker may, this puts a name that is another's prefix behind an empty edge."""
    if list(entries) == [b""]:
        return _uleb(len(entries[b""])) + entries[b""] + b"\0"
    groups = {}
    for name in entries:
        groups.setdefault(name[:1], []).append(name)
    edges = {os.path.commonprefix(names): names for names in groups.values()}  # noqa: RUF071
    node, children = bytes([0, len(edges)]), b""
    start = at + 2 + sum(len(edge) + 4 for edge in edges)
    for edge, names in edges.items():
        node += edge + b"\0" + _uleb(start + len(children))
        children += _trie({n[len(edge) :]: entries[n] for n in names}, start + len(children))
    return node + children


def _bind(entry):
    symbol, ordinal, weak = (*entry, False)[:3]
    library = bytes([0x30 | ordinal & 0xF]) if ordinal <= 0 else b"\x20" + _uleb(ordinal)
    return b"\x72\x90\x01" + library + bytes([0x40 | weak]) + symbol.encode() + b"\0\x90\0"


def _chained(imports, form):
    layout, bits, shift = {1: ("<I", 8, 9), 2: ("<I4x", 8, 9), 3: ("<Q8x", 16, 32)}[form]
    table = names = b""
    for symbol, ordinal, weak in ((*entry, False)[:3] for entry in imports):
        table += struct.pack(layout, ordinal % (1 << bits) | weak << bits | len(names) << shift)
        names += symbol.encode() + b"\0"
    return struct.pack("<7I", 0, 0, 28, 28 + len(table), len(imports), form, 0) + table + names
