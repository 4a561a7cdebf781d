"""A project's files mean what they do to its own tool, and its private names stay private."""

import json
import subprocess
import sys

import pytest

from pinprobe.config import sources
from pinprobe.support.errors import BadInput
from tests.config.sources.test_sources import files_of, uv
from tests.upgrade.conftest import publish

OLD = "tensorflow-cpu==2.15.1"
UV_INDEX = '[[tool.uv.index]]\nname = "ours"\nurl = "{}"\nexplicit = true\n'
POETRY_SOURCE = '[[tool.poetry.source]]\nname = "ours"\nurl = "{}"\npriority = "{}"\n'


@pytest.fixture
def private(small, start_index):
    """An index with a private package, which the public one has a later namesake of."""
    server = start_index()
    publish(server.folder, "secret", "1.0")
    publish(server.folder, "tqdm", "0.1")
    publish(small.server.folder, "secret", "9.0")
    return server


def pyproject(small, dependencies, rest=""):
    head = '[project]\nname = "demo"\nversion = "1"\nrequires-python = ">=3.11"\n'
    listed = f"dependencies = {json.dumps([OLD, *dependencies])}\n"
    return small.project.write("pyproject.toml", head + listed + rest)


def poetry(small, rest):
    head = '[tool.poetry.dependencies]\npython = "^3.11"\ntensorflow-cpu = "2.15.1"\n'
    return small.project.write("pyproject.toml", head + rest)


def sides(small, source=None, build=False):
    """The packages of today and of a candidate. Getting them changes none of the user's files."""
    before = files_of(small.project.folder)
    matrix = small.matrix("2.19.1", source=source)
    locks = small.locks(matrix)
    if build:
        small.environments(matrix).python(locks[1])
    assert files_of(small.project.folder) == before
    return [lock.packages for lock in locks]


def asked(server):
    return {path.split("/")[2] for path, _ in server.requests if path.startswith("/simple/")}


def check_private(small, private, source=None):
    small.server.requests.clear()
    for packages in sides(small, source, build=True):
        assert (packages["secret"], packages["tqdm"]) == ("1.0", "4.1")
    assert "secret" not in asked(small.server) and asked(private) == {"secret"}


@pytest.mark.parametrize(
    "source",
    [
        '{index = "ours"}',
        """[{index = "ours", marker = "os_name == 'posix'"},
            {url = "http://127.0.0.1:1/secret-2-py3-none-any.whl", marker = "os_name == 'nt'"}]""",
    ],
)
def test_an_explicit_index_serves_only_the_packages_that_name_it(small, private, source):
    rest = f"[tool.uv.sources]\nsecret = {source}\n" + UV_INDEX.format(private.url)
    pyproject(small, ["secret", "tqdm"], rest)
    check_private(small, private)


@pytest.mark.parametrize("lock", ["uv.lock", pytest.param("pylock.toml", marks=pytest.mark.slow)])
def test_a_lock_ties_a_package_to_its_index(small, private, lock):
    rest = '[tool.uv.sources]\nsecret = {index = "ours"}\n' + UV_INDEX.format(private.url)
    own = pyproject(small, ["secret", "tqdm"], rest)
    uv(small.project, "lock", f"--python={sys.executable}")
    if lock == "pylock.toml":
        uv(small.project, "export", "--frozen", "-o", lock)
        own.unlink(), own.with_name("uv.lock").unlink()
    check_private(small, private)


@pytest.mark.slow
def test_a_workspace_member_has_the_roots_sources(small, private):
    rest = '[tool.uv.workspace]\nmembers = ["libs/*"]\n[tool.uv.sources]\n'
    rest += 'secret = {index = "ours"}\nb = {workspace = true}\n' + UV_INDEX.format(private.url)
    pyproject(small, [], rest)
    for name, needs in (("a", [OLD, "b", "tqdm"]), ("b", ["secret"])):
        about = f'[project]\nname = "{name}"\nversion = "1"\ndependencies = {json.dumps(needs)}'
        small.project.write(f"libs/{name}/pyproject.toml", about)
    check_private(small, private, small.project.folder / "libs/a/pyproject.toml")


