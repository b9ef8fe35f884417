# Helpers for the scripts here, which each run the sh examples of one page on small recordings.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../cli/lib.sh"

PAGES=$ROOT/docs

run_examples() {
    make_clip 40
    terrace encode clip.raw "${CLIP[@]}" -o - | terrace decode - -o depth/%04d.png
    mkdir rgb
    ffmpeg -f lavfi -i testsrc=32x24 -frames 40 -start_number 0 rgb/%04d.jpg
    for i in {10..19}; do
        echo "1.$i depth/00$i.png" >>depth.txt
        echo "1.${i}1 rgb/00$i.jpg" >>rgb.txt
    done
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$PAGES/$1" >examples
    HOME=$PWD bash -ex -o pipefail examples
}

# Depth, colour and cameras under every name that the pages' examples use.
make_views() {
    mkscene --seed 4 --size 64x48 --frames 8 --labels -o scene >/dev/null
    mkscene --seed 4 --size 64x48 --sideways 0.1 -o aside >/dev/null
    mkscene --seed 4 --size 160x120 --look graph-cut -o soft >/dev/null
    mkdir depth truth
    cp scene/depth_* depth
    cp scene/labels_* truth
    cp scene/depth_000.png depth.png
    cp scene/color_000.png color.png
    ffmpeg -i color.png color.jpg
}

make_mpeg() {
    local scene=(mkscene --seed 4 --look graph-cut --size 1024x768 -o mpeg)
    "${scene[@]}" >/dev/null
    ffmpeg -i mpeg/depth_000.png -pix_fmt yuvj420p -f rawvideo "$1"
    ffmpeg -i mpeg/color_000.png -pix_fmt yuv420p -f rawvideo "$2"
    printf '%s\n' 'DepthType 1' 'LeftNearestDepthValue 40' 'LeftFarthestDepthValue 120' \
        'CameraParameterFile cameras.txt' 'LeftCameraName a' 'VirtualCameraName b' >vsrs.cfg
    printf '%s\n900 0 512\n0 900 384\n0 0 1\n0\n0\n1 0 0 %s\n0 1 0 0\n0 0 1 0\n' a 0 b 1 >cameras.txt
}

# run_each_example PAGE: one at a time, since they reuse their outputs' names.
run_each_example() {
    local command count=0
    # shellcheck disable=SC2162 # a backslash continues the line
    while read command; do
        bash -ex -c "$command --force"
        count=$((count + 1))
    done < <(awk '/^## A worked chain/ { exit } /^```/ { inside = $0 == "```sh"; next } inside' "$PAGES/$1")
    holds "$count > 2"
}
