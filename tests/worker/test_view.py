"""Scripts that run in a view can't change the user's files, and still work."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.conftest import Project
from tests.sandbox.user import user  # noqa: F401

# ruff: noqa: F811
SCRIPTS = Path(__file__).with_name("view_scripts")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The checkpoints and datasets of an earlier run."""
    folder = tmp_path_factory.mktemp("saved")
    command = [tensorflow_python(tmp_path_factory, "2.15.1"), SCRIPTS / "tensorflow_files.py"]
    keras_home = {"KERAS_HOME": str(tmp_path_factory.mktemp("keras"))}
    subprocess.run(command, cwd=folder, env=os.environ | keras_home, check=True)
    for name in ("model.keras", "model.h5", "model.weights.h5", "export/variables/variables.index"):
        Project(folder).write(name, "user")
    Project(folder).write("logs/plugins/profile/earlier/host.txt", "user")
    return folder


def tensorflow_python(tmp_path_factory, release):
    pair = {"id": "pair", "python": "3.11", "tensorflow": f"tensorflow-cpu=={release}"}
    return Project(tmp_path_factory.mktemp("matrix")).matrix(pair).python("pair")


def pythons():
    """This Python, and the oldest and newest that pyenv has, whose libraries differ the most."""
    root = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = [
        path for minor in range(7, 15) for path in root.glob(f"versions/3.{minor}.*/bin/python")
    ]
    others = [pytest.param(path, id=path.parents[1].name) for path in found[:1] + found[1:][-1:]]
    return [pytest.param(sys.executable, id="this"), *others]


@pytest.mark.parametrize("python", pythons())
def test_a_script_overwrites_deletes_and_saves_through_python(user, python):
    user.fill()
    user.write({"project/helper.py": "", "project/config.txt": "config"})
    user.write({"checkpoints/input.txt": "input"})
    view = user.run((SCRIPTS / "python_files.py").read_text(), python=python)

    each = {
        "changed": ["big.bin", "log.txt", "mode.txt", "runs.db", "touched.txt", "weights.bin"],
        "created": ["new/"],
        "removed": ["gone.txt", "moved/", "old/"],
    }
    expected = {("created", "generated.py"), ("created", "shell.txt"), ("changed", "config.txt")}
    for top in ("", "linked/", "checkpoints/"):
        expected |= {(kind, top + name) for kind, names in each.items() for name in names}
    changes = {(kind, path.rpartition("/user/")[2]) for kind, path in view.changes()}
    assert changes == expected
    assert view.real(f"No file '{view.mirror.root}/a/b'") == "No file '/a/b'"


@pytest.mark.parametrize("release", ["2.15.1", pytest.param("2.21.0", marks=pytest.mark.slow)])
def test_a_script_overwrites_deletes_and_saves_through_tensorflow(
    user, saved, tmp_path_factory, release
):
    python = tensorflow_python(tmp_path_factory, release)
    source = (SCRIPTS / "tensorflow_files.py").read_text()
    user.fill()
    for folder in (user.project, user.outside):
        shutil.copytree(saved, folder, dirs_exist_ok=True)
    # With this many files at its top, the project isn't copied early, so only redirection helps.
    user.write({f"project/{number}.txt": "" for number in range(2100)})
    view = user.run(source, python=python)

    changes = {(kind, path.rpartition("/user/")[2]) for kind, path in view.changes()}
    for top in ("", "checkpoints/"):
        assert {
            ("changed", top + "model.weights.h5"),
            ("created", top + "images/"),
            ("removed", top + "managed/ckpt-1.index"),
        } <= changes
    assert not any(path.startswith("home") for _, path in changes)
    [refusal] = view.refusals()
    assert (refusal.kind, refusal.target) == ("send", "gs://bucket")


def test_children_share_the_view(user):
    user.write({"checkpoints/weights.bin": "user"})
    view = user.run("""
        import multiprocessing, os, posix
        from pathlib import Path

        outside = Path(__file__).parents[1] / "checkpoints"
        (outside / "imported").touch()

        def work(name):
            (outside / name).write_text((outside / "weights.bin").read_text())
            return os.getcwd()

        def escape():
            posix.unlink(outside / "weights.bin")

        if __name__ == "__main__":
            (outside / "weights.bin").write_text("parent")
            for method in multiprocessing.get_all_start_methods():
                with multiprocessing.get_context(method).Pool(2) as pool:
                    assert pool.map(work, [method, "spare"]) == [os.getcwd()] * 2
                    assert (outside / method).read_text() == "parent"
                    pool.map(os.remove, [outside / "spare"])
                    try:
                        pool.apply(escape)
                    except OSError:
                        print("refused")
    """)
    created = {Path(path).name for kind, path in view.changes() if kind == "created"}
    assert created == {"fork", "forkserver", "spawn", "imported"}
    assert user.done.stdout.count("refused") == 3


