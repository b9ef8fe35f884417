#!/usr/bin/env bash
# Runs the examples of docs/containers.md.
source "$(dirname "$0")/lib.sh"

test_containers_page() {
    ffmpeg -f lavfi -i testsrc=32x24:30 -frames 40 -pix_fmt yuv420p color.mp4
    if ! grep -q . "$BUILD/obj/ffmpeg.versions"; then
        refuses 1 'built without' run_examples containers.md
        return
    fi
    run_examples containers.md >printed
    grep -q 'identical *yes' printed
    equal "$(ffprobe -v error -show_entries stream=codec_name -of csv=p=0 ffv1.mkv | xargs)" 'h264 ffv1'
}

run_tests "$@"
