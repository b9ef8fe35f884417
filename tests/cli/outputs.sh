#!/usr/bin/env bash
# Older files, full disks, closed pipes and limits: a failure loses nothing.
source "$(dirname "$0")/lib.sh"

# with_room KILOBYTES COMMAND...: as if the disk filled up there.
with_room() (
    ulimit -f "$1"
    "${@:2}"
)

test_an_older_output_needs_force_and_survives_a_failure() {
    make_clip 3
    echo older >x.trc
    chmod 600 x.trc
    refuses 1 'x.trc: already exists; add --force' terrace encode clip.raw "${CLIP[@]}" -o x.trc
    refuses 1 'x.trc.part: keeps the 2 whole frames' \
        terrace encode - "${CLIP[@]}" -o x.trc --force < <(head -c -1 clip.raw)
    equal "$(<x.trc)" older
    terrace decode x.trc.part -o - --format raw | cmp - <(clip_frames 0 2)
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --force
    equal "$(stat -c %a x.trc)" 600
    absent x.trc.part
}

test_a_leftover_recording_is_not_overwritten() {
    make_clip 1
    echo recording >x.trc.part
    refuses 1 'left from an earlier run' terrace encode clip.raw "${CLIP[@]}" -o x.trc
    refuses 1 'another run' flock x.trc.part terrace encode clip.raw "${CLIP[@]}" -o x.trc --force
    equal "$(<x.trc.part)" recording
}

