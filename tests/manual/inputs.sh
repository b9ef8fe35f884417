#!/usr/bin/env bash
# Runs the examples of docs/inputs.md.
source "$(dirname "$0")/lib.sh"

test_inputs_page() {
    run_examples inputs.md
    equal "$(head -n 1 timed.txt)" '1.100000 timed/000000.png'
}

run_tests "$@"
