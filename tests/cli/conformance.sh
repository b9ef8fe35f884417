#!/usr/bin/env bash
# The conformance streams through each of this project's decoders.
source "$(dirname "$0")/lib.sh"

STREAMS=$ROOT/streams
VERSION_1_COUNT=411 VERSION_1_HASH=8cd3d17f46a8ec5b

test_the_decoder_alone_conforms() {
    "$STREAMS/check.sh" decoder-alone
}

test_the_portable_decoder_conforms() {
    "$STREAMS/check.sh" decoder-portable
}

# The command behind the decoders' command line. Its first message tells the refusal.
command_decoder() {
    local status=0 message word=unknown
    terrace decode -q --threads 3 --max-side 65535 -o frames/%d-%v.npy - <"$1" 2>messages || status=$?
    # Each file's header has 128 bytes.
    compgen -G 'frames/*.npy' | sort -V | xargs -r tail -qc +129 >"$2"
    rm -rf frames
    read -r message <messages
    case $message in
    *"upgrade terrace"*) word=unsupported ;;
    *"beyond the limit"*) word=limit ;;
    *"missing reference"* | *"missing from the stream"* | *"starts later"*) word=missing-reference ;;
    *"data ends after"*) word=truncated ;;
    *"not a terrace stream"* | *"do not start a terrace packet"*) word=not-a-stream ;;
    *"checksum is wrong"* | *"is impossible"*) word=damaged ;;
    esac
    echo "$word: $message" >&2
    return "$status"
}

# The command numbers frames through joins, and ignores a packet that seems to come twice.
test_the_command_conforms() {
    export -f command_decoder
    "$STREAMS/check.sh" --only '!(*spliced*|*views-count|*views-key-twice)' --frames-only command_decoder
}

test_every_stream_is_listed() {
    diff <(cut -d' ' -f1 "$STREAMS/list.txt" | sort) \
        <(find "$STREAMS" -name '*.trc' -printf '%P\n' | sed 's/\.trc$//' | sort)
}

# If this fails, restore the streams: a decoder that disagrees with them is what must be mended.
test_the_list_only_grows() {
    equal "$(head -n "$VERSION_1_COUNT" "$STREAMS/list.txt" | sha256sum | cut -c-16)" "$VERSION_1_HASH"
}

test_the_check_notices_each_kind_of_fault() {
    cp -r "$STREAMS" streams
    faulty() {
        refuses 1 "$1: $3" streams/check.sh --only "$1" bash -c "$2" decoder
    }
    # shellcheck disable=SC2016 # the inner shell expands these
    {
        faulty unusual/plain 'decoder-alone "$@" && echo >>"$2"' "the frames differ"
        faulty unusual/plain 'decoder-alone "$@" && echo' "the printed lines differ"
        faulty invalid/damaged-crc 'decoder-alone "$@" || true' "expected damaged, got ok"
        faulty invalid/unsupported-tool 'decoder-alone "$@" 2>&1 | cut -d";" -f1 >&2; exit 1' \
            "expected unsupported, got unsupported-without-saying-upgrade"
        echo >>streams/unusual/plain.trc
        faulty unusual/plain 'decoder-alone "$@"' "the stream is missing or has changed"
        rm streams/unusual/plain.trc
        faulty unusual/plain 'decoder-alone "$@"' "the stream is missing or has changed"
    }
}

run_tests "$@"
