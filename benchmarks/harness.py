"""A scratch server, and a client of it."""

import http.client
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

Json = dict[str, Any]
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


class Client:
    def __init__(self, address: str, token: str) -> None:
        self.address, self.token = address, token
        self.connection = http.client.HTTPConnection(address)

    def attempt(self, method: str, path: str, body: object = None) -> tuple[int, bytes]:
        data = body if body is None or isinstance(body, bytes | Iterator) else json.dumps(body).encode()
        # A server may refuse a body before all of it is sent.
        with suppress(BrokenPipeError, ConnectionResetError):
            self.connection.request(method, path, data, {"Authorization": f"Bearer {self.token}", **HEADERS})
        reply = self.connection.getresponse()
        return reply.status, reply.read()

    def call(self, method: str, path: str, body: object = None) -> bytes:
        status, answer = self.attempt(method, path, body)
        if status >= 300 or b'"partial_success"' in answer or b'"isError":true' in answer:
            sys.exit(f"{method} {path}: {status} {answer[:300]!r}")
        return answer

    def as_user(self, name: str, settings: Json) -> "Client":
        self.call("PUT", f"/api/v1/users/{name}", settings)
        issued = json.loads(self.call("POST", f"/api/v1/users/{name}/tokens", {"name": "benchmark"}))
        return Client(self.address, issued["token"])

    def megabytes(self) -> float:
        """The server's resident memory."""
        return int(re.findall(rb"\ncatchment_resident_memory_bytes (\d+)", self.call("GET", "/metrics"))[0]) / 1e6


@contextmanager
def server(binary: str, folder: str | None = None, options: Sequence[str] = (), token: str = "") -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as scratch:
        store = ["--data", folder or scratch, *options]
        token = token or subprocess.check_output([binary, "admin", "token", *store], text=True).strip()
        command = [binary, "serve", *store, "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            try:
                yield Client(process.stdout.readline().split("//")[1].strip(), token)
            finally:
                process.kill()
