"""The check against an index: what it fetches, what it keeps, and what it survives."""

import random
import struct
import zipfile

import pytest

from pinprobe.checks.links.reading.check import check_links
from pinprobe.model.links import Distribution
from tests.checks.links.macho_writer import FLAT
from tests.checks.links.wheels import MAC, PLUGIN, mac_plugin, mac_tensorflow, make_wheel

BALLAST = {"tensorflow/other.so": random.Random(0).randbytes(2 << 20)}


def check(tensorflow=("tensorflow",), plugin=("plugin",), find_links=()):
    sides = ([Distribution(name=n, version="1") for n in side] for side in (tensorflow, plugin))
    return check_links(*sides, "macos-arm64", "3.11", find_links)


@pytest.fixture
def plugin(index):
    make_wheel(index.folder, f"tensorflow-1-{MAC}", mac_tensorflow() | BALLAST)
    return make_wheel(index.folder, f"plugin-1-{MAC}", mac_plugin())


def test_only_the_libraries_that_load_are_fetched_and_only_once(index, plugin):
    assert check().loads
    assert index.bytes_sent < 200_000
    index.requests.clear()
    assert check().loads
    assert not index.requests


def test_an_index_without_ranges(index, plugin):
    index.ranges = False
    assert check().loads


def test_libraries_are_found_behind_shims_and_in_data_folders(index, plugin):
    make_wheel(index.folder, f"shim-1-{MAC}")
    make_wheel(index.folder, "front-1-py3-none-any")
    files = {f"lib-1.data/purelib/{path}": data for path, data in mac_plugin().items()}
    make_wheel(index.folder, f"lib-1-{MAC}", files)
    assert check(["shim", "tensorflow"], ["front", "only-a-source-archive", "lib"]).loads


def test_a_wheel_rebuilt_under_its_name_is_read_again(plugin, tmp_path):
    make_wheel(tmp_path / "dist", plugin.stem, mac_plugin([("_TF_Gone", FLAT)]))
    assert check(find_links=[tmp_path / "dist"]).loads is False
    make_wheel(tmp_path / "dist", plugin.stem, mac_plugin())
    assert check(find_links=[tmp_path / "dist"]).loads


def test_a_damaged_cache_is_made_again(plugin, cache):
    assert check().loads
    for entry in (cache / "wheels").iterdir():
        entry.write_bytes(entry.read_bytes()[:-8])
    assert check().loads


def test_with_no_network_it_says_so(index, plugin):
    index.stop()
    report = check()
    assert (report.loads, report.incomplete) == (None, True)
    assert "can't be reached" in report.reason


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_download_leaves_nothing_behind(index, plugin, ranges):
    index.ranges, index.hang_up_after = ranges, 100
    assert check().loads is None
    index.hang_up_after = None
    assert check().loads


@pytest.mark.parametrize("in_url", [True, False])
def test_credentials_are_used_but_never_stored(index, plugin, cache, monkeypatch, in_url):
    index.login, index.files_at = "me:hunter@2", index.origin
    if in_url:
        monkeypatch.setenv("UV_DEFAULT_INDEX", index.url.replace("//", "//me:hunter%402@"))
    else:
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"my-index={index.url}")
        monkeypatch.setenv("UV_INDEX_MY_INDEX_USERNAME", "me")
        monkeypatch.setenv("UV_INDEX_MY_INDEX_PASSWORD", "hunter@2")
    assert check().loads
    stored = b"".join(entry.read_bytes() for entry in (cache / "wheels").iterdir())
    assert b"hunter" not in stored
    assert b"t0ken" not in stored


def test_credentials_dont_follow_a_link_elsewhere(index, plugin, start_index, monkeypatch):
    files = start_index()
    files.folder, index.files_at = index.folder, files.origin
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url.replace("//", "//me:hunter2@"))
    assert check().loads
    assert {login for _, login in files.requests} == {None}


def rewrite(wheel, content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(wheel, "w", method, compresslevel=1) as archive:
        archive.writestr(PLUGIN, content)


def patch(wheel, marker, offset, content):
    data = bytearray(wheel.read_bytes())
    at = data.index(marker) + offset
    data[at : at + len(content)] = content
    wheel.write_bytes(data)


def huge_directory(wheel):
    size = 17 << 20
    wheel.write_bytes(bytes(size) + b"PK\5\6" + struct.pack("<4xHHII2x", 1, 1, size, 0))


DAMAGE = {
    "cut": (lambda w: w.write_bytes(w.read_bytes()[:200]), "cut short"),
    "empty": (lambda w: w.write_bytes(b""), "cut short"),
    "headless": (lambda w: w.write_bytes(w.read_bytes()[100:]), "malformed"),
    "flipped": (lambda w: patch(w, b"PK\3\4", 90, b"\xaa\x55"), "malformed"),
    "encrypted": (lambda w: patch(w, b"PK\1\2", 8, b"\1"), "encrypted"),
    "bomb": (lambda w: patch(w, b"PK\1\2", 24, struct.pack("<I", 1 << 30)), "oversized"),
    "directory": (huge_directory, "over the limit"),
    "bzip2": (lambda w: rewrite(w, b"", zipfile.ZIP_BZIP2), "deflate"),
    "text": (lambda w: rewrite(w, b"not a library"), "neither"),
    "cut library": (lambda w: rewrite(w, mac_plugin()[PLUGIN][:-5]), "cut short"),
}


@pytest.mark.parametrize("is_local", [True, False])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_wheel_is_named_with_its_fault(plugin, damage, is_local):
    spoil, words = DAMAGE[damage]
    spoil(plugin)
    report = check(find_links=[plugin.parent] if is_local else [])
    assert (report.loads, report.incomplete) == (None, False)
    assert plugin.name in report.reason
    assert words in report.reason
