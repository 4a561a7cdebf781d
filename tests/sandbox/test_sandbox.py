"""Scripts in a real sandbox, under each mechanism that this machine has, and under none."""

import socket
import ssl
import subprocess

import pytest
import trustme

from pinprobe.sandbox import enforcement
from pinprobe.sandbox.enforcement import Enforcement
from tests.sandbox.server import serving

HERE = enforcement.available()
MECHANISMS = {
    "all": HERE,
    "landlock": Enforcement(landlock=HERE.landlock),
    "namespaces": Enforcement(namespaces=HERE.namespaces),
}


@pytest.fixture(params=MECHANISMS)
def enforced(request, monkeypatch):
    mechanism = MECHANISMS[request.param]
    if not mechanism.network:
        pytest.skip(f"this machine has no {request.param}")
    monkeypatch.setattr(enforcement, "available", lambda: mechanism)
    return mechanism


@pytest.fixture
def unenforced(monkeypatch):
    monkeypatch.setattr(enforcement, "available", Enforcement)


@pytest.fixture(params=["enforced", "unenforced"])
def anywhere(request, monkeypatch):
    if request.param == "unenforced":
        monkeypatch.setattr(enforcement, "available", Enforcement)


def git(folder, *words):
    who = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    return subprocess.check_output(["git", *who, *words], cwd=folder, text=True)


def test_a_subprocess_works_in_the_scratch_folder_by_relative_paths(user, enforced):
    user.write({f"project/data/cats/{number}.jpg": "cat" for number in range(3000)})
    user.write({"project/notes.txt": "notes", "project/.gitignore": "data\ntrain.py\n"})
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"]):
        git(user.project, *command)
    view = user.run(
        """
        import os, subprocess
        assert not os.system("rm data/cats/1*.jpg && echo more >> notes.txt")
        assert len(os.listdir("data/cats")) == 3000 - 1111
        git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run([*git, "commit", "-qam", "second"], check=True)
        subprocess.run([*git, "tag", "v1"], check=True)
        print(subprocess.check_output([*git, "describe", "--tags"], text=True))
    """,
        times=enforced.namespaces,
    )
    assert user.done.stdout.strip() == "v1" and user.refusals() == []
    assert sum(kind == "removed" for kind, _ in view.changes()) == 1111
    assert git(user.project, "tag") == "" and "second" not in git(user.project, "log")


def test_a_large_file_is_copied_only_once_native_code_has_tried_to_write_it(user, enforced):
    user.write({"project/data/big.bin": "b" * 2_000_000, "project/data/read.bin": "r" * 2_000_000})
    source = """
        import os
        os.system("wc -c data/read.bin; echo x > data/big.bin")
    """
    user.run(source)
    assert user.refusals() == [("write", str(user.project / "data/big.bin"), 3)]
    assert user.sandbox.is_outdated
    view = user.run(source)
    assert (user.refusals(), view.changes()) == ([], [("changed", "data/big.bin")])
    assert not user.sandbox.is_outdated


@pytest.mark.parametrize(
    "command",
    ["echo x > {}", "echo x >> {}", "rm {}", "mv {0} {0}.old", "truncate -s 0 {}", "mkdir {}.d"],
)
def test_a_subprocess_cannot_write_by_an_absolute_path(user, enforced, command):
    user.write({"checkpoints/my weights.bin": "user"})
    path = user.outside / "my weights.bin"
    user.run(f"import os, shlex\nassert os.system({command!r}.format(shlex.quote({str(path)!r})))")
    [(kind, target, line)] = user.refusals()
    assert (kind, line) == ("write", 2) and target.startswith(str(path))


@pytest.mark.skipif(not HERE.namespaces, reason="Landlock alone doesn't cover these")
def test_a_subprocess_cannot_change_a_mode_or_a_time(user):
    user.write({"checkpoints/weights.bin": "user"})
    user.run("import os; os.system('cd ../checkpoints; chmod 0 weights.bin; touch weights.bin')")


