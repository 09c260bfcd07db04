#!/usr/bin/env python3
"""Times the intake of spans, and watches the server's memory: benchmarks/traces.py "$(scripts/build)" [SECONDS]

Two clients send protobuf exports of 512 spans as fast as the server takes them. Forty services call each other, run SQL and
publish. Every span has ids of its own, URLs hold ids, statements hold literals, and a fifth of the calls are never answered.
"""

import http.client
import itertools
import json
import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import Client, server

SERVICES, SPANS_AN_EXPORT, ROUNDS = 40, 512, 100
# Where each round's own bytes go in a trace id.
BLANK = b"\xfe" * 8
SERVER, CLIENT, PRODUCER = 2, 3, 4


def field(number: int, value: bytes) -> bytes:
    length, size = b"", len(value)
    while size > 127:
        length, size = length + bytes([size & 127 | 128]), size >> 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + value


def attributes(number: int, pairs: dict[str, str]) -> bytes:
    return b"".join(field(number, field(1, k.encode()) + field(2, field(1, v.encode()))) for k, v in pairs.items())


def span(kind: int, trace: bytes, own: bytes, parent: bytes, pairs: dict[str, str]) -> bytes:
    usual = {"thread.name": "worker-7", "user_agent.original": "client/1.0", "network.protocol.version": "1.1"}
    ids = field(1, BLANK + trace) + field(2, own) + field(4, parent) + field(5, b"operation")
    times = b"\x39" + bytes(8) + b"\x41" + bytes(8)
    return field(2, ids + bytes([6 << 3, kind]) + times + attributes(9, usual | pairs))


def exports(rng: random.Random) -> list[bytes]:
    """A caller's export, and then its callee's."""
    caller = rng.randrange(SERVICES)
    callee = (caller + rng.randint(1, 4)) % SERVICES
    spans: dict[int, list[bytes]] = {caller: [], callee: []}
    for _ in range(SPANS_AN_EXPORT // 2):
        trace, call, route = rng.randbytes(8), rng.randbytes(8), f"/things{rng.randrange(8)}/"
        url = f"http://service{callee}.internal{route}{rng.randrange(10**9)}"
        sql = (
            f"SELECT a, b FROM t{callee}_{rng.randrange(10)} WHERE id = {rng.randrange(10**9)} AND c = '{trace.hex()}'"
        )
        topic = {"messaging.system": "kafka", "server.address": "broker", "messaging.destination.name": f"t{caller}"}
        database = {"db.system.name": "postgresql", "server.address": "db", "db.namespace": "dw", "db.query.text": sql}
        answer = {"http.request.method": "GET", "http.route": route + "{id}"}
        spans[caller] += [
            span(CLIENT, trace, call, b"", {"http.request.method": "GET", "url.full": url}),
            span(PRODUCER, trace, rng.randbytes(8), b"", topic),
        ]
        spans[callee] += [
            span(SERVER, trace, rng.randbytes(8), call if rng.random() < 0.8 else b"", answer),
            span(CLIENT, trace, rng.randbytes(8), b"", database),
        ]
    resource = {number: field(1, attributes(1, {"service.name": f"service{number}"})) for number in spans}
    return [field(1, resource[number] + field(2, b"".join(own))) for number, own in spans.items()]


def send(client: Client, rounds: list[list[bytes]], until: float) -> int:
    connection, sent = http.client.HTTPConnection(client.address), 0
    headers = {"Authorization": f"Bearer {client.token}", "Content-Type": "application/x-protobuf"}
    for pair in itertools.takewhile(lambda _: time.perf_counter() < until, itertools.cycle(rounds)):
        fresh = os.urandom(len(BLANK))
        for body in pair:
            connection.request("POST", "/v1/traces", body.replace(BLANK, fresh), headers)
            reply = connection.getresponse()
            assert (reply.status, reply.read()) == (200, b"")
            sent += SPANS_AN_EXPORT
    return sent


def main(binary: str, seconds: int) -> None:
    rng = random.Random()
    rounds = [exports(rng) for _ in range(ROUNDS)]
    with server(binary) as client, ThreadPoolExecutor(2) as pool:
        until, memory = time.perf_counter() + seconds, []
        senders = [pool.submit(send, client, rounds, until) for _ in range(2)]
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(f"{client.megabytes():.0f}")
        print(f"{sum(sender.result() for sender in senders) / seconds:,.0f} spans a second")
        print(f"Resident memory every {seconds / 6:.0f} s: {', '.join(memory)} MB")
        print(json.loads(client.call("GET", "/api/v1/search?q=kind:endpoint"))["total"], "endpoints")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 60)
