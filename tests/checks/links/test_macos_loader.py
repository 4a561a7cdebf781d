import pytest

from pinprobe.checks.links.reading.check import check_links
from pinprobe.model.links import Distribution
from tests.checks.links.macho_writer import FLAT, REEXPORT, WEAK, X86_64, dylib
from tests.checks.links.wheels import LOG, MAC, RUNTIME_NAME, mac_plugin, mac_tensorflow, make_wheel


@pytest.fixture
def check(tmp_path):
    def check(tensorflow, plugin):
        sides = [
            [
                Distribution(
                    name=n, version="1", wheel=str(make_wheel(tmp_path, f"{n}-1-{MAC}", files))
                )
            ]
            for n, files in (("tensorflow", tensorflow), ("plugin", plugin))
        ]
        return check_links(*sides, "macos-arm64", "3.11")

    return check


@pytest.mark.parametrize(
    ("imports", "missing"),
    [
        ([("_TF_NewStatus", FLAT), (LOG, 1)], []),
        ([(LOG, FLAT)], [LOG]),  # The runtime itself is hidden from flat look-ups.
        ([("_TF_NewStatus", 1)], ["_TF_NewStatus"]),  # Two-level: the named library alone.
        ([("_TF_Newer", FLAT, True), ("_TF_Newer", 1, True)], []),
        ([("_OBJC_CLASS_$_MPSGraph", FLAT), ("_malloc", 2)], []),
    ],
)
def test_symbols(check, imports, missing):
    plugin = mac_plugin(imports, [RUNTIME_NAME, "/usr/lib/libSystem.B.dylib"])
    report = check(mac_tensorflow(), plugin)
    assert (report.loads, report.missing) == (not missing, missing)


def test_missing_symbols_are_demangled(check):
    report = check(mac_tensorflow(framework=[], runtime=[]), mac_plugin())
    assert report.demangled == [
        "TF_NewStatus",
        "tsl::internal::LogMessage::LogMessage(char const*, int, int)",
    ]
    assert "not run" in report.summary()


def test_a_loaded_library_is_known_by_its_install_name_alone(check):
    renamed = mac_tensorflow(name="bazel-out/other.dylib")
    assert check(renamed, mac_plugin()).missing == [RUNTIME_NAME]
    assert check(renamed, mac_plugin(rpaths=["@loader_path/../tensorflow/python"])).loads
    assert check(renamed, mac_plugin([], [(WEAK, RUNTIME_NAME)])).loads


def test_reexports_are_followed(check):
    whole = mac_tensorflow([LOG], [], needs=[(REEXPORT, "@rpath/libframework.dylib")])
    assert check(whole, mac_plugin([(LOG, 1)])).loads
    assert check(mac_tensorflow(["_new"], [(LOG, 1, "_new")]), mac_plugin([(LOG, 1)])).loads
    assert check(mac_tensorflow([], [(LOG, 1, "")]), mac_plugin([(LOG, 1)])).missing == [LOG]


def test_a_reexport_from_no_library_provides_nothing_and_spoils_nothing(check):
    dangling = mac_tensorflow(runtime=[LOG, ("_TF_Gone", 999, "")])
    assert check(dangling, mac_plugin([(LOG, 1), ("_TF_Gone", 1)])).missing == ["_TF_Gone"]


def test_a_reexport_of_itself_ends(check):
    looping = mac_tensorflow([], [], needs=[(REEXPORT, RUNTIME_NAME)])
    assert check(looping, mac_plugin([(LOG, 1)])).missing == [LOG]


def test_a_library_of_the_plugins_is_checked_too(check):
    helper = {"vendor/helper.dylib": dylib(imports=[("_TF_Gone", FLAT)])}
    plugin = mac_plugin([], ["@loader_path/../vendor/helper.dylib"]) | helper
    assert check(mac_tensorflow(), plugin).missing == ["_TF_Gone"]


def test_a_binary_for_another_cpu(check):
    report = check(mac_tensorflow(), mac_plugin(cpu=X86_64))
    assert report.loads is False
    assert "built for x86_64" in report.missing[0]


def test_the_oldest_macos_is_the_later_of_tags_and_binaries(check):
    assert check(mac_tensorflow(), mac_plugin(macos=(12, 3))).oldest_macos == "12.3"
    assert check(mac_tensorflow(macos=(11, 0)), mac_plugin(macos=(11, 0))).oldest_macos == "12.0"


def test_a_wheel_with_no_library_is_never_said_to_link(check):
    assert check(mac_tensorflow(), {}).loads is None
    assert check({}, mac_plugin()).loads is None
