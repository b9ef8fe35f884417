#!/usr/bin/env bash
# Fresh streams from the random-choice encoder, through each of this project's decoders.
source "$(dirname "$0")/lib.sh"

# SEEDS="1 5000" tries more.
test_random_streams_decode_to_what_their_writer_reconstructed() {
    local seed name decoder names=(all all-spliced any all-70x37
        pyramid-quick-views-holes-regions-camera-blocks-noise)
    # shellcheck disable=SC2086 # two numbers
    for seed in $(seq ${SEEDS:-1001 1200}); do
        name=${names[seed % ${#names[@]}]}-$seed
        random-stream "$name" stream.trc written
        for decoder in decoder-alone decoder-portable plain-decoder; do
            "$decoder" stream.trc decoded >/dev/null || fail "$decoder refuses $name"
            cmp written decoded || fail "$decoder differs on $name"
        done
    done
}

run_tests "$@"
