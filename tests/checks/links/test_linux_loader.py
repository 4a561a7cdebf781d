"""Each case is built with gcc and really loaded, so that glibc's loader is the judge."""

import platform
import subprocess
import sys

import pytest

from pinprobe.checks.links.reading.check import check_links
from tests.checks.links.gcc import library, needs_gcc
from tests.checks.links.wheels import RUNTIME

pytestmark = needs_gcc

FRAMEWORK = "-l:libtensorflow_framework.so.2"
CC = "-l:libtensorflow_cc.so.2"
IMPORT = """import ctypes, os, sys
is_global = os.path.exists("tensorflow/python/pywrap_dlopen_global_flags.py")
ctypes.CDLL("./" + sys.argv[1], os.RTLD_NOW | (os.RTLD_GLOBAL if is_global else os.RTLD_LOCAL))
ctypes.CDLL("./tensorflow-plugins/libplugin.so", os.RTLD_NOW | os.RTLD_LOCAL)"""


def named(path, source, *options):
    return library(path, source, f"-Wl,-soname,{path.name}", *options)


def calls(*functions):
    return "".join(
        f"int {name}(void); int use_{name}() {{ return {name}(); }}" for name in functions
    )


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "site/tensorflow"
    named(folder / "libtensorflow_framework.so.2", "int TF_NewStatus() { return 0; }")
    named(folder / "libtensorflow_cc.so.2", "int TF_AssignVariable() { return 0; }")
    library(folder.parent / RUNTIME, "", f"-L{folder}", CC, FRAMEWORK, "-Wl,-rpath,$ORIGIN/..")
    return folder.parent


def check(site, source, *options):
    library(site / "tensorflow-plugins/libplugin.so", source, f"-L{site}/tensorflow", *options)
    report = check_links([], [], f"linux-{platform.machine()}", "3.11", site_packages=site)
    real = subprocess.run([sys.executable, "-c", IMPORT, RUNTIME], cwd=site, capture_output=True)
    assert bool(report.loads) == (real.returncode == 0), real.stderr
    return report


@pytest.mark.parametrize(
    ("source", "options", "missing"),
    [
        (calls("TF_NewStatus", "TF_AssignVariable"), [FRAMEWORK, CC], []),
        (calls("TF_NewStatus", "TF_AssignVariable"), [FRAMEWORK], ["TF_AssignVariable"]),
        (calls("TF_NewStatus"), [], ["TF_NewStatus"]),
        (calls("vendor_helper"), [FRAMEWORK], ["vendor_helper"]),
        (calls("tanhf", "Py_IsInitialized"), [], []),
        ("__attribute__((weak)) " + calls("TF_Newer"), [FRAMEWORK], []),
    ],
)
def test_symbols(site, source, options, missing):
    report = check(site, source, *options)
    assert (report.loads, report.missing) == (not missing, missing)


def test_a_tensorflow_that_opens_itself_globally_serves_every_plugin(site):
    (site / "tensorflow/python/pywrap_dlopen_global_flags.py").touch()
    assert check(site, calls("TF_AssignVariable"), FRAMEWORK).loads


def test_a_runtime_with_no_soname_isnt_found_by_its_file_name(site):
    report = check(site, "", f"-L{site}/tensorflow/python", "-l:_pywrap_tensorflow_internal.so")
    assert report.missing == ["_pywrap_tensorflow_internal.so"]


def test_the_plugins_own_libraries_are_checked_too(site):
    helper = named(site / "vendor/libhelper.so", calls("TF_Gone"))
    assert check(site, "", helper, "-Wl,-rpath,$ORIGIN/../vendor").missing == ["TF_Gone"]


@pytest.mark.parametrize(
    ("tags", "loads"), [("--disable-new-dtags", True), ("--enable-new-dtags", None)]
)
def test_an_rpath_is_inherited_and_a_runpath_isnt(site, tags, loads):
    helper = named(site / "vendor/libhelper.so", "", named(site / "vendor/libinner.so", ""))
    assert check(site, "", helper, f"-Wl,{tags},-rpath,$ORIGIN/../vendor").loads is loads


def test_a_library_from_outside_the_wheels_leaves_it_open(site, tmp_path):
    driver = named(tmp_path / "libdriver.so.1", "int launch() { return 0; }")
    report = check(site, calls("launch"), driver)
    assert report.loads is None
    assert "libdriver.so.1" in report.reason
    assert check(site, calls("launch", "TF_Gone"), driver).missing == ["TF_Gone"]


def test_a_symbol_version_that_tensorflow_lacks(site, tmp_path):
    for folder, version in ((site / "tensorflow", "OLD"), (tmp_path, "NEW")):
        (tmp_path / "script").write_text(version + " { global: *; };")
        script = f"-Wl,--version-script,{tmp_path}/script"
        built = named(folder / "libtensorflow_cc.so.2", "int TF_Any() { return 0; }", script)
    report = check(site, calls("TF_Any"), built)
    assert report.missing == ["libtensorflow_cc.so.2 with the symbol version NEW"]
