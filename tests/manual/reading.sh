#!/usr/bin/env bash
# Runs the examples of docs/reading.md.
source "$(dirname "$0")/lib.sh"

test_reading_page() {
    run_examples reading.md
    equal "$(terrace compare whole.trc parts.trc --json | json identical)" true
}

run_tests "$@"
