#!/usr/bin/env bash
# Runs the examples of README.md.
source "$(dirname "$0")/lib.sh"

# Two views 20 cm apart, and the pictures from between them in truth/.
make_rig() {
    local view entries=()
    for view in left:0 truth:0.1 right:0.2; do
        mkscene --seed 8 --size 160x120 --frames 3 --sideways "${view#*:}" -o "${view%:*}" >/dev/null
    done
    local focal
    read -r focal _ < <(grep -v '^#' left/camera.txt)
    for view in left:0 right:-0.2; do
        ffmpeg -framerate 30 -i "${view%:*}/color_%03d.png" -c:v mpeg4 -q:v 2 "${view%:*}.mp4"
        entries+=("{\"Name\": \"${view%:*}\", \"Position\": [0, ${view#*:}, 0], \"Rotation\": [0, 0, 0],
            \"Projection\": \"Perspective\", \"Resolution\": [160, 120], \"Focal\": [$focal, $focal],
            \"Principle_point\": [80, 60]}")
    done
    echo "{\"cameras\": [${entries[0]}, ${entries[1]}]}" >rig.json
}

test_readme() {
    make_rig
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
    ffmpeg -i between.y4m -framerate 30 -i truth/color_%03d.png -lavfi psnr=psnr.log -f null -
    holds "$(sed -n '1s/.*psnr_y:\([0-9.]*\).*/\1/p' psnr.log) > 28"
    grep -q '<html' look/index.html
    grep -q '^jpeg2000,' report.csv
}

run_tests "$@"
