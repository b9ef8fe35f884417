#!/usr/bin/env bash
# Runs the examples of docs/dibr.md.
source "$(dirname "$0")/lib.sh"

test_dibr_page() {
    make_views
    make_mpeg depth.yuv color.yuv
    local camera=(--camera scene/camera.txt --unit 0.001)
    terrace encode depth.png "${camera[@]}" -o depth.trc
    terrace encode depth.png "${camera[@]}" --poses <(grep -vm1 "^#" scene/poses.txt) -o left.trc
    terrace encode aside/depth_000.png "${camera[@]}" --poses <(grep -vm1 "^#" aside/poses.txt) -o right.trc
    cp color.png left.png
    cp aside/color_000.png right.png
    cp soft/depth_000.png disparity.png
    cp soft/depth_000.png disp1.png
    cp soft/depth_000.png disp5.png
    cp soft/color_000.png view1.png
    cp soft/color_000.png view5.png
    mkscene --seed 4 --size 160x120 -o larger >/dev/null
    cp larger/depth_000.png depth.png
    local view='"Projection": "Perspective", "Resolution": [160, 120], "Focal": [130, 130],
        "Principle_point": [80, 60], "Rotation": [0, 0, 0], "Depth_range": [1, 9]'
    printf '{"cameras": [{"Name": "v1", "Position": [0, 0, 0], %s}, {"Name": "v2", "Position": [0, 0.1, 0], %s}]}' \
        "$view" "$view" >rig.json
    run_each_example dibr.md
    grep -aq 'element vertex' cloud.ply
}

run_tests "$@"
