#!/usr/bin/env bash
# Streams of several views, through encode, decode, info, compare and render.
source "$(dirname "$0")/lib.sh"

# make_rig VIEWS FRAMES [SIZE]: folders v0, v1... of cameras in a row. "${RIG[@]}" names them all.
make_rig() {
    local view
    RIG=(--unit 0.001)
    for ((view = 0; view < $1; view++)); do
        mkscene -q --seed 8 --size "${3:-64x48}" --frames "$2" --sideways "$((view * 4))e-2" -o "v$view" >/dev/null
        ((view == 0)) || RIG+=(--next-view)
        RIG+=("v$view/depth_%03d.png" --color "v$view/color_%03d.png" --camera "v$view/camera.txt"
            --poses "v$view/poses.txt")
    done
}

same_depth() {
    equal "$(terrace compare "$@" --json | json identical)" true
}

# rewrite 'EXPRESSION': rig.trc's packets are p[frame][view]; writes the expression's to cut.trc.
# others(frame, view, packets) is the stream with those in that one's place.
rewrite() {
    terrace info rig.trc --json --packets >packets.json
    py 'import json
data, p = open("rig.trc", "rb").read(), {}
for each in json.load(open("packets.json"))["packets"]:
    p.setdefault(each["frame"], []).append(data[each["offset"]:][:each["size"]])
def others(frame, view, *packets):
    return [b"".join(packets) if (f, v) == (frame, view) else q for f in p for v, q in enumerate(p[f])]
def flipped(packet):
    return packet[:-6] + bytes([packet[-6] ^ 4]) + packet[-5:]
open("cut.trc", "wb").write(b"".join(eval(sys.argv[1])))' "$1"
}

test_each_view_returns() {
    make_rig 3 5
    terrace encode "${RIG[@]}" --keyint 2 -o rig.trc 2>log
    contains log '5 frames of 3 views of 64x48' lossless
    for threads in 1 2; do
        terrace decode -q rig.trc --threads $threads -o "all$threads/%v/%03d.png"
        for view in 0 1 2; do
            terrace decode -q rig.trc --threads $threads --view $view -o "$threads-$view.npy"
            same_depth "v$view/depth_%03d.png" "$threads-$view.npy"
            same_depth "v$view/depth_%03d.png" "all$threads/$view"
        done
    done
    terrace decode -q - --frames 3: -o piped%v.npy < <(cat rig.trc)
    terrace decode -q rig.trc --frames 3: --view 2 -o sought.npy
    cmp piped2.npy sought.npy
    same_depth v2/depth_%03d.png rig.trc --view 2 --frames 3:
}

test_sixteen_views() {
    make_rig 16 2 48x32
    terrace encode -q "${RIG[@]}" --max-error 5 --effort 2 -o rig.trc
    terrace decode -q rig.trc -o %v.npy
    for view in {0..15}; do
        holds "$(terrace compare "v$view/depth_%03d.png" "$view.npy" --json | json max_error) <= 5"
    done
    same_depth 15.npy rig.trc --view 15
}

test_the_bytes_do_not_depend_on_the_threads() {
    make_rig 2 6
    for peak in '' 4000; do
        for threads in 1 2; do
            terrace encode -q -f "${RIG[@]}" --psnr 50 ${peak:+--peak $peak} --keyint 2 --threads $threads -o $threads.trc
        done
        cmp 1.trc 2.trc
    done
}

test_a_rate_counts_all_views() {
    make_rig 2 2 128x96
    terrace encode -q "${RIG[@]}" --bpp 0.5 --holes none -o rig.trc
    local size budget=$((2 * 2 * 128 * 96 / 16))
    size=$(wc -c <rig.trc)
    holds "$size <= $budget && $size > 0.8 * $budget"
}