@pytest.mark.parametrize("priority", ["explicit", "supplemental"])
def test_poetrys_lesser_sources_are_not_searched_first(small, private, priority):
    rest = 'tqdm = "*"\nsecret = {version = "*", source = "ours"}\n'
    poetry(small, rest + POETRY_SOURCE.format(private.url, priority))
    check_private(small, private)


@pytest.mark.slow
def test_a_supplemental_source_has_what_the_public_index_lacks(small, private):
    publish(private.folder, "rare", "1.0")
    poetry(small, 'tqdm = "*"\nrare = "*"\n' + POETRY_SOURCE.format(private.url, "supplemental"))
    assert [(p["rare"], p["tqdm"]) for p in sides(small)] == [("1.0", "4.1")] * 2


def test_poetrys_lock_ties_a_package_that_only_another_needs(small, private):
    publish(small.server.folder, "user", "1.0", ["secret"])
    poetry(small, 'tqdm = "*"\nuser = "*"\n' + POETRY_SOURCE.format(private.url, "supplemental"))
    lock = f"""
        [[package]]
        name = "user"
        version = "1.0"
        dependencies = {{secret = "*"}}
        [[package]]
        name = "secret"
        version = "1.0"
        source = {{type = "legacy", url = "{private.url}", reference = "ours"}}
    """
    small.project.write("poetry.lock", lock)
    check_private(small, private)


def test_a_private_package_that_a_candidates_pin_needs_is_not_asked_for(small, private):
    publish(small.server.folder, "tensorflow_cpu", "2.19.1", ["secret"])
    rest = '[tool.uv.sources]\nsecret = {index = "ours"}\n' + UV_INDEX.format(private.url)
    pyproject(small, ["secret", "tqdm"], rest)
    check_private(small, private)


def test_a_wheel_that_is_named_by_its_path_is_not_asked_of_an_index(small, private):
    wheel = publish(small.project.folder / "wheels", "secret", "1.0")
    small.project.write("requirements.txt", f"{OLD}\nwheels/{wheel.name}")
    assert [packages["secret"] for packages in sides(small, build=True)] == ["1.0", "1.0"]
    assert "secret" not in asked(small.server)


def test_overrides_groups_and_find_links(small):
    publish(small.project.folder / "wheels", "mine", "1.0", ["tqdm<4.1"])
    rest = """
        [dependency-groups]
        dev = ["jax"]
        train = [{include-group = "data"}, "mine"]
        data = ["namex"]
        [tool.uv]
        default-groups = ["train"]
        override-dependencies = ["tqdm==4.1"]
        find-links = ["wheels"]
    """
    pyproject(small, [], rest)
    for packages in sides(small):
        assert (packages["mine"], packages["tqdm"], packages["namex"]) == ("1.0", "4.1", "0.1")
        assert "jax" not in packages


def test_no_index_asks_no_index_even_for_the_newest_release(small):
    for name in ("tensorflow_cpu-2.15.1", "tensorflow_cpu-2.17.0"):
        publish(small.project.folder / "wheels", *name.split("-"))
    small.project.write("requirements.txt", f"--no-index --find-links wheels\n{OLD}")
    locks = small.locks(small.matrix())
    assert [lock.packages["tensorflow-cpu"] for lock in locks] == ["2.15.1", "2.17.0"]
    assert not small.server.requests


def test_pre_releases(small):
    publish(small.server.folder, "tqdm", "5.0rc1")
    small.project.write("requirements.txt", f"{OLD}\ntqdm")
    assert sides(small)[0]["tqdm"] == "4.1"
    small.project.write("requirements.txt", f"--pre\n{OLD}\ntqdm")
    assert sides(small)[0]["tqdm"] == "5.0rc1"


def test_no_binary_refuses_a_package_that_has_only_wheels(small):
    small.project.write("requirements.txt", f"--no-binary tqdm\n{OLD}\ntqdm")
    with pytest.raises(BadInput, match=r"doesn't resolve.*tqdm"):
        sides(small)


