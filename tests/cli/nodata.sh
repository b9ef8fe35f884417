#!/usr/bin/env bash
# No-data markers, blank frames and starved rates, as the commands treat them.
source "$(dirname "$0")/lib.sh"

# marked TYPE MARKER: marked.npy is the clip with that marker for its holes, and plain.npy has zeros.
marked() {
    make_clip 6
    py 'a = np.fromfile("clip.raw", "<u2").reshape(-1, 24, 32).astype(sys.argv[1])
a[:, -3:] = 0
a = a / 1000 if sys.argv[1] == "f4" else a
np.save("plain", a)
np.save("marked", np.where(a == 0, float(sys.argv[2]), a).astype(a.dtype))' "$@"
}

test_markers_are_found_named_and_kept_out_of_every_measure() {
    for case in 'u2 65535' 'f4 -9999' 'f4 1000'; do
        read -r type marker <<<"$case"
        marked "$type" "$marker"
        terrace compare plain.npy plain.npy --json >plain.json
        terrace encode marked.npy --psnr 50 --keyint 2 --threads 1 -f -o x.trc 2>log
        contains log "no-data $marker kept as holes"
        terrace encode marked.npy --psnr 50 --keyint 2 --threads 3 -o - | cmp - x.trc
        terrace decode x.trc -f -o decoded.npy
        for decoded in x.trc decoded.npy; do
            terrace compare marked.npy $decoded --json >result
            for key in peak valid_pixels; do equal "$(json $key <result)" "$(json $key <plain.json)"; done
            holds "$(json psnr <result) >= 50 && $(json changed_holes <result) == 0"
        done
    done
}

test_markers_that_come_and_go_give_the_same_bytes_on_any_threads() {
    marked u2 65535
    py 'm, p = np.load("marked.npy"), np.load("plain.npy")
np.save("mixed", [*p[:2], *m[:3], *p, m[0], *p[:3]])'
    for quality in --lossless --psnr=50; do
        terrace encode mixed.npy $quality --keyint 4 --threads 1 -f -o x.trc
        terrace encode mixed.npy $quality --keyint 4 --threads 3 -o - | cmp - x.trc
        terrace encode x.trc --keyint 4 --threads 1 -f -o again.trc
        terrace encode x.trc --keyint 4 --threads 3 -o - | cmp - again.trc
        equal "$(terrace compare mixed.npy again.trc --json | json changed_holes)" 0
    done
}

test_markers_can_be_named_or_turned_off() {
    marked u2 2000 # among the real depths, so that nothing gives it away
    terrace encode marked.npy --psnr 30 --nodata 2000 --nodata 7 -o x.trc 2>log
    contains log 'no-data 2000 and 7 kept as holes'
    terrace encode x.trc --psnr 25 -o again.trc
    terrace decode again.trc -o decoded.npy
    py 'assert ((np.load("decoded.npy") == 2000) == (np.load("plain.npy") == 0)).all()'
    marked u2 65535
    terrace encode marked.npy --psnr 50 --nodata none -o none.trc 2>log
    contains log 'at peak 65535'
    equal "$(terrace compare marked.npy none.trc --nodata none --json | json valid_pixels)" $((6 * 32 * 24))
    refuses 2 'cannot be -9999' terrace encode marked.npy --nodata -9999 -o y.trc
    refuses 2 'at most 6 times' terrace encode marked.npy --nodata={1..7} -o y.trc
}

test_segment_and_rdcurve_take_markers_as_holes() {
    marked u2 65535
    for name in plain marked; do
        terrace segment $name.npy --frames 0 -o $name.pgm --picture $name.png
        rdcurve $name.npy --frames 0 --codecs jpeg2000 --bpp 2,4 -o $name
    done
    cmp plain.pgm marked.pgm
    cmp plain.png marked.png
    equal "$(cut -d , -f 1-6 marked.csv)" "$(cut -d , -f 1-6 plain.csv)"
}

test_a_first_frame_of_sky_sets_no_peak() {
    marked f4 0
    py 'a = np.load("plain.npy")
np.save("sky", np.concatenate([np.full_like(a[:1], 1e10), a]))'
    terrace encode sky.npy --psnr 50 --keyint 2 --threads 1 -o x.trc
    terrace encode sky.npy --psnr 50 --keyint 2 --threads 3 -o - | cmp - x.trc
    peak=$(terrace compare plain.npy plain.npy --json | json peak)
    for decoded in x.trc sky.npy; do
        equal "$(terrace compare sky.npy $decoded --json | json peak)" "$peak"
    done
}

test_blank_frames_leave_their_bytes_to_the_others() {
    py 'a = np.zeros((16, 96, 128), "u2")
a[:4] = 2000 + np.random.default_rng(1).integers(-9, 10, (4, 96, 128)).cumsum(2)
np.save("late_blanks", a)'
    terrace encode late_blanks.npy --bpp 0.2 --effort 1 -o x.trc
    holds "$(wc -c <x.trc) * 8 / (16 * 96 * 128) > 0.17 && $(wc -c <x.trc) * 8 <= 0.2 * 16 * 96 * 128"
}

test_the_summary_counts_dropped_frames() {
    py 'r = np.random.default_rng(1)
np.save("speckled", (2000 * (r.random((60, 48, 64)) < 0.7)).astype("u2"))'
    terrace encode speckled.npy --fps 30 --bitrate 30 --effort 1 -o x.trc 2>log
    dropped=$(terrace compare speckled.npy x.trc --json | json dropped_frames)
    holds "$dropped > 10 && $dropped < 60"
    contains log "$dropped frames dropped"
    terrace encode x.trc -o again.trc 2>log
    contains log "warning: again.trc: $dropped frames dropped from the input"
}

test_an_rms_error_holds_in_the_users_units() {
    marked f4 0
    terrace encode plain.npy --unit 1 --rms-error 4mm --max-error 0.01m -o x.trc
    terrace compare plain.npy x.trc --json >result
    holds "$(json rms_error <result) <= 0.004 && $(json rms_error <result) > 0.001"
    holds "$(json max_error <result) <= 0.01"
}

run_tests "$@"
