"""Real uv against a small index on loopback, with tiny wheels in place of TensorFlow's."""

import pytest

from pinprobe.environments import uv
from tests.checks.links.wheels import make_wheel
from tests.environments.index.fixtures import cache, no_settings, start_index  # noqa: F401

PASSWORD = "open-sesame-123"


def publish(index, name, version, requires=(), tag="py3-none-any"):
    files = {f"{name}/__init__.py": f"VERSION = {version!r}\n"}
    make_wheel(index.folder, f"{name}-{version}-{tag}", files, requires)


def address(index, user="me"):
    return index.url.replace("//", f"//{user}:{PASSWORD}@")


@pytest.fixture
def index(start_index, tmp_path, monkeypatch):  # noqa: F811
    server = start_index()
    server.login, server.ranges = f"me:{PASSWORD}", False
    publish(server, "numpy", "1.0")
    publish(server, "numpy", "2.0")
    publish(server, "framework", "1.0", ["numpy<2"])
    monkeypatch.setenv("UV_DEFAULT_INDEX", address(server))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    monkeypatch.setenv("UV_HTTP_TIMEOUT", "1")
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setattr(uv, "BACK_OFF", (0.01, 0.02, 0.04))
    return server
