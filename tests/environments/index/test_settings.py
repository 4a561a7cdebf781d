import os
import subprocess

import pytest
from uv import find_uv_bin

from pinprobe.environments.index.listing import releases
from pinprobe.environments.index.settings import index_settings, uv_index_variables
from pinprobe.environments.variables import uv_variables
from pinprobe.support.errors import BadInput
from pinprobe.support.privacy import redact
from tests.checks.links.wheels import make_wheel

pytestmark = pytest.mark.usefixtures("no_settings")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def resolve(requirement, folder):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    command = [find_uv_bin(), "--no-config", "--no-cache", "pip", "compile", "--no-header", "-"]
    environment = kept | uv_index_variables()
    return subprocess.run(
        command, input=requirement, env=environment, cwd=folder, capture_output=True, text=True
    )


def test_a_projects_settings_are_not_the_users(tmp_path, monkeypatch):
    write(tmp_path / "project/uv.toml", 'index-url = "https://project.invalid/simple"')
    monkeypatch.chdir(tmp_path / "project")
    assert uv_index_variables() == {}


def test_variables_come_before_the_users_file_and_that_before_the_systems(tmp_path, monkeypatch):
    write(tmp_path / "system/uv/uv.toml", 'index-url = "https://system.invalid"')
    write(
        tmp_path / "user/uv/uv.toml",
        """index = [
            {name = "a", url = "https://a.invalid"},
            {name = "b", url = "https://b.invalid", default = true},
            {name = "c", url = "https://c.invalid", explicit = true},
        ]""",
    )
    monkeypatch.setenv("UV_EXTRA_INDEX_URL", "https://first.invalid")
    monkeypatch.setenv("UV_INDEX_A_PASSWORD", "secret")
    monkeypatch.setenv("PIP_INDEX_URL", "https://pip.invalid")
    monkeypatch.setenv("UV_OVERRIDE", "overrides.txt")
    settings = index_settings()
    assert [index.variable() for index in (*settings.extra, settings.default)] == [
        "https://first.invalid",
        "a=https://a.invalid",
        "b=https://b.invalid",
    ]
    assert settings.extra[1].credentials() == ("", "secret")
    assert {name: value for name, value in uv_variables().items() if name.startswith("UV_")} == {
        "UV_INDEX": "https://first.invalid",
        "UV_INDEX_A_PASSWORD": "secret",
    }


def test_pips_indexes_are_pooled_as_pip_pools_them(tmp_path, monkeypatch, start_index):
    main, extra = start_index(), start_index()
    make_wheel(main.folder, "thing-2.0-py3-none-any")
    make_wheel(extra.folder, "thing-1.0-py3-none-any")
    settings = f"[global]\nindex-url = {main.url}\nextra_index_url = file:///no/such {extra.url}"
    monkeypatch.setenv("PIP_CONFIG_FILE", write(tmp_path / "pip.conf", settings))
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "no-such"))
    assert "no/such" not in str(uv_index_variables())
    assert resolve("thing", tmp_path).stdout.split()[0] == "thing==2.0"
    assert list(map(str, releases("thing"))) == ["1.0", "2.0"]


def test_no_index_leaves_only_the_folders(tmp_path, monkeypatch, start_index):
    index = start_index()
    make_wheel(index.folder, "thing-2.0-py3-none-any")
    make_wheel(tmp_path / "dist", "thing-1.0-py3-none-any")
    monkeypatch.setenv("PIP_INDEX_URL", index.url)
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "dist"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert list(map(str, releases("thing"))) == ["1.0"]
    assert resolve("thing", tmp_path).stdout.split()[0] == "thing==1.0"
    assert not index.requests


@pytest.mark.parametrize("text", ["index-url = ", "index = 3", "[[index]]\nname = 'a'"])
def test_a_broken_file_is_named(tmp_path, text):
    path = write(tmp_path / "user/uv/uv.toml", text)
    with pytest.raises(BadInput, match=path):
        uv_index_variables()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at https://me:p@ss@host.invalid/simple/", "at https://host.invalid/simple/"),
        ("(https://t0ken@host.invalid/a.whl?sig=1) x", "(https://host.invalid/a.whl) x"),
        ("thing @ file:///a@b/c.whl, me@host?", "thing @ file:///a@b/c.whl, me@host?"),
    ],
)
def test_redact(text, expected):
    assert redact(text) == expected
