"""Calls tools with a specification's own request examples, and compares what arrives.

Usage: openapi_examples.py SPECIFICATION SERVER TOOLS

SERVER is as for openapi_requests.py. TOOLS is a JSON file that gives each
tool's route, and the place and wire name of each of its arguments. An example
counts only if the specification's own schema admits it.
"""

import json
import re
import subprocess
import sys
from urllib.parse import parse_qsl, unquote, urlsplit

import yaml
from openapi_requests import Generator
from openapi_schema_validator import OAS30Validator, OAS31Validator

FORM = "application/x-www-form-urlencoded"
# The refusal that docs/import.md lists first: an object with `properties` is closed.
CLOSED = re.compile("is not a known (argument|property)")


class Loader(yaml.CSafeLoader):
    """Keeps dates as text, as YAML 1.2 does."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_yaml_str)


def is_uri(value):
    """The validator checks this format only if another package is installed."""
    return not isinstance(value, str) or re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", value)


class Specification:
    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            is_json = path.endswith(".json")
            self.root = json.load(file) if is_json else yaml.load(file, Loader)
        is_new = self.root["openapi"].startswith("3.1")
        self.validator = OAS31Validator if is_new else OAS30Validator
        self.validator.FORMAT_CHECKER.checks("uri")(is_uri)

    def follow(self, node):
        while "$ref" in node:
            steps, node = node["$ref"].split("/")[1:], self.root
            for step in steps:
                node = node[step]
        return node

    def operation(self, route):
        """The operation of a route that may start with the server's base path, and its parameters."""
        method, path = re.sub(r"\{[^}]*\}", "{}", route).split(" ")
        found = [
            (len(shape), item)
            for own, item in self.root["paths"].items()
            if path.endswith(shape := re.sub(r"\{[^}]*\}", "{}", own))
            and method.lower() in item
        ]
        item = max(found, key=lambda pair: pair[0])[1]
        operation = item[method.lower()]
        written = item.get("parameters", []) + operation.get("parameters", [])
        return operation, [self.follow(parameter) for parameter in written]

    def examples(self, owner):
        """The admitted examples of a parameter or a media type, and of its schema."""
        schema = self.follow(owner.get("schema", {}))
        named = [self.follow(own) for own in owner.get("examples", {}).values()]
        found = [own["value"] for own in named if "value" in own]
        found += [own["example"] for own in (owner, schema) if "example" in own]
        found += schema.get("examples", [])
        fields = {n: self.follow(s) for n, s in schema.get("properties", {}).items()}
        if whole := {n: s["example"] for n, s in fields.items() if "example" in s}:
            found.append(whole)
        judge = self.validator(
            {"allOf": [schema], "components": self.root.get("components", {})},
            format_checker=self.validator.FORMAT_CHECKER,
        )
        return [example for example in found if judge.is_valid(example)]


def is_written_as(value, texts):
    """Whether the texts that arrived under one name spell `value`."""
    values = [] if value is None else value if isinstance(value, list) else [value]
    if len(texts) == 1 and len(values) > 1:
        texts = texts[0].split(",")
    return len(values) == len(texts) and all(
        text == own if isinstance(own, str) else json.loads(text) == own
        for own, text in zip(values, texts)
    )


def texts_of(pairs, name):
    return [v for n, v in parse_qsl(pairs, keep_blank_values=True) if n == name]


def parameter_arrived(parameter, value, sent):
    url, name = urlsplit(sent["uri"]), parameter["name"]
    if parameter["in"] == "path":
        return str(value) in [
            unquote(step).removesuffix(".json") for step in url.path.split("/")
        ]
    if parameter["in"] == "header":
        return is_written_as(value, [sent["headers"].get(name.lower())])
    return is_written_as(value, texts_of(url.query, name))


def body_arrived(media_type, value, sent):
    body = bytes(sent["body"]).decode()
    if media_type != FORM:
        return json.loads(body) == value
    return {name for name, _ in parse_qsl(body)} <= set(value) and all(
        is_written_as(own, texts_of(body, name)) for name, own in value.items()
    )


def cases(specification, tool):
    """For each example: its arguments, whether they are the body, and a test of the request."""
    operation, parameters = specification.operation(tool["route"])
    names = {(own["place"], own["wire"]): own["name"] for own in tool["arguments"]}
    for parameter in parameters:
        name = names.get((parameter["in"], parameter["name"]))
        for value in specification.examples(parameter) if name else []:
            yield (
                {name: value},
                False,
                lambda sent, p=parameter, v=value: parameter_arrived(p, v, sent),
            )
    content = specification.follow(operation.get("requestBody", {})).get("content", {})
    media_type = tool["media_type"]
    payload = next((n for (place, _), n in names.items() if place == "payload"), None)
    for value in specification.examples(content.get(media_type, {})):
        if payload:
            arguments = {payload: value}
        else:
            arguments = {names.get(("body", n), n): own for n, own in value.items()}
        yield arguments, True, lambda sent, v=value: body_arrived(media_type, v, sent)


def main(path, program, tools):
    specification = Specification(path)
    with open(tools, encoding="utf-8") as file:
        tools = json.load(file)
    server = subprocess.Popen(
        [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    )

    def ask(method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(message), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())

    listed = ask("tools/list", {})["result"]["tools"]
    schemas = {tool["name"]: tool["inputSchema"] for tool in listed}
    failures, arrived, closed = [], 0, 0
    for name, tool in tools.items():
        in_body = {
            own["name"]
            for own in tool["arguments"]
            if own["place"] in ("body", "payload")
        }
        for example, is_body, has_arrived in cases(specification, tool):
            # The other required arguments are made up, and the generator's first try may be refused.
            for attempt in range(10):
                others = Generator(schemas[name], attempt, 0).value(schemas[name])
                others = {
                    n: v for n, v in others.items() if not (is_body and n in in_body)
                }
                answer = ask(
                    "tools/call", {"name": name, "arguments": others | example}
                )
                if "error" not in answer:
                    break
            if "error" not in answer:
                sent = json.loads(answer["result"]["content"][0]["text"])
                if has_arrived(sent):
                    arrived += 1
                else:
                    failures.append(
                        f"{name} {example} arrived as {sent['uri']} {bytes(sent['body'])!r}"
                    )
            elif all(
                CLOSED.search(own["message"])
                for own in answer["error"]["data"]["violations"]
            ):
                closed += 1
            else:
                failures.append(f"{name} {example} was refused: {answer['error']}")
    server.stdin.close()
    server.wait()
    print(
        *failures,
        f"{arrived} examples arrived unchanged, and {closed} had undeclared properties",
        sep="\n",
    )
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
