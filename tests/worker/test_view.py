"""Scripts that run in a view can't change the user's files, and still work."""

import contextlib
import hashlib
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from pinprobe.worker.view import View
from tests.conftest import Project

SCRIPTS = Path(__file__).with_name("view_scripts")
CACHE_VARIABLES = ("KERAS_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "TORCH_HOME")


class User:
    """A project, a checkpoint folder outside it, a folder that it links to, and a home."""

    def __init__(self, folder, temporary):
        self.folder = folder
        self.files = folder / "user"
        self.project = self.files / "project"
        self.outside = self.files / "checkpoints"
        self.home = self.files / "home"
        self.scratches = (folder / f"scratch ({number})" for number in itertools.count())
        for path in (self.project, self.outside, self.home):
            path.mkdir(parents=True)
        self.env = {name: os.environ[name] for name in os.environ if name not in CACHE_VARIABLES}
        self.env |= {"HOME": str(self.home), "TMPDIR": temporary}

    def write(self, files):
        for name, text in files.items():
            (self.files / name).parent.mkdir(parents=True, exist_ok=True)
            (self.files / name).write_text(textwrap.dedent(text))

    def fill(self):
        for top in ("project", "checkpoints", "data"):
            names = ["weights.bin", "mode.txt", "touched.txt", "gone.txt", "kept/a.txt"]
            names += ["old/1.ckpt", "old/deep/2.ckpt", "moved/a.txt", "moved/b.txt"]
            self.write({f"{top}/{name}": "user" for name in names})
            self.write({f"{top}/log.txt": "log", f"{top}/big.bin": "b" * 2_000_000})
            with contextlib.closing(sqlite3.connect(self.files / top / "runs.db")) as database:
                database.executescript("create table runs (n); insert into runs values (1)")
        (self.project / "linked").symlink_to(self.files / "data")

    def snapshot(self):
        """Names, modes, times and contents. Of a huge file, only the start is read."""
        found = {}
        for path in [self.files, *self.files.rglob("*")]:
            status = path.lstat()
            found[path] = [status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            if path.is_file():
                with path.open("rb") as file:
                    found[path].append(hashlib.sha256(file.read(1 << 22)).hexdigest())
        return found

    def command(self, script, python=sys.executable):
        self.scratch = next(self.scratches)
        return [python, SCRIPTS / "run.py", self.folder, script, self.scratch]

    def run(self, source, *options, python=sys.executable, code=0):
        """Run a script, check that the user's files are unchanged, and return its view."""
        self.write({"project/train.py": source})
        before = self.snapshot()
        command = [*self.command(self.project / "train.py", python), *options]
        self.done = subprocess.run(
            command, cwd=self.project, env=self.env, capture_output=True, text=True, timeout=300
        )
        assert self.snapshot() == before
        assert self.done.returncode == code, self.done.stderr[-6000:]
        return View(self.scratch)


@pytest.fixture
def user(tmp_path):
    # A socket's path is limited to about 100 bytes, so TMPDIR can't be under tmp_path.
    with tempfile.TemporaryDirectory() as temporary:
        yield User(tmp_path.resolve() / "a user's disk", temporary)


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
    reads = set(view.reads())
    inputs = {user.project / "helper.py", user.project / "config.txt", user.outside / "input.txt"}
    assert inputs <= reads and all(path.is_relative_to(user.files) for path in reads)
    assert user.outside / "weights.bin" not in reads
    assert user.outside / "kept" in view.listings()
    assert view.real(f"No file '{view.mirror.root}/a/b'") == "No file '/a/b'"


@pytest.mark.parametrize(
    ("release", "options"),
    [("2.15.1", ["--tensorflow-first"]), pytest.param("2.21.0", [], marks=pytest.mark.slow)],
)
def test_a_script_overwrites_deletes_and_saves_through_tensorflow(
    user, saved, tmp_path_factory, release, options
):
    python = tensorflow_python(tmp_path_factory, release)
    source = (SCRIPTS / "tensorflow_files.py").read_text()
    user.fill()
    if options:  # Keras would create it before the view is entered.
        user.write({"home/.keras/keras.json": "{}"})
    for folder in (user.project, user.outside):
        shutil.copytree(saved, folder, dirs_exist_ok=True)
    # With this many files at its top, the project isn't copied early, so only redirection helps.
    user.write({f"project/{number}.txt": "" for number in range(600)})
    view = user.run(source, *options, python=python)

    changes = {(kind, path.rpartition("/user/")[2]) for kind, path in view.changes()}
    for top in ("", "checkpoints/"):
        assert {
            ("changed", top + "model.weights.h5"),
            ("created", top + "images/"),
            ("removed", top + "managed/ckpt-1.index"),
        } <= changes
    assert not any(path.startswith("home") for _, path in changes)
    inputs = {"data.tfrecord", "kept/a.txt", "managed/ckpt-1.index", "data.h5"}
    assert {user.outside / name for name in inputs} <= set(view.reads())
    [refusal] = view.refusals()
    assert "unregistered://bucket/file" in refusal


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
                    except BaseException as error:
                        assert not isinstance(error, Exception)
    """)
    created = {Path(path).name for kind, path in view.changes() if kind == "created"}
    assert created == {"fork", "forkserver", "spawn", "imported"}
    assert len(view.refusals()) == 1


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


@pytest.mark.parametrize(
    "write",
    [
        "_io.open(path, 'w')",
        "_io.open('../checkpoints/weights.bin', 'a')",
        "posix.unlink(path)",
        "posix.rename(tempfile.mkstemp()[1], path)",
        "posix.mkdir('new', dir_fd=os.open(path.parent, os.O_RDONLY))",
        "os.fchmod(os.open(path, os.O_RDONLY), 0)",
        "sqlite3.Connection(path)",
    ],
)
def test_a_write_that_cannot_be_redirected_stops_the_script(user, write):
    user.write({"checkpoints/weights.bin": "user"})
    source = f"""
        import _io, os, pathlib, posix, sqlite3, tempfile
        path = pathlib.Path(__file__).parents[1] / "checkpoints/weights.bin"
        try:
            {write}
        except Exception:
            pass
    """
    [refusal] = user.run(source, code=1).refusals()
    assert f"WriteRefused: {refusal}" in user.done.stderr and "checkpoints/" in refusal


def test_a_project_in_a_writable_folder_is_rejected(user):
    with pytest.raises(ValueError, match="can't be protected"):
        View.create(user.folder / "scratch", user.project, [user.files], None)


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

    def ask(process, folder, operations):
        print(json.dumps([str(folder), operations]), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    with (
        subprocess.Popen(user.command(script), **pipes) as in_view,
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
