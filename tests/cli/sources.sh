#!/usr/bin/env bash
# What encode keeps of its input and of older files, and errors given in the user's units.
source "$(dirname "$0")/lib.sh"

# frame_key STREAM FRAME KEY...: what info says of that frame, once it is coded alone.
frame_key() {
    terrace encode -q "$1" --frames "$2" -o - | terrace info - --json | json "${@:3}"
}

test_joined_streams_keep_their_own_units_and_holes() {
    make_clip 7
    terrace encode clip.raw "${CLIP[@]}" --unit 0.001 -o mm.trc
    terrace encode clip.raw "${CLIP[@]}" --unit 1/5000 --holes none -o tum.trc
    cat mm.trc tum.trc mm.trc >joined.trc
    for threads in 1 3; do
        terrace encode joined.trc --keyint 3 --max-error 2mm --threads $threads -o $threads.trc
    done
    cmp 1.trc 3.trc
    for frame in 6 7 13 14; do
        echo "$(frame_key 1.trc $frame unit) $(frame_key 1.trc $frame holes)"
    done >found
    equal "$(xargs <found)" '0.001 zero 0.0002 none 0.0002 none 0.001 zero'
    holds "$(terrace compare joined.trc 1.trc --frames :7 --json | json max_error) <= 2"
    error=$(terrace compare joined.trc 1.trc --frames 7:14 --json | json max_error)
    holds "$error > 2 && $error <= 10"
    terrace encode joined.trc --bpp 2 -o rate.trc
    holds "$(wc -c <rate.trc) * 8 <= 2 * 21 * 32 * 24"
    refuses 1 'changes at frame 7' rdcurve joined.trc -o report
    terrace compare mm.trc tum.trc 2>log
    contains log 'different units at frame 0'
}

test_compare_tells_of_equal_samples_under_another_scale() {
    for scale in 1.0 0.001; do printf 'Pf\n1 1\n-%s\n\0\0\200\77' $scale >$scale.pfm; done
    terrace compare 1.0.pfm 0.001.pfm 2>log
    contains log 'differ in their PFM scale at frame 0'
    terrace encode 0.001.pfm -o x.trc
    terrace compare 0.001.pfm x.trc 2>log
    equal "$(<log)" ''
}

test_a_camera_without_invalid_depth_makes_zero_a_depth() {
    make_clip 1
    for flag in '' '"HasInvalidDepth": false,' '"HasInvalidDepth": true,'; do
        cat >miv.json <<JSON
{"cameras": [{"Name": "v0", $flag "Position": [0, 0, 0], "Rotation": [0, 0, 0], "Depth_range": [1, 9],
 "Resolution": [32, 24], "Projection": "Perspective", "Focal": [30, 30], "Principle_point": [16, 12]}]}
JSON
        for holes in '' --holes=zero; do
            terrace encode -q clip.raw "${CLIP[@]}" --camera miv.json:v0 $holes -o - | terrace info - --json | json holes
        done
    done >found
    equal "$(xargs <found)" 'none zero none zero zero zero'
}

test_poses_go_by_the_times_in_names_or_must_match_in_number() {
    make_clip 2
    clip_frames 0 1 >depth_1403636579.1.raw
    clip_frames 1 2 >depth_1403636579.2.raw
    for i in {10..29}; do echo "1403636579.$i $i 0 0 0 0 0 1"; done >poses.txt
    terrace encode depth_*.raw "${CLIP[@]}" --poses poses.txt -o x.trc
    equal "$(terrace info x.trc --packets --json | json packets 1 position 0)" 20
    refuses 1 '20 poses' terrace encode clip.raw "${CLIP[@]}" --poses poses.txt -o y.trc
    refuses 1 '20 poses' terrace encode - "${CLIP[@]}" --poses poses.txt -o z.trc < <(cat clip.raw)
}