test_an_input_is_never_an_output() {
    make_clip 2
    terrace encode clip.raw "${CLIP[@]}" -o x.trc
    terrace decode x.trc -o d/%d.png --list list.txt
    ln d/1.png hard.trc && ln -s d/1.png soft.trc && ln -s list.txt list.trc && cp x.trc y.y4m.part
    md5sum x.trc d/* list.txt y.y4m.part >sums
    for output in hard.trc ./d/../hard.trc soft.trc list.trc; do
        refuses 2 'is also an input' terrace encode list.txt -f -o "$output"
    done
    refuses 2 'is also an input' terrace encode x.trc --color d -f -o hard.trc
    refuses 2 'is also an input' terrace decode y.y4m.part -f -o y.y4m
    refuses 2 'is also an input' bash -c 'terrace decode - -f --format raw -o y.y4m.part <y.y4m.part'
    refuses 2 'is also an input' bash -c 'terrace encode x.trc -o - >>x.trc'
    md5sum --quiet -c sums
}

test_a_full_disk_keeps_the_whole_frames() {
    make_clip 40
    terrace encode clip.raw "${CLIP[@]}" -o x.trc
    refuses 1 'y.trc: cannot write' with_room 2 terrace encode clip.raw "${CLIP[@]}" -o y.trc --keyint 1
    frames=$(terrace info y.trc.part --json | json frames)
    contains stderr "keeps the $frames whole frame"
    terrace decode y.trc.part -o - --format raw | cmp - <(clip_frames 0 "$frames")
    for extension in npy y4m pgm; do
        refuses 1 'keeps the 2 whole frames' with_room 4 terrace decode x.trc -o "y.$extension"
        mv "y.$extension.part" "y.$extension"
        terrace encode "y.$extension" -o - | terrace decode - -o - --format raw | cmp - <(clip_frames 0 2)
    done
    refuses 1 'cannot write' with_room 1 terrace decode x.trc -o %d.tif
    absent y.trc 0.tif 0.tif.part
    refuses 1 'No space left' terrace encode x.trc -o /dev/full
    refuses 1 'No space left' terrace decode x.trc -o /dev/full --format png
    refuses 1 'No space left' terrace info x.trc >/dev/full
}

test_a_closed_pipe_is_an_error() {
    make_clip 200
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --effort 1
    refuses 1 'the program reading it has stopped' bash -o pipefail -c 'terrace decode x.trc -o - | true'
}

test_one_image_cannot_hold_a_sequence() {
    make_clip 2
    terrace encode clip.raw "${CLIP[@]}" -o x.trc
    refuses 2 'out_%04d.png' terrace decode x.trc -o a.png
    absent a.png a.png.part
    terrace decode x.trc -o a.png --frames 1
    refuses 1 'make its folder' terrace decode x.trc -o nowhere/a.y4m
}

test_an_interrupted_decode_leaves_the_older_file() {
    make_clip 200
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --effort 1
    echo older >a.y4m
    mkfifo pipe
    terrace decode pipe -f -o a.y4m &
    exec 3>pipe
    head -c 3000 x.trc >&3
    eventually test -s a.y4m.part
    kill -STOP $!
    head -c 20000 x.trc | tail -c +3001 >&3
    kill -TERM $!
    kill -CONT $!
    status=0
    wait $! || status=$?
    equal $status 143
    equal "$(<a.y4m)" older
    terrace encode - --frames 0 -o - <a.y4m.part | terrace decode - -o - --format raw | cmp - <(clip_frames 0 1)
}

# stop_at_idle_pipe INPUT OUTPUT COMMAND...: the command reads INPUT from a pipe that stays open.
stop_at_idle_pipe() {
    local status=0
    echo older >"$2"
    mkfifo "$2.pipe"
    terrace "${@:3}" -f -o "$2" <"$2.pipe" &
    exec 3>"$2.pipe"
    cat "$1" >&3
    eventually test -s "$2.part"
    kill -INT $!
    wait $! || status=$?
    exec 3>&-
    equal "$status $(head -c 5 "$2")" '130 older'
}

test_ctrl_c_on_a_pipe_never_replaces_an_older_file() {
    make_clip 1
    terrace encode clip.raw "${CLIP[@]}" -o x.trc
    ffmpeg -f lavfi -i testsrc=size=32x24 -frames 1 color.png
    stop_at_idle_pipe clip.raw encoded.trc encode - "${CLIP[@]}"
    terrace decode encoded.trc.part -o - --format raw | cmp - clip.raw
    stop_at_idle_pipe x.trc decoded.raw decode -
    cmp decoded.raw.part clip.raw
    stop_at_idle_pipe clip.raw labels.y4m segment - "${CLIP[@]}"
    stop_at_idle_pipe x.trc view.y4m render - --color color.png --shift 0.001
}

test_a_file_that_appears_during_a_run_stays() {
    make_clip 2
    refuses 1 'appeared during this run' terrace encode - "${CLIP[@]}" -o x.trc \
        < <(cat clip.raw && eventually test -s x.trc.part && echo other >x.trc)
    equal "$(<x.trc)" other
    terrace decode x.trc.part -o - --format raw | cmp - clip.raw
}

test_a_lost_frame_never_replaces_a_good_file() {
    make_clip 3
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --keyint 1 --keep-names
    terrace decode x.trc -o good/%d.png
    terrace decode x.trc -o named --keep-names
    py 'data = bytearray(open("x.trc", "rb").read()); data[len(data) // 2] ^= 1; open("x.trc", "wb").write(data)'
    md5sum good/* named/* >sums
    refuses 1 '1 lost, 0 concealed' terrace decode x.trc --conceal -f -o good/%d.png
    refuses 1 'is incomplete' terrace decode x.trc -f -o named --keep-names
    md5sum --quiet -c sums
    refuses 1 '1 lost, 1 concealed' terrace decode x.trc --conceal -f -o new/%d.png
    cmp new/0.png new/1.png
}

test_dropped_frames_are_counted_and_are_no_failure() {
    py 'rng = np.random.default_rng(1)
(rng.integers(1, 4000, (30, 24, 32)) * (rng.random((30, 24, 32)) < 0.5)).astype("<u2").tofile("clip.raw")'
    terrace encode clip.raw "${CLIP[@]}" --fps 30 --bitrate 30 --effort 1 -o x.trc
    dropped=$(terrace info x.trc --json | json dropped_frames)
    holds "$dropped > 0"
    refuses 0 "30 frames of 32x24 gray16le, $dropped dropped" terrace decode x.trc -o back.raw
    equal "$(stat -c %s back.raw)" $((30 * CLIP_BYTES))
}

test_a_list_reads_back_whatever_the_names() {
    make_clip 4
    terrace encode clip.raw "${CLIP[@]}" -o x.trc
    terrace decode x.trc -o %d.png
    mv 0.png '#1.png' && mv 1.png ' a.png' && mv 2.png '2 3.png'
    terrace encode '#1.png' ' a.png' '2 3.png' 3.png --keep-names -o - | terrace decode - -o out/ --list out/list.txt
    contains out/list.txt './#1.png'
    terrace encode out/list.txt -o - | terrace decode - -o - --format raw | cmp - clip.raw
}

test_an_output_is_what_its_name_promises() {
    printf 'P2 2 1 255 7 50' >a.pgm
    terrace encode a.pgm -o x.trc
    for name in x.mkv x.png x.ply; do
        refuses 2 promises terrace decode x.trc -o $name --format y4m
    done
    for format in gray11le gray14le yuv420p13le; do
        refuses 2 'that other programs read' terrace decode x.trc -o x.y4m --pix-fmt $format
    done
    refuses 2 'another pixel format' terrace decode x.trc -o x_gray16le.raw --pix-fmt gray16be
    for format in gray9le gray10le gray12le yuv420p14le; do
        terrace decode x.trc -f -o x.y4m --pix-fmt $format
        equal "$(ffmpeg -i x.y4m -f rawvideo - | od -An -N4 -tu2 | xargs)" '7 50'
    done
}

test_limits_refuse_early_and_can_be_moved() {
    printf 'P5 16385 1 255\n' >wide.pgm
    printf 'YUV4MPEG2 W16000 H16000 Cmono16\nFRAME\n' >large.y4m
    printf 'Pf\n99999999999 99999999999\n-1\n' >absurd.pfm
    refuses 1 '16385x1 is over the limit of 16384 pixels a side; --max-side' terrace encode wide.pgm -o x.trc
    refuses 1 'limit of 128000000 pixels; --max-pixels' terrace encode large.y4m -o x.trc
    refuses 1 'over the limit' terrace encode absurd.pfm -o x.trc
    head -c 16385 /dev/zero >>wide.pgm
    terrace encode wide.pgm -o x.trc --max-side 20000
    refuses 1 --max-side terrace decode x.trc -o a.png
    terrace decode x.trc -o a.png --max-side 20000
    refuses 1 'over the limit' terrace compare a.png a.png --max-side 20000 --max-pixels 1e4
}

run_tests "$@"
