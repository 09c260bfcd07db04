"""Runs schemathesis against the server's own OpenAPI document."""

import os
import sys
import tempfile

from schemathesis.cli import schemathesis

# These would have the server call whatever address was made up, or would take the test's own token away.
LEFT_OUT = [
    "^/api/v1/(connections|targets|sources)/",
    "^/api/v1/(single-sign-on|source-test|harvests)$",
    "^/api/v1/(users|personas)/",
    "^/(sign-|setup|account/)",
]

with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    sys.exit(
        schemathesis(
            [
                "run",
                f"{os.environ['CATCHMENT_URL']}/api/openapi.json",
                f"--header=Authorization: Bearer {os.environ['CATCHMENT_TOKEN']}",
                f"--exclude-path-regex={'|'.join(LEFT_OUT)}",
                "--checks=not_a_server_error,content_type_conformance,response_schema_conformance",
                "--phases=coverage,fuzzing",
                "--max-examples=25",
                "--max-redirects=0",
                "--seed=1",
            ]
        )
    )
