"""Calls tools with generated arguments, and has openapi-core judge each request.

Usage: openapi_requests.py SPECIFICATION SERVER CALLS TOOL...

SERVER speaks MCP, a message on each line, and answers a call with the REST
request that it made. Arguments come from the tools' published schemas alone.
"""

import base64
import json
import math
import random
import subprocess
import sys
from urllib.parse import parse_qsl, unquote, urlsplit

import yaml
from jsonschema_path import SchemaPath
from openapi_core.testing import MockRequest
from openapi_core.validation.request import validators
from openapi_core.validation.request.exceptions import MissingRequestBody
from rstr.xeger import Xeger
from werkzeug.datastructures import ImmutableMultiDict

FORMATS = {
    "email": "ada@example.com",
    "uri": "https://example.com/a?b=c&d",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
    "date": "2030-01-31",
    "date-time": "2030-01-31T09:30:00+01:00",
}


class Generator:
    """Values for a JSON Schema. `fullness` is the chance of each optional property."""

    def __init__(self, root, seed, fullness):
        self.root = root
        self.random = random.Random(seed)
        self.fullness = fullness

    def value(self, schema, depth=0):
        if "$ref" in schema:
            return self.value(
                self.root["$defs"][schema["$ref"].rsplit("/", 1)[1]], depth
            )
        if "const" in schema:
            return schema["const"]
        if "enum" in schema:
            return self.random.choice(schema["enum"])
        if branches := schema.get("oneOf") or schema.get("anyOf"):
            return self.value(self.random.choice(branches), depth)
        kind = schema.get("type") or self.random.choice(
            ["string", "integer", "boolean"]
        )
        if isinstance(kind, list):
            kind = "null" if self.random.random() < 0.1 else kind[0]
        return getattr(self, kind)(schema, depth)

    def null(self, _schema, _depth):
        return None

    def boolean(self, _schema, _depth):
        return self.random.random() < 0.5

    def integer(self, schema, _depth):
        low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + 1)
        high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - 1)
        return self.random.choice(
            [n for n in (low, high, 0, 7, -3) if low <= n <= high and math.isfinite(n)]
        )

    def number(self, schema, depth):
        number = self.integer(schema, depth)
        return (
            number + 0.5 if number + 0.5 < schema.get("maximum", math.inf) else number
        )

    def string(self, schema, _depth):
        if "format" in schema:
            return FORMATS[schema["format"]]
        if schema.get("contentEncoding") == "base64":
            return base64.b64encode(b"\x89PNG\r\n\x00\xff").decode()
        if "pattern" in schema:
            return Xeger(self.random).xeger(schema["pattern"])
        text = self.random.choice(["word", "a b&c=d", "é+1", "10"])
        return text.ljust(schema.get("minLength", 0), "x")[: schema.get("maxLength")]

    def array(self, schema, depth):
        length = max(
            schema.get("minItems", 0), self.random.randint(0, 2) if depth < 6 else 0
        )
        items = [
            self.value(schema["items"], depth + 1)
            for _ in range(min(length, schema.get("maxItems", length)))
        ]
        if schema.get("uniqueItems"):
            return [
                item for index, item in enumerate(items) if item not in items[:index]
            ]
        return items

    def object(self, schema, depth):
        chance = self.fullness / (1 + depth) if depth < 6 else 0
        members = {
            name: inner
            for name, inner in schema.get("properties", {}).items()
            if name in schema.get("required", []) or self.random.random() < chance
        }
        others = schema.get("additionalProperties", {})
        if others is not False and (
            self.random.random() < chance or schema.get("minProperties")
        ):
            members["other"] = {} if others is True else others
        return {name: self.value(inner, depth + 1) for name, inner in members.items()}


def without_null_parts(node, is_multipart=False):
    """openapi-core crashes on a list of types in a multipart body. No part is null, so this is stricter."""
    for key, inner in node.items() if isinstance(node, dict) else enumerate(node):
        if is_multipart and key == "type" and isinstance(inner, list):
            node[key] = next(kind for kind in inner if kind != "null")
        elif isinstance(inner, dict | list):
            without_null_parts(inner, is_multipart or key == "multipart/form-data")


class Judge:
    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            specification = (
                json.load(file)
                if path.endswith(".json")
                else yaml.load(file, yaml.CSafeLoader)
            )
        without_null_parts(specification["paths"])
        server = specification["servers"][0]
        url = urlsplit(
            server["url"].format(
                **{k: v["default"] for k, v in server.get("variables", {}).items()}
            )
        )
        self.host = f"{url.scheme}://{url.netloc}"
        version = "V31" if specification["openapi"].startswith("3.1") else "V30"
        root = SchemaPath.from_dict(specification)
        # For 3.1 it takes no bytes for a string, not even a file's.
        files = (
            {"application/octet-stream": lambda data, **_: data.decode("latin-1")}
            if version == "V31"
            else {}
        )
        # Not the one for security: a call carries its caller's credential, and there is none here.
        self.validators = [
            getattr(validators, f"{version}Request{part}Validator")(
                root, extra_media_type_deserializers=files
            )
            for part in ("Parameters", "Body")
        ]

    def faults(self, sent):
        path, _, query = sent["uri"].partition("?")
        request = MockRequest(
            self.host,
            sent["method"],
            unquote(path),
            args=ImmutableMultiDict(parse_qsl(query, keep_blank_values=True)),
            headers=sent["headers"],
            data=bytes(sent["body"]) or None,
            content_type=sent["headers"].get("content-type", "application/json"),
        )
        errors = [
            error
            for validator in self.validators
            for error in validator.iter_errors(request)
        ]
        # It reports an optional body's absence too. A required one's is MissingRequiredRequestBody.
        return [error for error in errors if type(error) is not MissingRequestBody]


def main(specification, program, calls, *names):
    judge = Judge(specification)
    server = subprocess.Popen(
        [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    )

    def ask(method, params):
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
            file=server.stdin,
            flush=True,
        )
        return json.loads(server.stdout.readline())

    schemas = {
        tool["name"]: tool["inputSchema"]
        for tool in ask("tools/list", {})["result"]["tools"]
    }
    failures, accepted = [], 0
    for name in names:
        made = 0
        # The generator is rough, so the tool refuses some of its values. Those make no request.
        for attempt in range(10 * int(calls)):
            arguments = Generator(
                schemas[name], f"{name} {attempt}", [1, 0, 0.5, 0.5][attempt % 4]
            ).value(schemas[name])
            answer = ask("tools/call", {"name": name, "arguments": arguments})
            if "error" in answer:
                continue
            sent = json.loads(answer["result"]["content"][0]["text"])
            if faults := judge.faults(sent):
                failures.append(
                    f"{name} {json.dumps(arguments)[:500]}\n  {faults[0]}: {str(faults[0].__cause__)[:700]}"
                )
                break
            made += 1
            if made == int(calls):
                break
        else:
            failures.append(f"{name} made only {made} requests; last: {answer}")
        accepted += made
        if made and not judge.faults({**sent, "method": "TRACE"}):
            failures.append(
                f"the judge accepts {name} with a method that it does not have"
            )
    server.stdin.close()
    server.wait()
    print(
        *failures, f"{accepted} requests of {len(names)} tools were accepted", sep="\n"
    )
    return bool(failures) or not accepted


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