def test_what_is_allowed_is_really_written(user, enforced):
    user.write({"project/out/old.txt": "old", "project/kept.txt": "user"})
    source = f"""
        import os
        open("out/python.txt", "w").write("python")
        open("kept.txt", "w").write("scratch")
        assert not os.system("echo shell > out/old.txt")
        os.chdir({str(user.outside)!r})
        assert not os.system("echo shell > new.txt")
    """
    user.run(source, writable=[user.project / "out", user.outside])
    files = ["out/python.txt", "out/old.txt", "../checkpoints/new.txt", "kept.txt"]
    texts = [(user.project / name).read_text().strip() for name in files]
    assert texts == ["python", "shell", "shell", "user"]


def test_a_python_child_shares_the_view_and_its_downloads(user, anywhere, server):
    user.write({"checkpoints/weights.bin": "user"})
    child = f"""
        import urllib.request
        open({str(user.outside / "weights.bin")!r}, "wb").write(urllib.request.urlopen("{server.url}/a").read())
    """  # noqa: E501
    user.write({"project/child.py": child})
    user.run("""
        import subprocess, sys
        subprocess.run([sys.executable, "child.py"], check=True)
        assert open("../checkpoints/weights.bin").read() == "/a 1"
    """)


CLIENTS = """
    import asyncio, urllib.request, aiohttp, httpx, requests

    async def with_aiohttp(method, url):
        async with aiohttp.ClientSession() as session, session.request(method, url) as answer:
            return await answer.text()

    async def with_httpx(method, url):
        async with httpx.AsyncClient(follow_redirects=True) as client:
            return (await client.request(method, url)).text

    clients = [
        lambda m, url: urllib.request.urlopen(urllib.request.Request(url, method=m)).read().decode(),
        lambda m, url: requests.request(m, url).text,
        lambda m, url: httpx.request(m, url, follow_redirects=True).text,
        lambda m, url: asyncio.run(with_httpx(m, url)),
        lambda m, url: asyncio.run(with_aiohttp(m, url)),
    ]
"""  # noqa: E501