test_no_view_is_dropped_in_silence() {
    make_rig 2 2
    terrace encode -q "${RIG[@]}" -o rig.trc
    refuses 2 'has 2 views; choose one with --view' terrace decode rig.trc -o out.npy
    contains stderr %v
    refuses 2 --view terrace encode rig.trc -o out.trc
    refuses 2 --view terrace compare v0/depth_%03d.png rig.trc
    refuses 2 --view rdcurve rig.trc -o out
    refuses 2 --view terrace segment rig.trc -o out%d.png
    refuses 1 'has 2 views, so there is no view 2' terrace decode rig.trc --view 2 -o out.npy
    refuses 2 'has no view 1' terrace encode v0/depth_%03d.png --view 1 -o out.trc
    refuses 2 'its own list' terrace decode rig.trc -o out%v/%d.png --list list.txt
    absent out*

    terrace encode -q rig.trc --view 1 -o second.trc
    same_depth second.trc rig.trc --view 1
    terrace encode -q rig.trc --view 1 --next-view rig.trc --view 0 -o swapped.trc
    same_depth v0/depth_%03d.png swapped.trc --view 1
}

test_views_that_do_not_fit_are_refused() {
    make_rig 2 3
    mkscene -q --size 32x24 --frames 3 -o small >/dev/null
    echo older >out.trc
    local first=(terrace encode -f -o out.trc --unit 0.001 v0/depth_%03d.png --camera v0/camera.txt
        --poses v0/poses.txt --next-view)
    refuses 2 'view 1 has no camera' "${first[@]}" v1/depth_%03d.png
    refuses 2 'view 1 has no pose' "${first[@]}" v1/depth_%03d.png --camera v1/camera.txt
    refuses 1 'view 1 is 32x24' "${first[@]}" small/depth_%03d.png
    refuses 1 'view 1 has 2 frames, but view 0 has 3' "${first[@]}" v1/depth_00[01].png
    refuses 2 "needs a view's depth" "${first[@]}"
    terrace encode -q v1/depth_00[01].png --camera v1/camera.txt --poses <(grep -vm2 '^#' v1/poses.txt) -o short.trc
    refuses 1 'view 1 has no frame 2' "${first[@]}" - < <(cat short.trc)
    equal "$(cat out.trc)" older
}

test_coded_colour_is_checked_as_colour_is() {
    make_rig 2 2
    local tuned=(terrace encode -f "${RIG[@]}" --tune synthesis --psnr 40 --effort 2 -o rig.trc)
    "${tuned[@]}" --coded-color v1/color_%03d.png
    refuses 1 color_000.png "${tuned[@]}" --coded-color v1/color_000.png
    refuses 2 'give --color' terrace encode v0/depth_000.png --coded-color v0/color_000.png -o out.trc
}

test_info_gives_each_view() {
    make_rig 3 2
    terrace encode -q "${RIG[@]}" --next-view v0/depth_%03d.png --intrinsics 50,50,32,24 --poses v1/poses.txt -o rig.trc
    terrace info rig.trc --json >info.json
    equal "$(json frames <info.json) $(json view_count <info.json)" '2 4'
    equal "$(json views 3 intrinsics fx <info.json)" 50
    holds "$(json views 2 intrinsics fx <info.json) != 50"
    local view total=0
    for view in 0 1 2 3; do
        total=$((total + $(json views $view size <info.json)))
    done
    equal $total "$(wc -c <rig.trc)"
    terrace info rig.trc --packets >text
    contains text 'view 3'
    rewrite 'others(1, 2)'
    refuses 1 'lacks 1 packet of later views' terrace info cut.trc
}

