#!/usr/bin/env bash
# Streams that are cut, damaged, joined, sought in, piped and interrupted.
source "$(dirname "$0")/lib.sh"

# Twelve frames with a key frame every four, as x.trc and as the packets p0 to p11.
make_packets() {
    make_clip 12
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --keyint 4
    terrace info x.trc --packets | while read -r word number _ _ offset size _; do
        [[ $word != frame ]] || dd if=x.trc of="p$number" bs=1 skip="$offset" count="$size" status=none
    done
}

# delivered NUMBER...: the folder out holds just those frames, each of them right. Empties it.
delivered() {
    for number in "$@"; do
        clip_frames $((number % 12)) $((number % 12 + 1)) | cmp - "out/$number.raw"
        rm "out/$number.raw"
    done
    rmdir out
}

flip() {
    py 'a = np.fromfile(sys.argv[1], "u1"); a[int(sys.argv[2])] ^= 4; a.tofile(sys.argv[1])' "$@"
}

has_frames() {
    [[ $(terrace info "$1" | awk '$1 == "frames" { print $2 }') == "$2" ]]
}

test_a_lost_packet_costs_the_rest_of_its_group() {
    make_packets
    refuses 1 'frame 5 is lost: missing' terrace decode <(cat p{0..4} p{6..11}) -o out/%d.raw
    contains stderr 'frames 6 to 7 are lost: missing reference' '9 good frames; 3 lost'
    delivered {0..4} {8..11}
    refuses 1 'frames 1 to 3 are lost: missing reference' terrace decode <(cat p{1..11}) -o out/%d.raw
    delivered {4..11}
    refuses 1 '1 frame is missing' terrace info <(cat p{0..4} p{6..11})
}

test_a_flipped_bit_is_found_anywhere_in_a_packet() {
    make_packets
    for offset in 0 1 5 -1; do
        cp p5 bad && flip bad $offset
        refuses 1 'frame 5 is lost' terrace decode <(cat p{0..4} bad p{6..11}) -o out/%d.raw
        delivered {0..4} {8..11}
    done
}

test_a_cut_file_gives_its_whole_frames() {
    make_packets
    head -c -3 x.trc >cut.trc
    refuses 1 'frame 11 is lost' terrace decode cut.trc -o a.raw
    cmp a.raw <(clip_frames 0 11)
    echo older >b.raw
    refuses 1 'b.raw.part: keeps the 11 whole frames' terrace decode cut.trc -o b.raw --force
    equal "$(<b.raw)" older
    echo older >b.tif
    refuses 1 'b.tif.part: keeps the 1 whole frame' terrace decode cut.trc --frames 10: -o b.tif --force
    terrace encode b.tif.part -o - | terrace decode - -o - --format raw | cmp - <(clip_frames 10 11)
    refuses 1 'damaged bytes' terrace info cut.trc
    refuses 1 'is damaged at frame 11' terrace compare x.trc cut.trc
}

test_what_is_no_stream_is_refused() {
    make_packets
    : >empty.trc
    ffmpeg -f lavfi -i testsrc -frames 1 a.jpg
    refuses 1 'empty.trc: is empty' terrace decode empty.trc -o a.png
    refuses 1 'a.jpg: is not a terrace stream' terrace decode a.jpg -o a.png
    refuses 1 'is not a terrace stream' terrace info a.jpg --json
    for size in 1 2 3 4 9 $(($(wc -c <p0) - 1)); do
        refuses 1 'has no whole frame' terrace decode <(head -c $size x.trc) -o a.png
    done
    absent a.png a.png.part
}

test_a_receiver_joins_in_the_middle_of_a_packet() {
    make_packets
    refuses 1 'frames 0 to 2 are lost' terrace decode - -o out/%d.raw < <(tail -c 7 p2 && cat p{3..11})
    delivered {4..11}
    terrace decode - -o out/%d.raw --frames 4: < <(tail -c 7 p2 && cat p{3..11})
    delivered {4..11}
}

test_junk_repeats_and_stragglers_shift_no_numbers() {
    make_packets
    refuses 1 'skipped 5 damaged bytes' terrace decode <(cat p{0..5} && echo junk && cat p{6..11}) -o out/%d.raw
    delivered {0..11}
    terrace decode <(cat p{0..5} p5 p4 p{6..11}) -o out/%d.raw
    delivered {0..11}
    refuses 1 'frame 7 is lost' terrace decode <(cat p{0..6} p8 p7 p{9..11}) -o out/%d.raw
    delivered {0..6} {8..11}
}

test_conceal_keeps_the_video_in_step() {
    make_packets
    refuses 1 '3 concealed' terrace decode <(cat p{0..4} p{6..11}) --conceal -o a.raw
    cmp a.raw <(clip_frames 0 5 && for _ in 5 6 7; do clip_frames 4 5; done && clip_frames 8 12)
    refuses 1 '4 concealed' terrace decode <(cat p{1..11}) --conceal -o b.raw
    cmp b.raw <(head -c $((4 * CLIP_BYTES)) /dev/zero && clip_frames 4 12)
    refuses 1 'concealing stops at frame 3' terrace decode <(cat p0 p{8..11}) --conceal --conceal-limit 2 -o c.raw
    equal "$(wc -c <c.raw)" $((7 * CLIP_BYTES))
}

