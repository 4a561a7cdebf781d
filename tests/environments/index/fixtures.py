"""Fixtures that keep a test away from this machine's cache and index settings."""

import os

import pytest

from tests.environments.index.server import IndexServer


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PINPROBE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def no_settings(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("UV_", "PIP_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "system"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    # The first system file wins, so this one hides the machine's.
    (tmp_path / "system/uv").mkdir(parents=True)
    (tmp_path / "system/uv/uv.toml").touch()


@pytest.fixture
def start_index(tmp_path, no_settings):
    servers = []

    def start():
        folder = tmp_path / f"index{len(servers)}"
        folder.mkdir()
        servers.append(IndexServer(folder))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def index(start_index, monkeypatch):
    server = start_index()
    monkeypatch.setenv("UV_DEFAULT_INDEX", server.url)
    return server
