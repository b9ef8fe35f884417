#!/usr/bin/env bash
# Runs the examples of docs/files.md.
source "$(dirname "$0")/lib.sh"

test_files_page() {
    run_examples files.md
    diff -r depth copy
    # The page and the message give the same conversion.
    printf '\x76\x2f\x31\x01' >a.exr
    refuses 1 "$(grep OPENEXR "$ROOT/docs/files.md")" terrace encode a.exr -o x.trc
}

run_tests "$@"
