#!/usr/bin/env bash
# Runs the examples of docs/files.md.
source "$(dirname "$0")/lib.sh"

test_files_page() {
    run_examples files.md
    diff -r depth copy
}

run_tests "$@"
