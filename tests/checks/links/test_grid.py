import argparse
import json
import tomllib

import pytest

from pinprobe.cli import grid as command
from pinprobe.support.errors import BadInput, Incomplete
from tests.checks.links.macho_writer import FLAT
from tests.checks.links.wheels import LOG, MAC, mac_plugin, mac_tensorflow, make_wheel

OLD_MAC = "cp39-cp39-macosx_11_0_arm64"


@pytest.fixture
def grid(index, capsys):
    make_wheel(index.folder, f"tensorflow_macos-2.9.0-{OLD_MAC}", mac_tensorflow())
    make_wheel(index.folder, f"tensorflow-2.9.0-{MAC}")
    make_wheel(index.folder, f"tensorflow_macos-2.18.0-{MAC}")
    for version in ("2.18.0rc0", "2.18.0"):
        make_wheel(index.folder, f"tensorflow-{version}-{MAC}", mac_tensorflow(runtime=[]))
    make_wheel(index.folder, f"tensorflow-2.30.0rc1-{MAC}", mac_tensorflow())
    make_wheel(index.folder, "tensorflow-2.1.0-cp311-cp311-manylinux2014_x86_64")
    for tag in (OLD_MAC, MAC):
        make_wheel(index.folder, f"tensorflow_metal-1.1.0-{tag}", mac_plugin())
    make_wheel(index.folder, f"tensorflow_metal-1.2.0-{MAC}", mac_plugin([]))

    def run(*arguments, code=0):
        parser = argparse.ArgumentParser()
        command.configure(parser)
        assert command.execute(parser.parse_args(list(map(str, arguments)))) == code
        return capsys.readouterr().out

    return run


def cells(output):
    return {(cell["tensorflow"], cell["plugin"]): cell for cell in json.loads(output)["cells"]}


def test_with_no_options_it_is_every_release_for_apple_silicon(grid):
    found = cells(grid("--json"))
    assert {
        pair: (cell["loads"], cell["missing"], cell["pythons"]) for pair, cell in found.items()
    } == {
        ("2.9.0", "1.1.0"): (True, [], ["3.9"]),
        ("2.9.0", "1.2.0"): (None, [], []),
        ("2.18.0", "1.1.0"): (False, [LOG], ["3.11"]),
        ("2.18.0", "1.2.0"): (True, [], ["3.11"]),
        ("2.30.0rc1", "1.1.0"): (True, [], ["3.11"]),
        ("2.30.0rc1", "1.2.0"): (True, [], ["3.11"]),
    }


@pytest.mark.parametrize(
    ("options", "versions"),
    [
        (
            ["--tensorflow", "2.18", "--tensorflow", "2.9", "--tensorflow", "2.9.0"],
            ["2.9.0", "2.18.0"],
        ),
        (["--tensorflow", "2.18.0rc"], ["2.18.0rc0"]),
        (["--tensorflow", ">=2.10"], ["2.18.0", "2.30.0rc1"]),
        (["--tensorflow", "tensorflow==2.9.0"], ["2.9.0"]),
        (["--tensorflow", "2.18.*", "--pre"], ["2.18.0rc0", "2.18.0"]),
    ],
)
def test_choosing_releases(grid, options, versions):
    found = cells(grid("--json", "--plugin", "1.1", *options))
    assert list(found) == [(version, "1.1.0") for version in versions]
    assert None not in [cell["loads"] for cell in found.values()]


def test_a_bad_wheel_spoils_only_its_own_cells(grid, index):
    (index.folder / f"tensorflow-2.18.0-{MAC}.whl").write_bytes(b"PK\3\4")
    found = cells(grid("--json"))
    assert "cut short" in found["2.18.0", "1.2.0"]["reason"]
    assert found["2.30.0rc1", "1.2.0"]["loads"]
    assert "cut short" in grid()


def test_offline_it_uses_what_it_has_and_says_what_it_lacks(grid, index):
    before = grid("--json", "--tensorflow", "2.18")
    index.stop()
    assert grid("--json", "--tensorflow", "2.18") == before
    assert cells(grid("--json", code=3))["2.30.0rc1", "1.1.0"]["loads"] is None
    with pytest.raises(Incomplete):
        grid("--plugin", "never-listed")


def test_a_front_is_followed_to_the_wheel_that_it_pins(grid, index):
    pins = ["tensorflow-metal==1.1.0; extra == 'a'", "tensorflow-metal==1.2.0; extra == 'b'"]
    make_wheel(index.folder, "front-1-py3-none-any", requires=pins)
    output = grid("--json", "--tensorflow", "2.18", *(f"--plugin=front[{e}]" for e in "abc"))
    assert [cell["loads"] for cell in json.loads(output)["cells"]] == [False, True, None]


def test_the_matrix_holds_the_pairs_that_link(grid, tmp_path):
    wheel = make_wheel(tmp_path / 'a "folder"', f"vendor-1rc1-{MAC}", mac_plugin([]))
    output = grid("--as-matrix", "--tensorflow=2.18", "--plugin=>=1", "--plugin", wheel)
    assert [(pair["tensorflow"], pair["plugin"]) for pair in tomllib.loads(output)["pair"]] == [
        ("2.18.0", str(wheel)),
        ("2.18.0", "1.2.0"),
    ]


def test_the_tables(grid):
    markdown = grid("--markdown")
    assert "| 2.18.0 | no 1 | **yes** |" in markdown
    assert "| 2.30.0rc1 | 1.1.0, 1.2.0 | 3.11 | 12.0 |" in markdown
    assert "1. Missing: `tsl::internal::LogMessage" in markdown
    assert ["2.9.0", "yes", "-"] in [line.split() for line in grid().splitlines()]


def test_a_symbols_name_stays_text(grid, tmp_path):
    symbol = "_TF_[bold]`<b>\x1b[2J\n# x"
    wheel = make_wheel(tmp_path, f"vendor-1-{MAC}", mac_plugin([(symbol, FLAT)]))
    assert r"TF_[bold]`<b>\x1b[2J # x" in grid("--plugin", wheel)
    assert r"TF\_\[bold\]\`\<b\>\\x1b\[2J \# x" in grid("--plugin", wheel, "--markdown")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--tensorflow", "2.3"], "Choose from 2.9.0, "),
        (["--plugin", "no-such"], "no wheel of no-such"),
        (["--plugin", "1..2"], "can't be understood"),
        (["--plugin", ""], "can't be understood"),
        (["--plugin", "plugin.whl"], "isn't named as a wheel is"),
        (["--plugin", "./a-1-py3-none-any.whl"], "no file at"),
        (["--platform", "linux-x86_64"], "no wheel of tensorflow-metal"),
        (["--find-links", "no-such"], "no folder"),
    ],
)
def test_bad_input(grid, options, words):
    with pytest.raises(BadInput, match=words):
        grid(*options)