def test_pylock_markers_that_name_groups(small):
    markers = {
        "tensorflow-cpu 2.15.1": '"default" in dependency_groups',
        "tqdm 4.0": '"default" in dependency_groups or "dev" in dependency_groups',
        "jax 0.9.0": '"default-gpu" in dependency_groups',
        "addons 0.1": '"default" in dependency_groups and sys_platform == "win32"',
        "pandas 2.1.4": '"small" not in extras',
    }
    text = 'lock-version = "1.0"\ncreated-by = "pdm"\ndefault-groups = ["default"]\n'
    for release, marker in markers.items():
        name, version = release.split()
        url = f"{small.server.origin}/files/{name.replace('-', '_')}-{version}-py3-none-any.whl"
        text += f'[[packages]]\nname = "{name}"\nversion = "{version}"\nmarker = \'{marker}\'\n'
        text += f'wheels = [{{url = "{url}", hashes = {{sha256 = "00"}}}}]\n'
    small.project.write("pylock.toml", text)
    today = sides(small)[0]
    assert today.keys() & {"tqdm", "jax", "addons", "pandas"} == {"tqdm", "pandas"}


def test_poetrys_lock_keeps_a_git_subdirectory(small, tmp_path):
    repository = tmp_path / "repository"
    (repository / "libs/inner").mkdir(parents=True)
    (repository / "libs/inner/pyproject.toml").write_text(
        '[project]\nname = "inner"\nversion = "1.0"\ndependencies = ["tqdm"]'
    )
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", "-C", repository]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *command], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    poetry(small, 'inner = {git = "https://example.invalid/a.git", subdirectory = "libs/inner"}')
    lock = f"""
        [[package]]
        name = "inner"
        version = "1.0"
        [package.source]
        type = "git"
        url = "{repository.as_uri()}"
        resolved_reference = "{commit}"
        subdirectory = "libs/inner"
    """
    small.project.write("poetry.lock", lock)
    today = sides(small)[0]
    assert today["inner"].endswith(f"@{commit}#subdirectory=libs/inner") and "tqdm" in today


def test_poetrys_python_with_a_patch_level_admits_its_minor_version(small):
    poetry(small, 'tqdm = {version = "4.0", python = ">=3.11.1"}')
    small.project.write(".python-version", "3.11")
    assert sides(small)[0]["tqdm"] == "4.0"


def test_an_editable_install_in_a_subfolders_file_means_the_project(small):
    pyproject(small, ["tqdm"])
    source = small.project.write("requirements/dev.txt", "-e .\n")
    assert "tqdm" in sides(small, source)[0]


def test_conda_keeps_ranges_and_names_what_it_leaves_out(small):
    publish(small.server.folder, "libsvm", "3.2")
    publish(small.server.folder, "pandas", "1.5.3")
    entries = ["tensorflow=2.15.1", "libsvm", "pandas>=1.5,<2.0a0", "cudnn", "ours::secret"]
    small.project.write("environment.yml", f"dependencies: {json.dumps(entries)}")
    today, _ = small.locks(small.matrix("2.19.1"))
    assert (today.packages["libsvm"], today.packages["pandas"]) == ("3.2", "1.5.3")
    assert "left out: cudnn, secret." in " ".join(today.notes)
    assert "secret" not in asked(small.server)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("requirements.txt", "tqdm\n--no-such=1", "line 2: --no-such isn't supported"),
        ("requirements.txt", "tqdm --global-option=x", "--global-option isn't supported"),
        ("requirements.txt", "-f gone", "gone, for find-links"),
        ("requirements.txt", "secret @ file:///gone/secret", "nothing at /gone/secret"),
        ("environment.yml", "dependencies: ['numpy 1.2|1.3']", "no way to say 'numpy 1.2"),
        ("pyproject.toml", "[tool.poetry.dependencies]\na = '^1 || ^3'", "line 2: 'a .* is not"),
        ("pyproject.toml", "[dependency-groups]\n[tool.uv]\nnovel = 1", "'novel' isn't supported"),
        ("pyproject.toml", "[dependency-groups]\n[tool.uv]\ndefault-groups = ['a']", "'a' not"),
        (
            "pyproject.toml",
            "[dependency-groups]\ndev = ['a']\n[tool.uv.sources]\na = {index = 'b'}",
            "no index is named 'b'",
        ),
    ],
)
def test_what_is_not_understood_is_refused_by_name(project, name, text, words):
    with pytest.raises(BadInput, match=words):
        sources.read(project.write(name, text))