test_an_interrupted_run_leaves_the_older_file() {
    make_clip 3
    terrace encode clip.raw "${CLIP[@]}" -o archive.trc
    cp archive.trc older.trc
    # The run waits at the pipe, with a file still to read after it.
    mkfifo pipe.raw
    exec 3<>pipe.raw
    clip_frames 0 1 >&3
    terrace encode pipe.raw clip.raw "${CLIP[@]}" --force -o archive.trc &
    eventually test -s archive.trc.part
    kill -TERM $!
    wait $! || status=$?
    equal "${status:-0}" 143
    cmp archive.trc older.trc
    equal "$(terrace info archive.trc.part --json | json frames)" 1
}

test_the_output_is_what_its_name_promises() {
    make_clip 1
    for name in x.avi x.MP4 x.png; do
        refuses 2 $name terrace encode clip.raw "${CLIP[@]}" -o $name
        absent $name
    done
}

test_messages_stay_out_of_the_output_when_standard_error_is_closed() {
    make_clip 2
    terrace encode clip.raw "${CLIP[@]}" -o clean.trc
    terrace encode clean.trc -o - 2>&- | cmp - clean.trc
    terrace decode clean.trc -o - --format raw 2>&- | cmp - clip.raw
    terrace encode clean.trc -o closed.trc <&- >&- 2>&-
    cmp closed.trc clean.trc
    refuses 1 'standard output' bash -c 'terrace encode clean.trc -o - >&-'
}

test_a_stream_without_names_has_none_to_keep() {
    make_clip 2
    terrace encode clip.raw "${CLIP[@]}" -o bare.trc
    if terrace encode bare.trc --keep-names -o x.trc; then fail 'not refused'; fi
    absent x.trc
}

test_errors_can_be_lengths_where_the_unit_is_known() {
    make_clip 2
    local encode=(terrace encode -q clip.raw "${CLIP[@]}" -o -)
    "${encode[@]}" --unit 1/5000 --max-error 3 >units.trc
    for length in 0.6mm '0.6 mm' 0.06cm 0.0006m 600um; do
        "${encode[@]}" --unit 1/5000 --max-error "$length" | cmp - units.trc
    done
    refuses 2 'states no unit, which --max-error 5mm needs; give --unit' "${encode[@]}" --max-error 5mm
    refuses 2 'inverse depth' "${encode[@]}" --znear 1 --zfar 9 --rms-error 5mm
    refuses 2 "not '5ft'" "${encode[@]}" --max-error 5ft
    refuses 2 "not '1%'" "${encode[@]}" --rms-error 1%
    refuses 2 'both set the mean error' "${encode[@]}" --rms-error 1 --psnr 50
}

test_colour_at_another_frame_rate_is_paired_by_time() {
    # Each colour frame is split at another column, which the labels then show.
    py 'def save(name, rate, frames):
    with open(name, "wb") as file:
        file.write(b"YUV4MPEG2 W32 H8 F%d:1 Cmono\n" % rate)
        file.writelines(b"FRAME\n" + frame.astype("u1").tobytes() for frame in frames)
splits = [np.where(np.arange(32) < 8 + 2 * n, 30, 220) + np.zeros((8, 1)) for n in range(8)]
save("depth.y4m", 30, np.full((4, 8, 32), 100))
save("fast.y4m", 60, splits), save("slow.y4m", 10, splits[:2]), save("short.y4m", 60, splits[:4])'
    splits() {
        terrace segment -q depth.y4m --method color --clusters 2 --min-region 0 -f -o labels.npy "$@"
        py 'print(*[(f[0] == f[0, 0]).sum() for f in np.load("labels.npy").reshape(-1, 8, 32)])'
    }
    equal "$(splits --color fast.y4m), $(splits --color slow.y4m)" '8 12 16 20, 8 8 10 10'
    equal "$(splits --color fast.y4m --frames 2:), $(splits --color slow.y4m --frames 1:)" '16 20, 8 10 10'
    equal "$(splits --color <(cat fast.y4m) --frames 2:)" '16 20'
    equal "$(splits --color <(cat slow.y4m) --frames 1:)" '8 10 10'
    equal "$(splits --color short.y4m --fps 60)" '8 10 12 14'
    refuses 1 'short.y4m: ends before depth frame 3' terrace encode depth.y4m --color short.y4m -o x.trc
}