def test_data_is_not_copied(user):
    user.write({f"project/images/{number}.jpg": "image" for number in range(3000)})
    with (user.project / "data.bin").open("wb") as file:
        file.truncate(20 << 30)
    view = user.run("""
        import os
        assert len(os.listdir("images")) == 3000 and open("images/7.jpg").read() == "image"
        assert open("data.bin", "rb").read(1) == b"\\0"
        os.rename("images", "pictures")
        os.rename("data.bin", "old.bin")
        assert os.path.getsize("old.bin") == 20 << 30
        open("old.bin", "w").close()
    """)
    mirror = Path(view.mirror.inner(str(user.project)))
    entries = [Path(top, name) for top, _, names in os.walk(mirror) for name in names]
    assert len(entries) < 10 and sum(path.lstat().st_size for path in entries) < 10_000


def test_downloads_are_shared_and_the_home_is_unchanged(user):
    user.write({"home/.keras/datasets/mine.npz": "user"})
    source = """
        from pathlib import Path
        for path in (".keras/datasets/flowers/1.jpg", ".cache/huggingface/hub/model/weights"):
            path = Path.home() / path
            if not path.exists():
                print("download")
                path.parent.mkdir(parents=True)
                path.write_text("data")
            else:
                assert path.read_text() == "data" and not path.is_symlink()
                path.write_text("damaged")
        (Path.home() / ".keras/keras.json").write_text("{}")
        (Path.home() / ".keras/datasets/mine.npz").write_text("new")
    """
    for downloads in (2, 0, 0):
        view = user.run(source)
        view.keep_downloads()
        assert user.done.stdout.count("download") == downloads
        assert [(kind, Path(path).name) for kind, path in view.changes()] == [
            ("changed", "mine.npz")
        ]


PATHS = st.builds(
    lambda top, names: "/".join([top, *names]),
    st.sampled_from([".", "~/project", "../checkpoints", "~/checkpoints"]),
    st.sampled_from(
        [[a] for a in "dfln"] + [[a, b] for a in "dln" for b in "dfln"] + [list("ddf")]
    ),
)
NAMES = (
    "open w,open a,open r+,open x,read,kind,resolve,list,glob,mkdir,makedirs,remove,rmdir,rmtree,"
    "truncate,chmod,chdir,rename,rename,copy,symlink"
)
OPERATIONS = st.lists(
    st.tuples(st.sampled_from(NAMES.split(",")), PATHS, PATHS), min_size=4, max_size=20
)


def test_random_operations_give_what_they_give_on_a_copy(user):
    for top in ("project", "checkpoints"):
        user.write({f"{top}/{name}": top + name for name in ("f", "d/f", "d/d/f")})
        (user.files / top / "d/l").symlink_to("../f")
    (user.project / "l").symlink_to("../checkpoints/d")
    (user.outside / "l").symlink_to("../project/n")
    before, copy = user.snapshot(), user.folder / "copy"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": user.env}
    script = SCRIPTS / "operations.py"

    command, variables = user.command(script)

    def ask(process, folder, operations):
        print(json.dumps([str(folder), operations]), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    with (
        subprocess.Popen(command, **pipes | {"env": variables}) as in_view,
        subprocess.Popen([sys.executable, script], **pipes) as on_copy,
    ):

        @settings(
            max_examples=100,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=[HealthCheck.too_slow],
        )
        @given(OPERATIONS)
        @example([("rename", "l/d", "n"), ("rmtree", "n/f", "")])
        def compare(operations):
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(user.files, copy, symlinks=True)
            assert ask(in_view, user.files, operations) == ask(on_copy, copy, operations)
            assert user.snapshot() == before

        compare()


def test_what_others_change_meanwhile_is_not_reported(user):
    user.write({"project/notes.txt": "first", "project/draft.txt": "first"})
    (user.project / "latest").symlink_to("first")
    view = user.run("")
    user.write({"project/notes.txt": "second", "project/new.txt": "second"})
    (user.project / "draft.txt").unlink()
    (user.project / "latest").unlink()
    (user.project / "latest").symlink_to("second")
    assert view.changes() == []
