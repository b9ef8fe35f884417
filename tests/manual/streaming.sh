#!/usr/bin/env bash
# Runs the examples of docs/streaming.md. The RTP chain runs until it has shown enough, however
# long a loaded machine takes, and tests/gstreamer/chain.py judges what arrived.
source "$(dirname "$0")/lib.sh"

# section TITLE: the sh examples under that heading.
section() {
    awk -v title="## $1" '/^## / { here = $0 == title } /^```/ { inside = $0 == "```sh"; next }
        here && inside' "$ROOT/docs/streaming.md"
}

test_pipes() {
    make_clip 40
    terrace encode clip.raw "${CLIP[@]}" -o - | terrace decode - -o depth/%04d.png
    bash -ex -o pipefail <(section Pipes)
    terrace decode again.trc -o - --format raw | cmp - clip.raw
}

test_approximate_holes() {
    make_clip 8
    terrace encode clip.raw "${CLIP[@]}" -o - | terrace decode - -o depth/%04d.png
    bash -ex <(section 'Approximate holes')
    terrace compare depth/ steady.trc --json >result
    holds "$(json changed_holes <result) <= 0.02 * 8 * 32 * 24"
}

# Puts a gst-launch-1.0 on the PATH that has this build's plugin, and any sanitizer that it needs.
# Leaks are left to the tests in tests/gstreamer. Each run adds its process to ./launched.
use_plugin() {
    mkdir plugins bin
    ln -s "$BUILD/libgstterrace.so" plugins
    export GST_PLUGIN_PATH=$PWD/plugins GST_REGISTRY=$PWD/registry GST_REGISTRY_FORK=no
    cat >bin/gst-launch-1.0 <<END
#!/bin/sh
echo \$\$ >>"$PWD/launched"
LD_PRELOAD=$(ldd "$BUILD/libgstterrace.so" | awk '/libasan/ { print $3 }') \
ASAN_OPTIONS=detect_leaks=0:$ASAN_OPTIONS G_DEBUG=fatal-criticals exec $(command -v gst-launch-1.0) "\$@"
END
    chmod +x bin/gst-launch-1.0
    PATH=$PWD/bin:$PATH
    gst-launch-1.0 --version
    rm launched
}

# run_chain SED_SCRIPT GAPS RUN: the page's chain, so edited, until depth has come back after GAPS
# gaps, has had RUN frames in a row, and is in step with colour.
run_chain() {
    use_plugin
    local chain=(/usr/bin/python3 "$ROOT/tests/gstreamer/chain.py") port
    local parse='rawvideoparse width=64 height=48 framerate=30/1' sink='multifilesink post-messages=true'
    # shellcheck disable=SC2034 # for the page
    port=$("${chain[@]}" prepare)
    # shellcheck source=/dev/null
    source <(section 'Depth and colour over RTP' | sed "$1")
    trap 'xargs kill <launched; wait' EXIT
    (receive "$sink async=false location=depth%d" "$sink async=false location=color%d" || touch ended) >received &
    (send "filesrc location=sent.depth ! $parse format=gray16-le" \
        "filesrc location=sent.color ! $parse format=i420" || touch ended) >sent &
    "${chain[@]}" judge "$2" "$3"
}

if [[ -e $BUILD/libgstterrace.so ]]; then
    test_gstreamer() {
        use_plugin
        bash -ex <(section GStreamer)
        terrace decode test.trc -o - --format raw | cmp - test.raw
        equal "$(stat -c %s test.raw)" $((30 * 320 * 240 * 2))
    }

    test_gstreamer_decodes_a_matroska_track() {
        use_plugin
        make_clip 5
        terrace encode clip.raw "${CLIP[@]}" -o clip.mkv
        gst-launch-1.0 -q filesrc location=clip.mkv ! matroskademux ! terracedec ! filesink location=out.raw
        cmp clip.raw out.raw
    }

    test_the_rtp_chain_is_right_and_in_step() {
        run_chain '' 0 90
    }

    # With no retransmission and no regular key frames, only a request can end a gap.
    test_the_rtp_chain_recovers_by_asking_for_key_frames() {
        run_chain 's/do-retransmission=true//; s/terraceenc/& keyint=100000/' 2 1
    }
fi

run_tests "$@"
