#!/usr/bin/env bash
# Runs the examples of docs/streaming.md.
source "$(dirname "$0")/lib.sh"

test_streaming_page() {
    run_examples streaming.md
    terrace decode again.trc -o - --format raw | cmp - clip.raw
}

run_tests "$@"
