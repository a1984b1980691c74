#!/usr/bin/env bash
# Runs every test with its large counts: ten minutes for each fuzzer, 100,000
# calls, 200 rounds of kill -9 and the big specifications. It takes about an hour on two cores.
# Arguments go to the test binaries, as a filter for example.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/outside-env.sh
source scripts/outside-services.sh
export TOOLROUTE_SOAK=1

soak() {
    cargo test --profile soak --workspace --tests --no-fail-fast -- --include-ignored --nocapture "$@"
}

if [ $# -gt 0 ]; then
    soak "$@"
    exit
fi

fuzzers=no_mutation_of_a_
load=no_answer_carries_another_tenants_data

# This test prints its process's memory, so it runs alone.
soak "$load"
# The fuzzers run by the clock, so they run beside the rest.
soak "$fuzzers" &
status=0
soak --skip "$fuzzers" --skip "$load" --test-threads "$((2 * $(nproc)))" || status=$?
wait $!
exit "$status"
