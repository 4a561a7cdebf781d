"""A package index on the loopback interface, which serves the wheels in one folder."""

import base64
import hashlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class IndexServer(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/simple"
        self.files_at = ""
        self.ranges = True
        self.html = False
        self.login = None
        self.yanked = set()
        self.hang_up_after = None
        self.fault, self.faults_left = None, 0
        """The next so many requests: `refuses`, `stalls`, or `cuts`, which spares the pages."""
        self.requests = []
        self.bytes_sent = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.headers.get("Authorization", "").removeprefix("Basic ")
        login = base64.b64decode(sent).decode() or None
        self.server.requests.append((self.path, login))
        if self.server.login and login != self.server.login:
            self.answer(401, b"")
        elif self.server.faults_left and (self.server.fault != "cuts" or self.is_download()):
            self.server.faults_left -= 1
            self.fail()
        elif self.path.startswith("/simple/"):
            self.page(self.path.split("/")[2].replace("-", "_"))
        else:
            self.file((self.server.folder / self.path.split("/")[2].split("?")[0]).read_bytes())

    do_HEAD = do_GET

    def is_download(self):
        return self.command == "GET" and ".whl" in self.path

    def fail(self):
        if self.server.fault == "stalls":
            time.sleep(1.5)
        elif self.server.fault == "cuts":
            self.answer(200, b"PK" * 500, limit=2)
        else:
            self.answer(503, b"")

    def page(self, project):
        files = [
            {
                "filename": path.name,
                "url": f"{self.server.files_at}/files/{path.name}?token=t0ken",
                "hashes": {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()},
                "yanked": path.name in self.server.yanked,
            }
            for path in sorted(self.server.folder.glob(f"{project}-*"))
        ]
        if not files:
            self.answer(404, b"")
        elif self.server.html:
            links = (
                f'<a href="{f["url"]}#sha256={f["hashes"]["sha256"]}">{f["filename"]}</a>'
                for f in files
            )
            self.answer(200, "".join(links).encode(), {"Content-Type": "text/html"})
        else:
            page = json.dumps({"meta": {"api-version": "1.0"}, "name": project, "files": files})
            self.answer(200, page.encode(), {"Content-Type": "application/vnd.pypi.simple.v1+json"})

    def file(self, data):
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not (asked and self.server.ranges):
            return self.answer(200, data, limit=self.server.hang_up_after)
        start, end = int(asked[1]), min(int(asked[2]), len(data) - 1)
        headers = {"Content-Range": f"bytes {start}-{end}/{len(data)}"}
        return self.answer(206, data[start : end + 1], headers, self.server.hang_up_after)

    def answer(self, status, body, headers=None, limit=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.server.bytes_sent += len(body)
            self.wfile.write(body[:limit])

    def log_message(self, *_):
        pass
