"""Walks upstream from a reference by `fetch` alone, with the official client: mcp_walk.py MODE REFERENCE"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def walk(mode, start):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {os.environ['CATCHMENT_TOKEN']}"}, trust_env=False)
    async with Client(streamable_http_client(f"{os.environ['CATCHMENT_URL']}/mcp", http_client=http), mode=mode) as mcp:
        tools = [tool.name for tool in (await mcp.list_tools()).tools]
        names, pending = {}, [start]
        while pending:
            reference = pending.pop()
            result = await mcp.call_tool("fetch", {"reference": reference, "depth": 1})
            assert not result.is_error, result
            record = json.loads(result.content[0].text)
            names[reference] = record["name"]
            pending += [edge["source"] for edge in record["upstream"] if edge["source"] not in names]
        print(json.dumps({"tools": tools, "names": sorted(names.values())}))


asyncio.run(walk(*sys.argv[1:]))
