#!/usr/bin/env bash
# Runs the examples of README.md.
source "$(dirname "$0")/lib.sh"

test_readme() {
    make_mpeg depth_1024x768_yuv420p.yuv color_1024x768_yuv420p.yuv
    mkscene --seed 4 --look kinect --size 64x48 --frames 2 -o scene >/dev/null
    mkdir -p tum/depth
    for i in 0 1; do
        cp scene/depth_00$i.png tum/depth/1305031102.${i}5.png
        echo "1305031102.${i}5 depth/1305031102.${i}5.png" >>tum/depth.txt
    done
    run_examples ../README.md
    equal "$(ls restored)" "$(ls tum/depth)"
    equal "$(terrace compare tum/depth restored --json | json identical)" true
    equal "$(ffprobe -v error -show_entries stream=width -of csv=p=0 view.y4m)" 1024
    grep -q '^jpeg2000,' report.csv
}

run_tests "$@"
