#!/usr/bin/env bash
# The commands as release 1.0's manual shows them.
source "$(dirname "$0")/../manual/lib.sh"

PAGES=$ROOT/tests/compatibility/1.0

test_readme() {
    make_mpeg depth_1024x768_yuv420p.yuv color_1024x768_yuv420p.yuv
    mkscene --seed 4 --look kinect --size 64x48 --frames 2 -o scene >/dev/null
    mkdir -p tum/depth
    for i in 0 1; do
        cp scene/depth_00$i.png tum/depth/1305031102.${i}5.png
        echo "1305031102.${i}5 depth/1305031102.${i}5.png" >>tum/depth.txt
    done
    run_examples readme.md
    equal "$(ls restored)" "$(ls tum/depth)"
    equal "$(terrace compare tum/depth restored --json | json identical)" true
    equal "$(ffprobe -v error -show_entries stream=width -of csv=p=0 view.y4m)" 1024
    grep -q '^jpeg2000,' report.csv
}

test_rdcurve_page() {
    make_views
    cp soft/depth_000.png disparity.png
    ffmpeg -y -i soft/color_000.png -s 64x48 color.png
    awk '/^```/ { inside = $0 == "```csv"; next } inside' "$PAGES/rdcurve.md" >hevc.csv
    run_each_example rdcurve.md
    grep -q '^hevc,' report.csv
}

test_segmentation_page() {
    make_views
    run_each_example segmentation.md
    equal "$(find . -name 'labels_0*' -maxdepth 1 | wc -l)" 8
}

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

test_commands_page() {
    run_examples commands.md
    equal "$(terrace compare depth/0010.png tenth.png --json | json identical)" true
}

test_files_page() {
    run_examples files.md
    diff -r depth copy
    equal "$(head -n 1 timed.txt)" '1.100000 timed/000000.png'
}

test_streaming_page() {
    run_examples streaming.md
    terrace decode again.trc -o - --format raw | cmp - clip.raw
}

test_the_worked_chain() {
    sed '1,/^## A worked chain/d; /^```/d' "$PAGES/dibr.md" >chain
    bash -ex -o pipefail chain
    equal "$(ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 view.y4m)" 4
}

test_every_option_remains() {
    local line command option
    while read -r line; do
        read -ra command <<<"${line%% -*}"
        "${command[@]}" --help | grep -oP '^  (-., )?--[a-z0-9-]+' | tr -s ', ' '\n' >options
        for option in -${line#* -}; do
            grep -qx -- "$option" options || fail "${command[*]} has lost $option"
        done
    done <"$PAGES/options.txt"
}

run_tests "$@"
