#!/usr/bin/env bash
# terrace render, and the chain that docs/dibr.md works through.
source "$(dirname "$0")/lib.sh"

# Disparity from two rectified cameras, and the true picture between them.
make_stereo() {
    local scene=(mkscene --seed 8 --look stereo --size 278x200)
    "${scene[@]}" -o left >/dev/null
    BASELINE=$(sed -n 's/^baseline=//p' left/camera.txt)
    OFFSET=$(sed -n 's/^doffs=//p' left/camera.txt)
    "${scene[@]}" --sideways "$BASELINE" -o right >/dev/null
    "${scene[@]}" --sideways "$(awk "BEGIN { print $BASELINE / 2 }")" -o middle >/dev/null
    LEFT=(left/depth_000.png --color left/color_000.png)
    RIGHT=(--second right/depth_000.png --second-color right/color_000.png)
}

view_psnr() {
    terrace render "$@" --force --quiet -o view.png | awk '{ print $2 }'
}

test_piped_depth_is_not_taken_for_raw_beside_raw_colour() {
    mkscene --seed 8 --look kinect --size 200x150 -o scene >/dev/null
    ffmpeg -i scene/color_000.png -pix_fmt yuv420p color.yuv
    local view=(--color color.yuv --size 200x150 --pix-fmt yuv420p --shift 0.001 --force) input
    terrace encode scene/depth_000.png -o long.trc
    terrace encode scene/depth_000.png --psnr 30 --holes none -o short.trc
    terrace decode long.trc -o depth.npy
    holds "$(wc -c <long.trc) > 4096 && $(wc -c <short.trc) < 4096"
    for input in long.trc short.trc scene/depth_000.png depth.npy; do
        terrace render "$input" "${view[@]}" -o named.png
        terrace render - "${view[@]}" -o piped.png <"$input"
        cmp named.png piped.png
    done
    # Samples that only start as a packet does stay samples.
    printf '\xd7\x03%014d' 0 >samples
    terrace encode - --size 4x4 --pix-fmt gray -o samples.trc <samples
    terrace decode samples.trc --format raw -o - | cmp - samples
}

test_shift_cameras_and_streams_agree() {
    make_stereo
    local truth=(--reference middle/color_000.png) still shifted aimed
    still=$(view_psnr "${LEFT[@]}" --shift 0 "${truth[@]}")
    shifted=$(view_psnr "${LEFT[@]}" "${RIGHT[@]}" --shift 0.2 --offset "$OFFSET" "${truth[@]}")
    holds "$shifted > $still + 8"

    { cat left/camera.txt; sed -n 's/^cam0/cam1/p' left/camera.txt; } >calib.txt
    aimed=$(view_psnr "${LEFT[@]}" "${RIGHT[@]}" --camera calib.txt --second-camera calib.txt:cam1 \
        --unit 0.2 "${truth[@]}")
    holds "$aimed > $shifted - 0.3 && $aimed < $shifted + 0.3"

    terrace encode left/depth_000.png --camera calib.txt:cam0 --unit 0.2 -o left.trc
    terrace encode right/depth_000.png --camera calib.txt:cam1 --unit 0.2 -o right.trc
    terrace render left.trc --color left/color_000.png --second right.trc \
        --second-color right/color_000.png -o streams.png
    cmp view.png streams.png

    aimed=$(view_psnr left.trc --color left/color_000.png --target-camera calib.txt:cam1 \
        --position 0.5 "${truth[@]}")
    holds "$aimed > $still + 5"
    equal "$(view_psnr left.trc --color left/color_000.png \
        --move "$(awk "BEGIN { print $BASELINE / 2 }"),0,0" "${truth[@]}")" "$aimed"
}

test_point_cloud_holds_the_valid_pixels_in_the_world() {
    printf 'P5 2 2 255\n\x0a\x00\x14\x1e' >depth.pgm
    printf 'P6 2 2 255\nabcdefghijkl' >color.ppm
    echo '0 -1 0 100  1 0 0 0  0 0 1 0' >poses.txt
    terrace render depth.pgm --color color.ppm --intrinsics 2,4,0,0 --unit 0.1 --poses poses.txt \
        -o cloud.ply
    py '
header, body = open("cloud.ply", "rb").read().split(b"end_header\n")
assert b"element vertex 3\n" in header and b"property uchar blue" in header
points = np.frombuffer(body, [("at", "<f4", 3), ("color", "S3")])
assert np.allclose(points["at"], [[100, 0, 1], [99.5, 0, 2], [99.25, 1.5, 3]])
assert list(points["color"]) == [b"abc", b"ghi", b"jkl"]'
    terrace render depth.pgm depth.pgm --intrinsics 2,4,0,0 --unit 0.1 -o bare%d.ply
    equal "$(grep -ac property bare1.ply)" 3
    refuses 2 'put a %d' terrace render depth.pgm depth.pgm --intrinsics 2,4,0,0 --unit 1 -o two.ply
    absent two.ply
}

test_what_is_missing_is_named() {
    mkscene --size 32x24 --frames 2 -o a >/dev/null
    mkscene --size 16x12 -o small >/dev/null
    local render=(terrace render a/depth_%03d.png --color a/color_%03d.png -o view.y4m)
    refuses 2 'say which view' "${render[@]}"
    refuses 2 'give --camera or --intrinsics' "${render[@]}" --move 1,0,0
    refuses 2 'give --unit' "${render[@]}" --move 1,0,0 --camera a/camera.txt
    refuses 2 '--shift is for disparity' "${render[@]}" --shift 1 --unit 0.001
    refuses 2 'two views need poses' "${render[@]}" --intrinsics 9,9,9,9 --unit 1 \
        --second a/depth_%03d.png --second-color a/color_%03d.png
    refuses 1 'must have one size' "${render[@]}" --shift 1 --second small/depth_000.png \
        --second-color small/color_000.png
    refuses 1 'differ in length' "${render[@]}" --shift 1 --second a/depth_000.png \
        --second-color a/color_000.png
    refuses 2 'needs its colour' terrace render a/depth_000.png --shift 1 -o view.png
    absent view.y4m view.png
}

test_the_manuals_chain_through_x265() {
    awk '/^## / { chain = /A worked chain/ } /^```/ { code = !code; next } chain && code' \
        "$ROOT/docs/dibr.md" >chain.sh
    if ! grep -q . "$BUILD/obj/ffmpeg.versions"; then
        refuses 1 'built without' bash -e chain.sh
        return
    fi
    bash -e -o pipefail chain.sh >printed
    equal "$(ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 view.y4m)" 4
    local still
    still=$(view_psnr scene.mkv --view 0 --move 0,0,0 --reference truth/color_%03d.png --frames 0:1)
    holds "$(awk '/^PSNR/ { print $2 }' printed) > $still + 5"
    mkdir receiver
    mv scene.mkv receiver
    (cd receiver && terrace render scene.mkv -o - | cmp - ../view.y4m)
}

run_tests "$@"
