#!/usr/bin/env bash
# The specification is complete: a decoder that is written from it alone conforms.
source "$(dirname "$0")/lib.sh"

test_the_plain_decoder_conforms() {
    "$ROOT/streams/check.sh" plain-decoder
}

run_tests "$@"
