#!/usr/bin/env bash
# think-different in a script. Arguments are passed on, so choose a model with:
#   examples/headless.sh --model anthropic:claude-sonnet-4-6
set -euo pipefail

# The answer goes to standard output, and the thinking to standard error.
think-different "$@" --think hats -p "Should a three-person startup move to microservices?"

# Piped input joins the last prompt.
echo "p95 rose from 80 ms to 2 s at 14:05; only routes that query the database are slow" |
    think-different "$@" --think hypothesis --intensity light -p "Why is the API slow?" 2>/dev/null

# One JSON object a line, the result last. Print what the harness decided after each step.
think-different "$@" --think tot --run --json -p "Plan search for a recipe site" | tail -n 1 |
    python3 -c 'import json, sys
for step in json.load(sys.stdin)["steps"]:
    print(step["id"], "->", step["gate"])'

think-different runs --limit 3