test_seeking_equals_linear_decoding() {
    make_packets
    for range in 0:1 3:5 4:8 10:11 7:12; do
        terrace decode x.trc --frames $range -o - --format raw | cmp - <(clip_frames "${range%:*}" "${range#*:}")
    done
    flip p1 6 && flip p11 6 # outside the range and its group
    terrace decode <(cat p{0..11}) --frames 10:11 -o out/%d.raw
    delivered 10
    refuses 1 'has 12 frames' terrace decode x.trc --frames 12: -o a.y4m
}

test_joined_streams_are_numbered_on() {
    make_packets
    cat x.trc x.trc p0 >joined.trc
    terrace decode joined.trc -o out/%d.raw
    delivered {0..24}
    terrace decode joined.trc --frames 11:15 -o out/%d.raw
    delivered {11..14}
    equal "$(terrace info joined.trc --json | json frames)" 25
    refuses 1 'frame 11 is lost' terrace decode <(head -c -3 x.trc && cat x.trc) -o out/%d.raw
    delivered {0..10} {12..23}
    refuses 1 'frame 12 is lost' terrace decode <(cat x.trc p{1..11}) -o out/%d.raw
    delivered {0..11} {16..23}
    echo 'P2 1 1 255 9' | terrace encode - -o - >>x.trc
    refuses 1 'from 32x24 16-bit to 1x1 8-bit' terrace decode x.trc -o a.y4m
    terrace decode x.trc -o %d.png
}

test_parallel_parts_decode_as_a_single_run() {
    make_clip 12
    local options=("${CLIP[@]}" --psnr 45 --peak 4000 --keyint 4 --quiet)
    terrace encode clip.raw "${options[@]}" -o whole.trc
    HOME=$PWD parallel --keep-order terrace encode clip.raw "${options[@]}" --frames {} -o - ::: 0:4 4:8 8: >parts.trc
    equal "$(terrace compare whole.trc parts.trc --json | json identical)" true
}

test_ffmpeg_pipes_both_ways() {
    make_clip 5
    local raw=(-f rawvideo -s 32x24 -pix_fmt gray16le)
    ffmpeg "${raw[@]}" -i clip.raw -f yuv4mpegpipe -strict -1 - | terrace encode - -o - |
        terrace decode - -o - | ffmpeg -i - "${raw[@]}" - | cmp - clip.raw
    ffmpeg "${raw[@]}" -i clip.raw "${raw[@]}" - | terrace encode - "${CLIP[@]}" -o - |
        terrace decode - -o - --format raw | ffmpeg "${raw[@]}" -i - "${raw[@]}" - | cmp - clip.raw
    ffmpeg "${raw[@]}" -i clip.raw -f image2pipe -c png - |
        terrace encode - -o - --color <(ffmpeg -f lavfi -i testsrc=32x24 -frames 5 -f mjpeg -) |
        terrace decode - -o - --format png | ffmpeg -f image2pipe -i - "${raw[@]}" - | cmp - clip.raw
}

test_a_frame_comes_out_before_the_next_goes_in() {
    make_clip 2
    mkfifo camera
    terrace encode camera "${CLIP[@]}" -o - | terrace decode - -o %d.raw &
    exec 3>camera
    for number in 0 1; do
        clip_frames $number $((number + 1)) >&3
        eventually test -e $number.raw
    done
    exec 3>&-
    wait $!
}

test_ctrl_c_leaves_a_valid_file_and_a_crash_a_part() {
    make_clip 4
    for signal in INT TERM KILL; do
        mkfifo $signal
        terrace encode $signal "${CLIP[@]}" -o $signal.trc &
        exec 3>$signal
        head -c -100 clip.raw >&3
        eventually has_frames $signal.trc.part 3
        kill -$signal $!
        wait $! || [[ $signal == KILL ]]
        exec 3>&-
    done
    absent INT.trc.part TERM.trc.part KILL.trc
    for file in INT.trc TERM.trc KILL.trc.part; do
        terrace decode $file -o - --format raw | cmp - <(clip_frames 0 3)
    done
}

test_ctrl_c_with_files_left_does_not_pass_for_success() {
    make_clip 3
    mkfifo color
    terrace encode clip.raw "${CLIP[@]}" --color color -o x.trc --color-pix-fmt gray16le &
    exec 3>color
    clip_frames 0 2 >&3
    eventually has_frames x.trc.part 2
    kill -INT $!
    status=0
    wait $! || status=$?
    equal $status 130
    has_frames x.trc 2
}

test_memory_does_not_grow_with_the_frames() {
    make_clip 100
    py 'import os, subprocess
def peak(command):
    environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0:detect_stack_use_after_return=0"}
    child = subprocess.Popen(command.split(), stdin=subprocess.PIPE, env=environment)
    for data in feed:
        child.stdin.write(data)
    child.stdin.flush()
    kilobytes = int(open(f"/proc/{child.pid}/status").read().split("VmHWM:")[1].split()[0])
    child.communicate()
    assert child.returncode == 0
    return kilobytes
peaks = []
for repeats in 3, 25:
    feed = [open("clip.raw", "rb").read()] * repeats
    encoding = peak("terrace encode - -f -o x.trc --effort 1 " + sys.argv[1])
    feed = [open("x.trc", "rb").read()] * (1 if repeats > 3 else 4)
    peaks.append((encoding, peak("terrace decode - -o /dev/null")))
assert (np.diff(peaks, axis=0) < 400).all(), peaks' "${CLIP[*]}"
}

run_tests "$@"
