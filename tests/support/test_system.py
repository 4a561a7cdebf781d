import subprocess
import sys
import time

import psutil
import pytest

from pinprobe.support import system
from tests.conftest import STOCK


@pytest.mark.parametrize(
    ("host", "macos", "translated", "words"),
    [
        ("win32-amd64", "", False, "WSL"),
        ("macos-x86_64", "14.1", True, "Rosetta"),
        ("macos-x86_64", "14.1", False, "Intel Mac"),
        ("macos-arm64", "11.7", False, "update macOS"),
    ],
)
def test_a_machine_where_no_pair_could_run_is_told_why(host, macos, translated, words):
    assert words in system.unsupported(host, macos, translated)


def test_apple_silicon_and_linux_are_supported():
    assert system.unsupported("macos-arm64", "26.1", False) is None
    assert system.unsupported("linux-aarch64", "", False) is None


def test_the_footprint_follows_an_allocation():
    before = system.footprint(psutil.Process())
    held = b"x" * 100_000_000
    assert system.footprint(psutil.Process()) - before > 0.9 * len(held)


def test_windows_gets_its_message_though_it_lacks_fcntl(project):
    as_windows = """
        import sys
        sys.modules["fcntl"] = None
        from pinprobe import cli
        from pinprobe.support import system
        system.host_platform = lambda: "win32-amd64"
        sys.exit(cli.main(sys.argv[1:]))
    """
    script = project.matrix(STOCK).write("as_windows.py", as_windows)
    for command in (["run"], ["doctor"], ["diagnose", "2.15.1-cpu"]):
        done = subprocess.run(
            [sys.executable, script, *command], cwd=project.folder, capture_output=True, text=True
        )
        assert (done.returncode, "WSL" in done.stderr) == (2, True), done.stderr


def test_only_a_process_that_wants_a_core_is_runnable():
    for code, wanted in (("while True: pass", True), ("input()", False)):
        command = [sys.executable, "-c", f"print(flush=True)\n{code}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            time.sleep(0.3)
            found = system.is_runnable(psutil.Process(child.pid))
            child.kill()
        assert found == wanted
