#!/usr/bin/env bash
# Runs the examples of docs/commands.md.
source "$(dirname "$0")/lib.sh"

test_commands_page() {
    run_examples commands.md
    equal "$(terrace compare depth/0010.png tenth.png --json | json identical)" true
}

run_tests "$@"
