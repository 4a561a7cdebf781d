import struct
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pinprobe.checks.links.reading.binary import Binary, Import
from pinprobe.checks.links.reading.elf import read_elf
from pinprobe.checks.links.reading.macho import read_macho
from pinprobe.checks.links.reading.macho_tables import walk_trie
from pinprobe.environments.index.limits import Unreadable
from tests.checks.links.gcc import library, needs_gcc
from tests.checks.links.macho_writer import ARM64, FLAT, X86_64, dylib, fat

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
# Few letters, so that names share prefixes.
names = st.text("ab_é", min_size=1, max_size=6)
forms = st.sampled_from(["eager", "lazy", 1, 2, 3])
patches = st.lists(
    st.tuples(
        st.integers(0, 1 << 16), st.sampled_from([b"\0", b"\xff" * 4]) | st.binary(max_size=4)
    ),
    min_size=1,
    max_size=6,
)


def patched(data, changes, places):
    data = bytearray(data)
    for number, content in changes:
        at = places[number % len(places)]
        data[at : at + len(content)] = content
    return bytes(data)


def sample(form):
    exports = ["_a", "_ab", ("_c", 1, "_d")]
    return dylib("@rpath/a", ["one"], ["@loader_path"], exports, [("_x", 1), ("_y", FLAT)], form)


@seeded
@given(st.sets(names), st.sets(names))
def test_macho_exports_are_those_written(exported, others):
    binary = Binary.load(read_macho(dylib(exports=sorted(exported)), False).dump())
    assert {name for name in exported | others if name in binary.exports} == exported


@seeded
@given(st.lists(st.tuples(names, st.sampled_from([FLAT, 0, 1, 2, 20]), st.booleans())), forms)
def test_macho_imports_are_the_strong_ones_written(imports, form):
    needs = [f"lib{number}" for number in range(1, 21)]
    header = read_macho(dylib(needs=needs, imports=imports, form=form), True).header
    assert set(header.imports) == {
        Import(name, None if ordinal == FLAT else f"lib{ordinal}")
        for name, ordinal, weak in imports
        if ordinal and not weak
    }


def test_the_arm64_slice_of_a_fat_file_is_read():
    both = fat({X86_64: dylib(exports=["_x"], cpu=X86_64), ARM64: dylib(exports=["_a"])})
    exports = read_macho(both, False).exports
    assert "_a" in exports
    assert "_x" not in exports


@pytest.mark.parametrize("form", ["lazy", 1])
def test_a_macho_cut_anywhere_is_refused(form):
    data = sample(form)
    for size in range(len(data)):
        with pytest.raises(Unreadable):
            read_macho(data[:size], True)


@settings(seeded, max_examples=600)
@given(forms, patches)
def test_a_damaged_macho_is_refused_or_read_into_what_can_be_stored(form, changes):
    data = sample(form)
    with suppress(Unreadable):
        binary = read_macho(patched(data, changes, range(len(data))), True)
        assert Binary.load(binary.dump()).header == binary.header


@seeded
@given(st.lists(st.integers(0, 12), max_size=60).map(bytes))
@example(b"\0\x01\0\0")
@example(b"\x01\0\x02a\0\0b\0\0")
def test_a_trie_walk_ends_whatever_its_offsets(trie):
    with suppress(Unreadable, IndexError, ValueError):
        for count, _ in enumerate(walk_trie(trie)):
            assert count <= len(trie)


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elf")
    (folder / "versions").write_text("V1 { global: *; };")
    source = """int puts(const char *), strong(void); __attribute__((weak)) int weak(void);
    __attribute__((visibility("hidden"))) int hidden(void) { return weak(); }
    int shown(void) { return puts("") + strong() + hidden(); }"""
    options = f"-Wl,-soname,liba.so,-rpath,$ORIGIN/x:/y,--version-script,{folder}/versions"
    return library(folder / "a.so", source, options).read_bytes()


@needs_gcc
def test_an_elf_from_gcc(elf):
    header, exports = read_elf(elf, True)
    assert (header.name, header.search_paths) == ("liba.so", ["$ORIGIN/x", "/y"])
    assert "V1" in header.versions
    assert {(i.symbol, i.library) for i in header.imports} == {
        ("puts", "libc.so.6"),
        ("strong", None),
    }
    assert [name for name in ("shown", "hidden", "strong") if name in exports] == ["shown"]


@needs_gcc
@settings(seeded, max_examples=15)
@given(st.dictionaries(st.from_regex(r"x[ab_]{0,5}", fullmatch=True), st.booleans()))
def test_elf_symbols_are_those_compiled(tmp_path_factory, is_defined):
    source = "".join(
        f"int {name} = 1;" if defined else f"extern int {name}; int *use_{name} = &{name};"
        for name, defined in is_defined.items()
    )
    header, exports = read_elf(
        library(tmp_path_factory.mktemp("so") / "a", source).read_bytes(), True
    )
    assert {name: name in exports for name in is_defined} == is_defined
    assert {i.symbol for i in header.imports} == {n for n, d in is_defined.items() if not d}


@needs_gcc
@seeded
@given(st.integers(0, 1 << 20))
def test_an_elf_cut_anywhere_is_refused(elf, size):
    with pytest.raises(Unreadable):
        read_elf(elf[: size % len(elf)], True)


@needs_gcc
@settings(seeded, max_examples=600)
@given(patches)
def test_a_damaged_elf_is_refused_or_read_into_what_can_be_stored(elf, changes):
    (section_table,) = struct.unpack_from("<Q", elf, 40)
    places = [*range(1400), *range(section_table, len(elf))]
    with suppress(Unreadable):
        binary = read_elf(patched(elf, changes, places), True)
        assert Binary.load(binary.dump()).header == binary.header
