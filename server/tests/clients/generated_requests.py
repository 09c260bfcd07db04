"""Runs schemathesis against the server's own OpenAPI document."""

import os
import sys
import tempfile

from schemathesis.cli import schemathesis

# These would have the server call whatever address was made up.
LEFT_OUT = [
    "^/api/v1/(connections|targets|sources)/",
    "^/api/v1/(single-sign-on|source-test|harvests)$",
]
# These may take the test's own token away, so they have a run of their own.
ACCESS = "^/api/v1/(users|personas)/|^/(sign-|setup|account/)"
CHOICES = {
    "access": f"--include-path-regex={ACCESS}",
    "others": f"--exclude-path-regex={'|'.join([*LEFT_OUT, ACCESS])}",
}

with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    sys.exit(
        schemathesis(
            [
                "run",
                f"{os.environ['CATCHMENT_URL']}/api/openapi.json",
                f"--header=Authorization: Bearer {os.environ['CATCHMENT_TOKEN']}",
                CHOICES[sys.argv[1]],
                "--checks=not_a_server_error,content_type_conformance,response_schema_conformance",
                "--phases=coverage,fuzzing",
                "--max-examples=25",
                "--max-redirects=0",
                "--seed=1",
            ]
        )
    )