test_damage_to_a_view_costs_no_earlier_one() {
    make_rig 3 6
    terrace encode -q "${RIG[@]}" --keyint 3 -o rig.trc
    for mishap in 'others(1, 1)' 'others(1, 1, flipped(p[1][1]))' 'others(1, 1, p[1][1][:40])'; do
        rewrite "$mishap"
        for threads in 1 2; do
            rm -rf out first.npy
            terrace decode -q cut.trc --threads $threads --view 0 -o first.npy
            same_depth v0/depth_%03d.png first.npy
            refuses 1 'of view 2' terrace decode cut.trc --threads $threads --conceal -o out/%v/%d.png
            contains stderr 'out/0/%d.png: has 6 good frames; 0 lost' 'out/2/%d.png: has 4 good frames; 2 lost, 2 concealed'
            same_depth v0/depth_%03d.png out/0
            same_depth v1/depth_000.png out/1/2.png
            same_depth v2/depth_%03d.png out/2 --frames 3:
        done
    done
    rewrite 'others(5, 2, flipped(p[5][2]))'
    same_depth v1/depth_%03d.png cut.trc --view 1
    refuses 1 'frame 5 of view 2 is lost' terrace decode cut.trc --view 2 -o last.npy
    rewrite 'others(3, 2)[:11] + [p[3][2][:40]]'
    refuses 1 'inside a packet' terrace decode cut.trc --view 0 -o short.npy
}

test_joins_repeats_and_late_starts() {
    make_rig 2 4
    terrace encode -q "${RIG[@]}" --keyint 2 -o rig.trc
    rewrite '[q for f in p for q in p[f] for _ in "ab"]'
    same_depth v1/depth_%03d.png cut.trc --view 1
    cat rig.trc rig.trc >joined.trc
    terrace decode -q joined.trc --view 1 --frames 5 -o fifth.png
    same_depth v1/depth_001.png fifth.png
    rewrite 'others(0, 0)'
    refuses 1 '2 lost, 2 concealed' terrace decode cut.trc --conceal -o late%v.npy
    same_depth v1/depth_%03d.png late1.npy --frames 2:
}

test_rendering_from_one_stream() {
    make_rig 3 4
    terrace encode -q "${RIG[@]}" --keyint 2 -o rig.trc
    local render=(terrace render -q -f --position 0.5 --frames 1:)
    "${render[@]}" "${RIG[@]}" -o files.y4m
    "${render[@]}" rig.trc --color v%v/color_%03d.png -o stream.y4m
    cmp files.y4m stream.y4m
    "${render[@]}" - --color v0/color_%03d.png --next-view --color v1/color_%03d.png \
        --next-view --color v2/color_%03d.png -o stream.y4m < <(cat rig.trc)
    cmp files.y4m stream.y4m
    "${render[@]}" rig.trc --view 1 --color v1/color_%03d.png --next-view rig.trc --view 2 --color v2/color_%03d.png -o stream.y4m
    "${render[@]}" --unit 0.001 "${RIG[@]:10}" -o files.y4m
    cmp files.y4m stream.y4m
    terrace render -q rig.trc --frames 0 -o stream.ply
    equal "$(grep -a 'element vertex' stream.ply)" "element vertex $((3 * 64 * 48))"
    refuses 2 --view terrace render rig.trc --color v0/color_%03d.png --move 0.1,0,0 -o out.y4m
    refuses 2 'has no view 1' terrace render v0/depth_000.png --color v0/color_000.png --next-view --color v1/color_000.png -o out.png
}

test_rendering_goes_on_through_loss() {
    make_rig 2 4
    terrace encode -q "${RIG[@]}" --keyint 2 -o rig.trc
    local colors=(--color v%v/color_%03d.png) frames
    terrace render -q rig.trc "${colors[@]}" -o whole/%d.ppm
    for mishap in 'others(1, 1)' 'others(1, 0)' 'others(0, 1)' 'others(0, 0)'; do
        rewrite "$mishap"
        rm -rf cut
        refuses 1 'is damaged' terrace render -f cut.trc "${colors[@]}" -o out.y4m
        refuses 1 'lost and concealed' terrace render cut.trc "${colors[@]}" --conceal -o cut/%d.ppm
        frames=(cut/*)
        equal ${#frames[@]} 4
        cmp whole/2.ppm cut/2.ppm
        cmp whole/3.ppm cut/3.ppm
    done
}

run_tests "$@"