def test_downloads_are_fetched_once_for_all_sides_and_nothing_is_sent(
    user, anywhere, tmp_path, monkeypatch
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    user.write({"project/clients.py": CLIENTS})
    # Without a sandbox, these libraries' compiled parts are refused unless files aren't guarded.
    options = {} if enforcement.available().files else {"writable": ["/"]}
    with serving(tls) as web:
        source = f"""
            import requests
            from clients import clients
            for number, ask in enumerate(clients, 1):
                assert ask("GET", "{web.url}/moved") == f"/data {{number}}"
                assert ask("GET", "{web.url}/chunked") == f"/chunked {{number}}"
                assert ask("HEAD", "{web.url}/size") == ""
                for method in ("POST", "PUT", "DELETE"):
                    try:
                        ask(method, "{web.url}/upload")
                    except Exception:
                        print("refused")
            assert requests.get("{web.url}/missing").status_code == 404
        """
        for _ in range(2):
            user.run(source, **options)
            assert user.done.stdout.count("refused") == 15
            assert {found[:2] for found in user.refusals()} == {("send", web.host)}
        once = ["GET /moved", "GET /data", "GET /chunked", "HEAD /size"]
        assert web.log == [*once * 5, "GET /missing"]


def test_a_certificate_that_is_not_trusted_fails_the_download(user):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with serving(tls) as web:
        user.run(f"import urllib.request\nurllib.request.urlopen('{web.url}/data')", code=1)
        assert (user.refusals(), web.log) == ([("fetch", web.host, 2)], [])


def test_native_code_and_subprocesses_cannot_connect(user, enforced, server):
    source = f"""
        import _socket, subprocess, sys
        post = "import urllib.request as r; r.urlopen('{server.url}/upload', b'x')"
        assert subprocess.run([sys.executable, "-I", "-c", post]).returncode
        assert _socket.socket().connect_ex(("127.0.0.1", {server.server_port}))
    """
    user.run(source)
    assert (server.log, user.refusals()) == ([], [("send", server.host, 4)])
    user.run(source.replace("assert", "assert not"), network=True)
    assert server.log == ["POST /upload"]


def test_python_cannot_send_a_datagram_or_use_a_socket_file(user, anywhere, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    with socket.socket(type=socket.SOCK_DGRAM) as udp, socket.socket(socket.AF_UNIX) as local:
        udp.bind(("127.0.0.1", 0))
        local.bind(path)
        local.listen()
        user.run(f"""
            import contextlib, socket
            with contextlib.suppress(OSError):
                socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", {udp.getsockname()})
            with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as sender:
                sender.connect({udp.getsockname()})
                sender.send(b"x")
            with contextlib.suppress(OSError):
                socket.socket(socket.AF_UNIX).connect({path!r})
        """)
        for listener, receive in ((udp, lambda: udp.recv(1)), (local, local.accept)):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()


@pytest.mark.skipif(not HERE.namespaces, reason="only a namespace has a loopback of its own")
def test_a_workload_can_talk_to_its_own_server(user):
    user.run("""
        import http.server, threading, urllib.error, urllib.request
        web = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
        threading.Thread(target=web.serve_forever, daemon=True).start()
        try:
            urllib.request.urlopen(f"http://localhost:{web.server_port}", b"")
        except urllib.error.HTTPError as error:
            print(error.code)
    """)
    assert (user.done.stdout, user.refusals()) == ("501\n", [])


def test_pools_managers_and_shared_memory_work(user, enforced):
    user.run("""
        import multiprocessing
        from multiprocessing import shared_memory

        if __name__ == "__main__":
            shared_memory.SharedMemory(create=True, size=10).unlink()
            for method in multiprocessing.get_all_start_methods():
                context = multiprocessing.get_context(method)
                with context.Pool(1) as pool, context.Manager() as manager:
                    assert pool.map(len, [manager.list([1, 2])]) == [2]
    """)
    assert user.refusals() == []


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
def test_without_a_sandbox_python_refuses_a_write_that_it_cannot_redirect(user, unenforced, write):
    user.write({"checkpoints/weights.bin": "user"})
    source = f"""
        import _io, os, pathlib, posix, sqlite3, tempfile
        path = pathlib.Path(__file__).parents[1] / "checkpoints/weights.bin"
        {write}
    """
    user.run(source, code=1)
    [(kind, target, line)] = user.refusals()
    assert (kind, line) == ("write", 4) and "checkpoints/" in target


@pytest.mark.parametrize(
    ("escape", "what"),
    [
        ("os.system('rm ../checkpoints/*')", "the program rm"),
        ("os.popen('git tag v1').read()", "the program git"),
        ("subprocess.run([sys.executable, '-I', '-c', '0'])", "the program python"),
        ("os.execv('/bin/rm', ['rm', '../checkpoints/weights.bin'])", "the program rm"),
        ("os.posix_spawn('/bin/rm', ['rm', '../checkpoints/weights.bin'], {})", "the program rm"),
        ("import psutil", "the compiled library psutil"),
    ],
)
def test_without_a_sandbox_python_refuses_what_it_cannot_contain(user, unenforced, escape, what):
    user.write({"checkpoints/weights.bin": "user"})
    user.run(f"import numpy, os, sqlite3, subprocess, sys\n{escape}", code=1)
    [(kind, target, line)] = user.refusals()
    assert (kind, line) == ("uncontained", 2) and target.startswith(what)


def test_without_a_sandbox_the_two_options_lift_the_refusal(user, unenforced):
    user.run("import os; os.system('echo x > new.txt')", network=True, writable=["/"])
    assert (user.project / "new.txt").read_text() == "x\n"
