#!/usr/bin/env bash
# Lints the shell, Python and JavaScript, and checks the types of the Python that is no test.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/outside-env.sh

"$TOOLROUTE_LINTERS/shellcheck" --external-sources .ci/run bench/run scripts/*.sh
"$TOOLROUTE_LINTERS/ruff" check --no-cache --line-length 120 bench scripts tests
"$TOOLROUTE_LINTERS/mypy" --cache-dir target/mypy --strict --ignore-missing-imports bench/*.py scripts/*.py
(cd tests/interop && "$TOOLROUTE_NODE" node_modules/.bin/eslint .)
