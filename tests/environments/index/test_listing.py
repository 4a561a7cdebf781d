import pytest

from pinprobe.environments.index.archive import archive_at
from pinprobe.environments.index.listing import find_wheel, releases
from pinprobe.support.errors import Incomplete
from tests.checks.links.wheels import make_wheel


def listed(*args, **options):
    return list(map(str, releases(*args, **options)))


def test_releases_are_filtered_by_platform_python_and_yanking(index, tmp_path):
    make_wheel(index.folder, "a_b-1.10-cp311-cp311-macosx_12_0_arm64")
    make_wheel(index.folder, "a_b-1.9-cp39-cp39-manylinux_2_17_x86_64")
    index.yanked.add(make_wheel(index.folder, "a_b-3.0-py3-none-any").name)
    (index.folder / "a_b-0.1.tar.gz").touch()
    make_wheel(tmp_path / "dist", "a_b-2.0rc1-py3-none-any")
    assert listed("A.b", [tmp_path / "dist"]) == ["0.1", "1.9", "1.10", "2.0rc1"]
    assert listed("a-b", platform="macos-arm64") == ["0.1", "1.10"]
    assert listed("a-b", python="3.9") == ["0.1", "1.9"]
    assert listed("absent") == []


def test_uv_stops_at_the_first_index_that_has_the_project(index, start_index, monkeypatch):
    private = start_index()
    private.html = True
    make_wheel(private.folder, "thing-1.0-py3-none-any")
    make_wheel(index.folder, "thing-9.0-py3-none-any")
    monkeypatch.setenv("UV_INDEX", private.url)
    assert listed("thing") == ["1.0"]


def test_an_index_in_a_folder(tmp_path, no_settings, monkeypatch):
    wheel = make_wheel(tmp_path / "files", "thing-1.0-py3-none-any")
    (tmp_path / "simple/thing").mkdir(parents=True)
    link = f'<a href="../../files/{wheel.name}">{wheel.name}</a>'
    (tmp_path / "simple/thing/index.html").write_text(link)
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "simple").as_uri())
    assert find_wheel("thing", "1", "macos-arm64", "3.11").path == wheel


def test_a_release_newer_than_the_stored_listing_is_found(index):
    make_wheel(index.folder, "thing-1.0-py3-none-any")
    assert find_wheel("thing", "2.0", "macos-arm64", "3.11") is None
    make_wheel(index.folder, "thing-2.0-py3-none-any")
    assert find_wheel("thing", "2.0", "macos-arm64", "3.11")


def test_a_refused_password_stays_out_of_the_message(index, monkeypatch):
    index.login = "me:right"
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url.replace("//", "//me:hunter2@"))
    with pytest.raises(Incomplete, match="HTTP 401") as caught:
        releases("thing")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("tag", "pythons"),
    [
        ("cp310-cp310", ["3.10"]),
        ("cp310-abi3", ["3.10", "3.13"]),
        ("py2.py3-none", ["3.9", "3.10", "3.13"]),
        ("cp313-cp313t", []),
        ("pp310-pypy310_pp73", []),
    ],
)
def test_the_pythons_of_a_wheel(tag, pythons):
    wheel = archive_at(f"thing-1.0-{tag}-any.whl")
    assert list(filter(wheel.supports, ["3.9", "3.10", "3.13"])) == pythons
