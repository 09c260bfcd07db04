"""Every kind of read, through each interface that offers it, about a random dataset each time."""

import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from urllib.parse import urlencode

from harness import Client

SAMPLES = 200
# A slow question is asked less often.
LONGEST_SECONDS = 2.0

Question = Callable[[str], object]


def questions(binary: str, client: Client) -> dict[str, Question]:
    def get(path: str, parameter: str = "reference", shape: Callable[[str], str] = str, **more: str) -> Question:
        return lambda dataset: client.call("GET", f"{path}?{urlencode({parameter: shape(dataset), **more})}")

    def tool(name: str, parameter: str = "reference", shape: Callable[[str], str] = str) -> Question:
        def ask(dataset: str) -> bytes:
            call = {"name": name, "arguments": {parameter: shape(dataset)}}
            return client.call("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})

        return ask

    def odd_lineage(dataset: str) -> bytes:
        entity = json.loads(client.call("GET", f"/api/dataentities?{urlencode({'oddrn': f'//catchment/{dataset}'})}"))
        return client.call("GET", f"/api/dataentities/{entity['id']}/lineage/upstream?lineage_depth=3")

    def command_line(dataset: str) -> bytes:
        environment = os.environ | {"CATCHMENT_URL": f"http://{client.address}", "CATCHMENT_TOKEN": client.token}
        return subprocess.check_output([binary, "lineage", dataset], env=environment)

    def name(dataset: str) -> str:
        return dataset.rsplit(".", 1)[1][:-1]

    def column(dataset: str) -> str:
        return dataset.replace("mcp:dataset:", "mcp:column:")[:-1] + ",amount)"

    return {
        "home page": lambda _: client.call("GET", "/"),
        "dataset page": get("/node", "ref"),
        "canvas page": get("/node", "ref", tab="lineage"),
        "search page": get("/search", "q", name),
        "search": get("/api/v1/search", "q", name),
        "triplet": lambda _: client.call("GET", "/api/dataentities/my/upstream?page=1&size=10"),
        "history": get("/api/v1/history"),
        "column trace": get("/api/v1/walk", shape=column, direction="upstream", depth="99"),
        "fetch": get("/api/v1/fetch"),
        "walk": get("/api/v1/walk"),
        "impact": get("/api/v1/impact"),
        "MCP search": tool("search", "q", name),
        "MCP fetch": tool("fetch"),
        "MCP impact": tool("impact"),
        "ODD lineage": odd_lineage,
        "catchment lineage": command_line,
    }


def timed(question: Question, datasets: list[str]) -> str:
    """The median and the 95th percentile, in milliseconds."""
    question(random.choice(datasets))  # The first read waits for the search index and the labels to catch up.
    times: list[float] = []
    while len(times) < SAMPLES and (sum(times) < LONGEST_SECONDS or len(times) < SAMPLES / 10):
        dataset, started = random.choice(datasets), time.perf_counter()
        question(dataset)
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times) * 1000:.1f} / {statistics.quantiles(times, n=20)[-1] * 1000:.1f}"
