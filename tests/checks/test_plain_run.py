"""A script's crash is confirmed, placed and described by a run with no hooks."""

from tests.conftest import STOCK

WATCHED = "import builtins, os\nwatched = hasattr(builtins, '__pinprobe__')\n"
DIES = """
    import ctypes, sys

    def convert(depth=80):
        if depth:
            return convert(depth - 1)
        print("RuntimeError: built for another NumPy", file=sys.stderr)
        print("I0000 routine words", file=sys.stderr)
        ctypes.string_at(0)
"""


def test_the_plain_run_decides_whether_and_where_a_script_crashes(project):
    project.write("only_watched.py", WATCHED + "if watched: os.abort()")
    project.write("tools/native.py", DIES)
    later = "if watched: os.abort()\nfrom tools import native\nnative.convert()"
    project.write("later.py", WATCHED + later)
    scripts = [{"path": name, "whole": True} for name in ("only_watched.py", "later.py")]
    [row] = project.matrix(STOCK, workloads=scripts, checks=["script"]).rows("run").values()

    [finding] = row["findings"]
    assert (finding["kind"], finding["file"], finding["line"]) == ("crashes", "tools/native.py", 9)
    assert 'SIGSEGV, after printing "RuntimeError: built for another NumPy"' in finding["summary"]
    assert "called from line 5" in finding["summary"] and "/worker/" not in finding["detail"]
    [cell] = [cell for cell in row["cells"] if cell["workload"] == "only_watched.py"]
    assert cell["verdict"] == "inconclusive"
    assert "fails-only-when-watched" in [gap["code"] for gap in cell["coverage"]]