test_compare_takes_a_range_after_a_loss() {
    make_clip 8
    terrace encode clip.raw "${CLIP[@]}" --keyint 4 -o whole.trc
    offset() { terrace info whole.trc --packets --json | json packets "$1" offset; }
    tail -c +$(($(offset 2) + 1)) whole.trc >late.trc
    { head -c "$(offset 1)" whole.trc && cat late.trc; } >lossy.trc
    for stream in late.trc lossy.trc; do
        terrace compare whole.trc $stream --frames 4: --json >result
        equal "$(json frames <result) $(json identical <result)" '4 true'
        refuses 1 $stream terrace compare whole.trc $stream
    done
}

# measure KEY [OPTION...]: one result of comparing a.npy with b.npy.
measure() {
    terrace compare a.npy b.npy --json "${@:2}" | json "$1"
}

test_flying_pixels_are_far_from_every_original_around_them() {
    py 'a = np.full((8, 10), 1000, "u2")
a[:, 5:] = 3000
a[5:8, 0:3] = 0
b = a.copy()
b[0, 4], b[1, 5] = 2000, 2900  # between the two surfaces
b[2, 4], b[3, 2] = 3000, 1060  # on the surface next to it, and within 2% of the peak
b[6, 1], b[5, 2] = 1000, 1000  # filled holes: with nothing around, and beside a surface
np.save("a", a), np.save("b", b)'
    equal "$(measure flying_pixels) $(measure flying_pixels --edge-step 15cm --unit 0.001)" '3 2'
    equal "$(terrace compare a.npy a.npy --json | json flying_pixels)" 0
}

test_the_error_of_normals_is_the_angle_between_planes() {
    # A wall that faces the camera, and planes that are turned from it about a slanted axis.
    for degrees in 0.5 10 60; do
        py 'y, x = np.mgrid[:30, :41]
a = np.full(x.shape, 2, "f4")
b = 2 / (1 - np.tan(np.radians(float(sys.argv[1]))) * (0.6 * (x - 15) / 200 + 0.8 * (y - 12) / 150))
a[9, 9] = b[20, 20] = np.nan
np.save("a", a), np.save("b", b.astype("f4"))
np.save("inverse_a", np.full(x.shape, 32768, "u2"))
np.save("inverse_b", np.nan_to_num((1 / b - 0.25) * 2 * 65535).round().astype("u2"))' $degrees
        angle=$(measure normal_error_degrees --intrinsics 200,150,15,12)
        holds "$angle > $degrees - 0.02 && $angle < $degrees + 0.02"
        angle=$(terrace compare inverse_a.npy inverse_b.npy --intrinsics 200,150,15,12 --znear 1.3333333 \
            --zfar 4 --json | json normal_error_degrees)
        holds "$angle > $degrees - 0.05 && $angle < $degrees + 0.05"
    done
    # Equal frames count as angles of 0.
    py 'a, b = np.load("a.npy"), np.load("b.npy")
a[20, 20] = np.nan
np.save("a", [a, a]), np.save("b", [a, b])'
    angle=$(measure normal_error_degrees --intrinsics 200,150,15,12)
    holds "$angle > 29.98 && $angle < 30.02"
}

test_flicker_is_the_change_of_the_error_between_frames() {
    py 'a = 1000 + 100 * np.arange(3, dtype="u2")[:, None, None] + np.zeros((4, 11), "u2")
np.save("steady", a + 5)
b = a + np.array([0, 7, 8], "u2")[:, None, None]
a[1, 0, 0] = 0
np.save("a", a), np.save("b", b)'
    equal "$(measure flicker) $(measure flicker --frames 1:) $(measure flicker --frames 1)" '5 1 0'
    equal "$(terrace compare a.npy steady.npy --json | json flicker)" 0
}

run_tests "$@"
