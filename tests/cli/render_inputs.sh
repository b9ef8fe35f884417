#!/usr/bin/env bash
# What terrace render makes of YUV, small depth, other frame rates, markers, loss and many views.
source "$(dirname "$0")/lib.sh"

CAMERA=(--intrinsics '40,40,15.5,11.5' --unit 0.001)

# noise FILE COUNT BITS: samples over the whole range.
noise() {
    py 'bits = int(sys.argv[3])
np.random.default_rng(1).integers(0, 1 << bits, int(sys.argv[2])).astype("<u2" if bits > 8 else "u1").tofile(sys.argv[1])' "$@"
}

test_yuv_returns_exactly_from_the_same_camera() {
    make_clip 1
    local entry format samples bits
    for entry in yuv420p:1152:8 yuv422p10le:1536:10 yuv444p16le:2304:16 gray12le:768:12; do
        IFS=: read -r format samples bits <<<"$entry"
        noise color.yuv "$samples" "$bits"
        terrace render clip.raw "${CLIP[@]}" "${CAMERA[@]}" --color color.yuv --color-pix-fmt "$format" \
            --move 0,0,0 --reference color.yuv --force -o view.yuv >score
        cmp color.yuv view.yuv
        contains score 'PSNR inf'
    done
}

test_the_score_is_of_what_was_written() {
    make_clip 1
    noise color.yuv 1152 8
    local render=(terrace render clip.raw "${CLIP[@]}" "${CAMERA[@]}" --color color.yuv
        --color-pix-fmt yuv420p --move '0,0,0' --reference color.yuv)
    "${render[@]}" -o view.png >score
    holds "$(awk '{ print ($2 == "inf" ? 999 : $2) }' score) < 40"
    "${render[@]}" --output-pix-fmt yuv444p10le -o view.yuv
    py 'assert (np.fromfile("view.yuv", "<u2")[:768] == 4 * np.fromfile("color.yuv", "u1")[:768].astype(int)).all()'
}

# The bar's edges lie between the samples of the small depth.
test_small_depth_gives_the_view_of_full_depth() {
    py 'x = np.tile(np.arange(64), (16, 1))
bar = (x >= 31) & (x < 45)
color = np.where(bar, 250, x).astype("u1")
open("color.ppm", "wb").write(b"P6 64 16 255\n" + color.repeat(3).tobytes())
depth = np.where(bar, 12, 2).astype("u1")
np.save("full.npy", depth)
np.save("half.npy", depth[::2, ::2])'
    terrace render full.npy --color color.ppm --shift 1 -o full.ppm
    terrace render half.npy --color color.ppm --shift 1 -o half.ppm
    cmp full.ppm half.ppm
    # The intrinsics may be those of either size.
    local aside=(--color color.ppm --znear 1 --zfar 1e9 --move '4,0,0' --force)
    terrace render full.npy "${aside[@]}" --intrinsics 63.75,63.75,31.5,7.5 -o full.ppm
    terrace render half.npy "${aside[@]}" --intrinsics 63.75,63.75,31.5,7.5 -o half.ppm
    cmp full.ppm half.ppm
    terrace render half.npy "${aside[@]}" --intrinsics 31.875,31.875,15.5,3.5 -o half.ppm
    cmp full.ppm half.ppm
}

# flat_y4m FILE RATE FRAMES: frame n is grey 100 + n.
flat_y4m() {
    py 'open(sys.argv[1], "wb").write(b"YUV4MPEG2 W32 H24 F%s:1 C420\n" % sys.argv[2].encode() + b"".join(
    b"FRAME\n" + bytes([100 + n]) * 768 + b"\x80" * 384 for n in range(int(sys.argv[3]))))' "$@"
}

first_lumas() {
    py 'print(*np.fromfile(sys.argv[1], "u1")[::1152])' "$1"
}

test_colour_at_another_rate_is_paired_by_time() {
    make_clip 4
    terrace encode clip.raw "${CLIP[@]}" "${CAMERA[@]}" --fps 15 -o depth.trc
    flat_y4m fast.y4m 30 8
    terrace render depth.trc --color fast.y4m --move 0,0,0 -o view.yuv
    equal "$(first_lumas view.yuv)" '100 102 104 106'
}

test_markers_are_holes() {
    py 'a = np.full((24, 32), 1000, "u2") + np.arange(32, dtype="u2")
for name, hole in ("zero", 0), ("marked", 65535):
    a[4:9, 6:15] = hole
    np.save(name, a)'
    noise color_32x24_rgb24.raw 2304 8
    local name view=(--color color_32x24_rgb24.raw "${CAMERA[@]}")
    terrace render marked.npy --nodata 65535 "${view[@]}" -o named.ply
    for name in zero marked; do
        terrace render $name.npy "${view[@]}" --move 0.1,0,0 -o $name.ppm
        terrace render $name.npy "${view[@]}" -o $name.ply
    done
    cmp zero.ply named.ply
    cmp zero.ply marked.ply
    cmp zero.ppm marked.ppm
}

# lossy.trc lacks the packet of frame 1, so frames 1 to 3 are lost.
make_loss() {
    make_clip 8
    flat_y4m color.y4m 30 8
    local count
    for count in 1 2 8; do
        clip_frames 0 $count | terrace encode - "${CLIP[@]}" "${CAMERA[@]}" --fps 30 --keyint 4 -o $count.trc
    done
    { cat 1.trc; tail -c +$(($(wc -c <2.trc) + 1)) 8.trc; } >lossy.trc
}

test_a_range_after_a_loss_renders() {
    make_loss
    terrace render lossy.trc --color color.y4m --move 0.1,0,0 --frames 4: -o view.yuv
    equal "$(first_lumas view.yuv)" '104 105 106 107'
}

test_conceal_keeps_depth_in_step_with_colour() {
    make_loss
    refuses 1 'concealed' terrace render lossy.trc --color color.y4m --move 0.1,0,0 --conceal -o view.yuv
    equal "$(first_lumas view.yuv)" '100 101 102 103 104 105 106 107'
}

test_three_views_give_several_targets() {
    local place views=()
    for place in 0 0.1 0.2 0.15; do
        mkscene --seed 8 --size 160x120 --sideways $place -o "at$place" >/dev/null
    done
    for place in 0 0.1 0.2; do
        views+=(--next-view "at$place/depth_000.png" --color "at$place/color_000.png"
            --camera "at$place/camera.txt" --poses "at$place/poses.txt")
    done
    local render=(terrace render --unit 0.001 "${views[@]:1}")
    "${render[@]}" --position 1,1.5 -o view%v.png
    equal "$("${render[@]}" --position 1 --reference at0.1/color_000.png -o one.png)" 'PSNR inf dB'
    holds "$("${render[@]}" --position 1.5 --reference at0.15/color_000.png -o two.png | cut -d' ' -f2) > 30"
    cmp view0.png one.png
    cmp view1.png two.png
    refuses 2 'put %v' "${render[@]}" --position 0,5 -o view.png
}

run_tests "$@"
