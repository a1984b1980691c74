"""Generates a client from the mailroom's OpenAPI document, sends a message with it, and prints what it saw."""

import json
import os
import subprocess
import sys
from pathlib import Path

MAILROOM = json.loads(os.environ["MAILROOM"])
PROGRAMS = Path(sys.executable).parent


def generate():
    options = ["--meta", "none", "--fail-on-warning", "--output-path", "mailroom"]
    subprocess.run(
        [PROGRAMS / "openapi-python-client", "generate", "--url", f"{MAILROOM['url']}/openapi.json", *options],
        # The generator formats its output with the ruff that is installed beside it.
        env={**os.environ, "PATH": str(PROGRAMS)},
        stdout=sys.stderr,
        check=True,
    )
    sys.path.insert(0, os.getcwd())


def main():
    from mailroom import AuthenticatedClient
    from mailroom.api.default import get_message, send_message
    from mailroom.models import SendMessageBody, ToolrouteRefusal

    def client(key):
        return AuthenticatedClient(MAILROOM["url"], MAILROOM[key])

    def send(key, subject):
        body = SendMessageBody(to=[MAILROOM["inbox_address"]], subject=subject, text="Hello.")
        return send_message.sync_detailed(MAILROOM["inbox_id"], client=client(key), body=body, idempotency_key="one")

    sent, again = send("inbox_key", "Grüße"), send("inbox_key", "Grüße")
    refusals = [send("inbox_key", "Another").parsed, send("agent_key", "Held").parsed]
    assert all(isinstance(refusal, ToolrouteRefusal) for refusal in refusals)
    stored = get_message.sync_detailed(MAILROOM["inbox_id"], json.loads(sent.content)["id"], client=client("inbox_key"))
    seen = {
        "subject": json.loads(stored.content)["subject"],
        "replayed": again.headers["Idempotent-Replayed"],
        "refusals": [refusal.code for refusal in refusals],
    }
    print(json.dumps(seen))


generate()
main()
