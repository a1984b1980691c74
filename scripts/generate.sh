#!/usr/bin/env bash
# Renews each generated file that is checked in. A test fails when one is stale.
set -euo pipefail
cd "$(dirname "$0")/.."
toolroute() { cargo run --quiet --package toolroute-cli -- "$@"; }
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

# rust_only FOLDER: writes catalog.rs beside that folder's catalog.yaml.
rust_only() {
    toolroute generate "$1/catalog.yaml" --out "$scratch" >/dev/null
    cp "$scratch/catalog.rs" "$1"
}

toolroute generate
toolroute schema >docs/catalog.schema.json
rust_only runtime/doc
rust_only ledger/tests/it
rust_only ledger/tests/it/agent
rust_only ledger/tests/it/enforced
rust_only ledger/tests/it/head
