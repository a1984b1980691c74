#!/usr/bin/env bash
# Runs every test with its large counts: ten minutes for each fuzzer, 100,000
# calls, 200 rounds of kill -9 and the big specifications. It takes about an hour.
# Arguments go to the test binaries, as a filter for example.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/outside-env.sh
source scripts/outside-services.sh
export TOOLROUTE_SOAK=1

# One test at a time, so that a test which prints the process's memory is alone in it.
cargo test --workspace --tests --no-fail-fast -- --include-ignored --nocapture --test-threads 1 "$@"
