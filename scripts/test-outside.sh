#!/usr/bin/env bash
# Runs the ignored tests, after it installs and starts what they need: the
# official MCP SDKs, PostgreSQL, Mailpit and Chromium. They also read public
# test files from TOOLROUTE_DATA; see docs/development.md.
# Arguments go to the test binaries, as a filter for example.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/outside-env.sh
source scripts/outside-services.sh
[ -d "$TOOLROUTE_DATA" ] || { echo "TOOLROUTE_DATA is no folder: $TOOLROUTE_DATA" >&2; exit 1; }

cargo test --workspace --tests --no-fail-fast -- --ignored "$@"
