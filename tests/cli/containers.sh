#!/usr/bin/env bash
# Video containers as input, and Matroska as output, against files of ffmpeg and mkvmerge.
source "$(dirname "$0")/lib.sh"

RAW=(-f rawvideo -pix_fmt gray16le -s 32x24 -r 30 -i clip.raw)
H264=(-c:v libx264 -preset veryfast -g 12 -bf 3 -x264-params b-adapt=0 -pix_fmt yuv420p)

# make_color FRAMES OUT [OPTION...]: every frame differs from the others.
make_color() {
    ffmpeg -f lavfi -i testsrc2=64x48:30 -frames:v "$1" "${@:3}" "$2"
}

# as_raw INPUT [OPTION...]: the depth of a terrace stream.
as_raw() {
    terrace decode -q "$@" -o - --format raw
}

# still INPUT [OPTION...]: the colour that render finds for each frame, as bare planes.
still() {
    terrace render -q "$@" --holes none --shift 0 -o - --format raw --output-pix-fmt yuv420p
}

# planes INPUT [OPTION...]: the same as ffmpeg decodes it.
planes() {
    ffmpeg -i "$@" -fps_mode passthrough -f rawvideo -pix_fmt yuv420p -
}

# packets INPUT STREAM: the checksums of a track's packets.
packets() {
    ffprobe -v error -select_streams "$2" -show_data_hash crc32 -show_entries packet=data_hash \
        -of csv=p=0 "$1" | grep CRC
}

# As an Azure Kinect's recorder lays it out: MJPEG colour, then depth and infrared as big-endian
# samples, a track of motion data under a codec name of its own, a calibration file and tags.
make_kinect() {
    make_clip 12
    make_color 12 color.mkv -c:v mjpeg
    echo '{"CalibrationInformation": {}}' >calibration.json
    printf '%s\n00:00:00,%s --> 00:00:00,399\nimu%s\n\n' 1 010 1 2 200 2 >imu.srt
    ffmpeg -i color.mkv "${RAW[@]}" -i imu.srt -filter_complex '[1]split[d][i];[i]vflip[ir]' \
        -map 0 -map '[d]' -map '[ir]' -map 2 -c:v rawvideo -pix_fmt gray16be -c:v:0 copy -c:s copy \
        -allow_raw_vfw 1 -write_crc32 0 -metadata:s:0 title=COLOR -metadata:s:1 title=DEPTH \
        -metadata:s:2 title=IR -metadata:s:3 title=IMU -metadata K4A_DEPTH_MODE=NFOV_UNBINNED \
        -attach calibration.json -metadata:s:4 mimetype=application/octet-stream text.mkv
    py 'import struct
data = open("text.mkv", "rb").read().replace(b"S_TEXT/UTF8", b"S_K4A/IMU\0\0")
bitmap = struct.Struct("<iihh4s").pack
open("kinect.mkv", "wb").write(data.replace(bitmap(32, -24, 1, 16, b""), bitmap(32, 24, 1, 16, b"b16g")))'
}

make_pair() {
    local view
    make_clip 40
    make_color 40 c0.mp4 "${H264[@]}"
    make_color 40 c1.ts "${H264[@]}" -vf negate
    for view in 0 1; do
        for _ in {1..40}; do echo "1 0 0 0.0$view 0 1 0 0 0 0 1 0"; done >poses$view.txt
    done
    PAIR=("${CLIP[@]}" --unit 0.001 --intrinsics '30,30,16,12' --fps 30 --keyint 8 --effort 1
        clip.raw --poses poses0.txt --color c0.mp4 --next-view clip.raw --poses poses1.txt --color c1.ts)
    terrace encode -q "${PAIR[@]}" -o pair.mkv
}

# ---- Reading ----

test_a_grey_track_after_colour_is_the_depth_with_its_times() {
    make_clip 6
    make_color 6 color.mp4 "${H264[@]}" -bf 0
    ffmpeg -i color.mp4 "${RAW[@]}" -map 0 -map 1 -c:v:0 copy -c:v:1 ffv1 -fps_mode passthrough \
        -filter:v:1 'setpts=PTS+gte(N\,3)*2/TB' gap.mkv
    terrace encode gap.mkv -o x.trc
    as_raw x.trc | cmp - clip.raw
    terrace decode x.trc -o out/ --list list.txt
    equal "$(awk '!/^#/ { print $1 + 0 }' list.txt | xargs)" '0 0.033 0.067 2.1 2.133 2.167'
    terrace decode x.trc -o back.mkv
    equal "$(ffprobe -v error -show_entries packet=pts -of csv=p=0 back.mkv | xargs)" '0 33 67 2100 2133 2167'
    terrace encode - -o - <gap.mkv | as_raw - | cmp - clip.raw
    terrace encode <(cat gap.mkv) --frames 4: -o - | as_raw - | cmp - <(clip_frames 4 6)
}

test_depth_is_exact_from_any_lossless_video() {
    make_clip 3
    ffmpeg "${RAW[@]}" -c:v rawvideo a.nut
    ffmpeg "${RAW[@]}" -c:v ffv1 a.avi
    ffmpeg "${RAW[@]}" -c:v png a.mov
    for name in a.nut a.avi a.mov; do
        terrace encode $name -o - | as_raw - | cmp - clip.raw
    done
    ffmpeg -f rawvideo -pix_fmt gray12le -s 32x24 -i clip.raw -c:v libx265 \
        -x265-params lossless=1:log-level=none a.hevc
    terrace encode a.hevc -o x.trc
    as_raw x.trc | cmp - clip.raw
    terrace decode x.trc -o x.mkv
    equal "$(ffprobe -v error -show_entries stream=codec_name,pix_fmt -of csv=p=0 x.mkv)" ffv1,gray12le
    make_color 3 color.mp4 "${H264[@]}"
    refuses 1 'it is a colour picture' terrace encode color.mp4 -o y.trc
}

test_any_video_is_colour_and_is_copied() {
    make_clip 30
    local name
    make_color 30 a.mp4 "${H264[@]}"
    make_color 30 a.avi -c:v mpeg4 -bf 2
    for name in a.mkv a.ts a.h264 a.flv; do
        ffmpeg -i a.mp4 -c copy $name
    done
    make_color 30 a.hevc -c:v libx265 -preset ultrafast -x265-params log-level=none
    make_color 30 a.webm -c:v libvpx-vp9 -deadline realtime
    make_color 30 a.mpg -c:v mpeg2video -bf 2
    make_color 30 huffyuv.avi -c:v ffvhuff -pix_fmt yuv420p
    ffmpeg -r 30 -i a.hevc -c copy -use_editlist 0 wrapped.mp4
    cp a.ts unnamed
    terrace encode clip.raw "${CLIP[@]}" -o depth.trc
    for name in a.mp4 a.mkv a.ts a.h264 a.avi a.flv a.hevc a.webm a.mpg huffyuv.avi wrapped.mp4 unnamed; do
        planes $name >expected
        still depth.trc --color $name | cmp - expected
        terrace encode -q depth.trc --color $name --effort 1 -o out.mkv --force
        planes out.mkv | cmp - expected
        still out.mkv | cmp - expected
    done
    terrace encode clip.raw "${CLIP[@]}" --color - --psnr 40 -o piped.mkv < <(cat a.mkv)
    cmp <(packets piped.mkv 0) <(packets a.mkv 0)
    cat a.mkv a.mkv >twice.mkv
    refuses 1 'go back' still depth.trc depth.trc --color twice.mkv >seen
    clip_frames 0 29 >short.raw
    refuses 1 '30 colour frames for 29' terrace encode short.raw "${CLIP[@]}" --color a.mp4 -o x.trc
}

test_colour_keeps_its_matrix_and_any_pixel_format() {
    make_clip 1
    local options
    for options in '-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv444p -c:v ffv1' \
        '-pix_fmt bgr0 -c:v ffv1' '-pix_fmt nv12 -c:v rawvideo' '-pix_fmt yuvj422p -c:v mjpeg -q:v 1'; do
        # shellcheck disable=SC2086 # several options
        ffmpeg -y -f lavfi -i color=0x20c040:32x24,format=rgb24 -frames:v 1 $options a.mkv
        terrace encode clip.raw "${CLIP[@]}" --color a.mkv -o both.mkv --force
        terrace render both.mkv --shift 0 -o - --format ppm | tail -c 3 |
            od -An -tu1 | awk '{ exit ($1 - 32)^2 + ($2 - 192)^2 + ($3 - 64)^2 > 12 }'
    done
}

test_an_ambiguous_file_lists_its_tracks() {
    make_clip 2
    make_color 2 color.mkv "${H264[@]}"
    ffmpeg "${RAW[@]}" -map 0 -map 0 -filter:v:0 vflip -c:v ffv1 two.mkv
    refuses 1 'give --track N' terrace encode two.mkv -o x.trc
    contains stderr '0: ffv1 32x24 gray16le' '1: ffv1 32x24 gray16le'
    refuses 1 '--track 2 names no video track' terrace encode two.mkv --track 2 -o x.trc
    refuses 1 'has no terrace track' terrace decode two.mkv -o x.npy
    terrace encode two.mkv --track 1 -o one.mkv
    as_raw one.mkv | cmp - clip.raw
    equal "$(terrace compare two.mkv one.mkv --track 1 --json | json identical)" true

    terrace encode clip.raw "${CLIP[@]}" --frames 1: -o other.mkv
    mkvmerge -q -o both.mkv other.mkv -d 1 one.mkv
    refuses 1 'holds several terrace streams' terrace info both.mkv
    as_raw both.mkv --track 0 | cmp - <(clip_frames 1 2)
    as_raw both.mkv --track 1 | cmp - clip.raw
    make_color 2 negative.mp4 "${H264[@]}" -vf negate
    mkvmerge -q -o colors.mkv -d 1 one.mkv negative.mp4 color.mkv
    refuses 1 'give --color-track N' still colors.mkv
    still colors.mkv --color-track 2 | cmp - <(planes color.mkv)
}

test_a_playlist_opens_nothing() {
    make_clip 2
    make_color 2 a.ts "${H264[@]}"
    /usr/bin/python3 -c 'import os, socket
server = socket.create_server(("127.0.0.1", 0))
server.settimeout(60)
os.write(1, b"%d\n" % server.getsockname()[1])
server.accept()
open("connected", "w")' >port &
    # shellcheck disable=SC2064 # the process is known now
    trap "kill $! 2>/dev/null || true" EXIT
    eventually test -s port
    local address name
    address=http://127.0.0.1:$(<port)/a.ts
    printf '#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s\n#EXT-X-ENDLIST\n' "$address" >a.m3u8
    printf 'ffconcat version 1.0\nfile a.ts\n' >local.mp4
    cp a.m3u8 remote.mp4
    for name in a.m3u8 remote.mp4 local.mp4; do
        refuses 1 'is a playlist' terrace encode $name -o x.trc
    done
    refuses 1 "$address" terrace encode "$address" -o x.trc
    absent connected x.trc
    cp a.ts concat:a.ts
    rm a.ts
    terrace encode clip.raw "${CLIP[@]}" --color concat:a.ts -o x.trc
}

test_a_huge_frame_is_refused_from_its_header() {
    make_clip 1
    ffmpeg "${RAW[@]}" -c:v ffv1 a.mkv
    mkvpropedit -q a.mkv -e track:1 -s pixel-width=16000 -s pixel-height=16000
    refuses 1 '--max-pixels' terrace encode a.mkv -o x.trc
}

test_the_libraries_are_loaded_only_for_a_container() {
    make_clip 1
    LD_DEBUG=files terrace encode clip.raw "${CLIP[@]}" -o x.trc 2>plain
    LD_DEBUG=files terrace decode x.trc -o x.y4m 2>>plain
    LD_DEBUG=files terrace decode x.trc -o x.mkv 2>container
    contains container libavformat
    ! grep libav plain
}

# ---- Writing ----

test_a_kinect_recording_keeps_everything_else() {
    make_kinect
    terrace encode kinect.mkv -o out.mkv
    terrace encode - --output-format mkv -o - < <(cat kinect.mkv) | cat >piped.mkv
    terrace decode out.mkv -o back.mkv
    ffmpeg -i back.mkv -map 0:3 -f rawvideo -pix_fmt gray16le - | cmp - clip.raw
    for name in out.mkv piped.mkv back.mkv; do
        cmp <(packets $name 0) <(packets kinect.mkv 0)
        cmp <(packets $name 1) <(packets kinect.mkv 2)
        cmp <(packets $name 2) <(packets kinect.mkv 3)
        equal "$(terrace compare kinect.mkv $name --json | json identical)" true
        equal "$(ffprobe -v error -select_streams 1 -show_entries stream=pix_fmt -of csv=p=0 $name)" gray16be
        mkvinfo $name >listing
        contains listing 'Codec ID: S_K4A/IMU' b16g 'Name: DEPTH' 'Name: IR' NFOV_UNBINNED
        mkvextract -q $name attachments 1:attached
        cmp attached calibration.json
    done
    terrace encode back.mkv -o - | as_raw - | cmp - clip.raw
    terrace info out.mkv >listing
    contains listing "3: terrace 32x24 'DEPTH'" calibration.json
    cmp <(still out.mkv) <(still kinect.mkv)
}

test_views_are_tracks_and_survive_remuxing() {
    make_pair
    terrace encode -q "${PAIR[@]}" -o pair.trc
    equal "$(ffprobe -v error -show_entries stream=codec_tag_string -of csv=p=0 pair.mkv | grep -c TRC1)" 2
    terrace render pair.trc --color c0.mp4 --next-view --color c1.ts -o expected.y4m
    mkvmerge -q -o same.mkv pair.mkv
    mkvmerge -q -o turned.mkv --track-order 0:3,0:1,0:2,0:0 pair.mkv
    mkvmerge -q -o bare.mkv --no-track-tags --no-cues pair.mkv
    for name in pair.mkv same.mkv turned.mkv bare.mkv; do
        as_raw $name --view 1 | cmp - clip.raw
        terrace render $name -o - | cmp - expected.y4m
        equal "$(terrace info $name --json | json size)" "$(stat -c %s pair.trc)"
    done
    terrace render - -o - < <(cat same.mkv) | cmp - expected.y4m
    terrace render - --frames 30: -o - < <(cat same.mkv) | cmp - <(terrace render pair.mkv --frames 30: -o -)
    terrace render pair.mkv --view 1 --move 0,0,0 -o - --format raw --output-pix-fmt yuv420p >seen
    terrace render pair.trc --view 1 --move 0,0,0 --color c1.ts -o - --format raw --output-pix-fmt yuv420p | cmp - seen
    planes same.mkv | cmp - <(planes c0.mp4)
    terrace render pair.mkv --frames 3 -o cloud.ply
    grep -aq 'uchar red' cloud.ply
    terrace encode pair.mkv --view 1 --next-view pair.mkv --view 0 --effort 1 -o swapped.mkv
    terrace render swapped.mkv --view 0 --move 0,0,0 -o - --format raw --output-pix-fmt yuv420p | cmp - seen
    mkvmerge -q -o first.mkv -d 0,2 pair.mkv
    as_raw first.mkv --view 0 | cmp - clip.raw
    terrace encode -q "${PAIR[@]}" --threads 3 -o again.mkv
    cmp again.mkv pair.mkv
}

test_a_range_of_frames_takes_its_own_colour() {
    make_clip 60
    make_color 60 a.mp4 "${H264[@]}"
    terrace encode clip.raw "${CLIP[@]}" --color a.mp4 --frames 27:33 -o part.mkv
    still part.mkv | cmp - <(planes a.mp4 -vf 'select=between(n\,27\,32)')
    holds "$(packets part.mkv 0 | wc -l) < 16"
    # mkvmerge gathers sound in blocks, which run ahead of the pictures.
    ffmpeg "${RAW[@]}" -c:v ffv1 gray.mkv
    ffmpeg -f lavfi -i sine=d=2 sound.aac
    mkvmerge -q -o all.mkv sound.aac gray.mkv a.mp4
    for end in 2 9 20; do
        terrace encode all.mkv --frames :$end -o head.mkv --force
        still head.mkv | cmp - <(planes a.mp4 -frames:v $end)
    done
    ffmpeg -ss 0.5 -i a.mp4 -c copy edited.mp4
    clip_frames 0 45 >rest.raw
    terrace encode rest.raw "${CLIP[@]}" --color edited.mp4 -o edited.mkv
    still edited.mkv | cmp - <(planes edited.mp4)
}

test_open_groups_of_pictures_can_be_entered_anywhere() {
    make_clip 400
    make_color 400 a.mp4 -c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=16:open-gop=1
    terrace encode clip.raw "${CLIP[@]}" --color a.mp4 --effort 1 -o a.mkv
    planes a.mp4 >all
    local first bytes=$((64 * 48 * 3 / 2))
    for first in 15 16 17 365 368; do
        dd if=all bs=$bytes skip=$first count=5 status=none >expected
        still a.mkv --frames $first:$((first + 5)) | cmp - expected
        terrace encode a.mkv --frames $first:$((first + 5)) -o part.mkv --force
        still part.mkv | cmp - expected
    done
    for threads in 1 3; do
        terrace encode a.mkv --color a.mkv --frames 10:40 --keyint 5 --psnr 40 --profile paper --threads $threads -o $threads.mkv
    done
    cmp 1.mkv 3.mkv
}

test_colour_is_paired_as_it_was_when_encoding() {
    make_clip 8
    terrace encode clip.raw "${CLIP[@]}" -o - | terrace decode - -o d/%d.png
    for i in {0..7}; do echo "$((1305031102 + i * i)).123456789 d/$i.png"; done >depth.txt
    make_color 8 a.mp4 "${H264[@]}"
    terrace encode depth.txt --color a.mp4 -o timed.mkv
    still timed.mkv | cmp - <(planes a.mp4)
    equal "$(terrace info timed.mkv | awk '/^last/ { print $NF }')" "$(tail -1 depth.txt | cut -d' ' -f1)"
    make_color 4 half.mp4 -r 15 "${H264[@]}"
    terrace encode clip.raw "${CLIP[@]}" --fps 30 --color half.mp4 -o half.mkv
    still half.mkv | cmp - <(still clip.raw "${CLIP[@]}" --fps 30 --color half.mp4)

    terrace encode depth.txt -o - | terrace decode - -o ffv1.mkv
    terrace encode ffv1.mkv -o - | terrace info - | grep 1305031151.123
    terrace encode depth.txt --color d/ -o pictures.mkv 2>stderr
    contains stderr 'is not stored'
}

test_a_concealed_frame_has_its_own_colour() {
    make_clip 12
    make_color 12 a.mp4 "${H264[@]}"
    terrace encode clip.raw "${CLIP[@]}" --fps 30 --keyint 4 --color a.mp4 -o a.mkv
    spoil a.mkv 1 0
    spoil a.mkv 1 9
    refuses 1 'lost' still a.mkv --conceal >seen
    cmp seen <(planes a.mp4)
}

test_a_long_file_is_not_read_to_reach_its_end() {
    make_clip 3000
    make_color 3000 a.mp4 "${H264[@]}" -preset ultrafast -crf 1
    terrace encode clip.raw "${CLIP[@]}" --color a.mp4 --effort 1 --keyint 10 -o long.mkv
    mkvmerge -q -o remuxed.mkv long.mkv
    for name in long.mkv remuxed.mkv; do
        for first in 300 1511 2995; do
            as_raw $name --frames $first:$((first + 5)) | cmp - <(clip_frames $first $((first + 5)))
        done
        # A shell's count of bytes read includes those of the children that it has waited for.
        bytes=$(terrace decode -q $name --frames 2995: -o x.npy -f && awk '/^rchar/ { print $2 }' /proc/$BASHPID/io)
        holds "$bytes < $(stat -c %s $name) / 2"
    done
    still remuxed.mkv --frames 2001:2004 | cmp - <(planes a.mp4 -vf 'select=between(n\,2001\,2003)')
    refuses 1 'has 3000 frames' terrace decode long.mkv --frames 3000: -o y.npy

    terrace encode clip.raw "${CLIP[@]}" --frames :400 --effort 1 --keyint 10 -o head.mkv
    terrace encode clip.raw "${CLIP[@]}" --frames 400: --effort 1 --keyint 10 -o tail.mkv
    mkvmerge -q -o joined.mkv head.mkv + tail.mkv
    as_raw joined.mkv --frames 2000:2002 | cmp - <(clip_frames 2000 2002)
}

test_a_live_pipe_gives_each_frame_at_once() {
    make_clip 2
    mkfifo camera
    terrace encode camera "${CLIP[@]}" --output-format mkv -o - | terrace decode - -o out/%d.pgm &
    exec 3>camera
    clip_frames 0 1 >&3
    eventually test -e out/0.pgm
    clip_frames 1 2 >&3
    exec 3>&-
    wait $!
    equal "$(terrace compare clip.raw out/ "${CLIP[@]}" --json | json identical)" true
}

test_a_signal_ends_a_recording_with_a_whole_file() {
    make_clip 20
    make_color 20 a.mp4 "${H264[@]}"
    mkfifo camera
    terrace encode camera "${CLIP[@]}" --color a.mp4 -o a.mkv &
    exec 3>camera
    clip_frames 0 5 >&3
    eventually bash -c 'terrace info a.mkv.part | grep "^frames *5"'
    kill -TERM $!
    wait $!
    as_raw a.mkv | cmp - <(clip_frames 0 5)
    still a.mkv | cmp - <(planes a.mp4 -frames:v 5)
}

test_rendered_video_keeps_time() {
    mkscene -q --size 32x24 --frames 3 -o scene >/dev/null
    ffmpeg -v error -framerate 10 -i scene/color_%03d.png -pix_fmt yuv420p slow.mp4
    terrace encode -q scene/depth_%03d.png --color slow.mp4 -o slow.mkv
    terrace render -q slow.mkv --shift 0 -o inner.y4m
    terrace render -q scene/depth_%03d.png --color slow.mp4 --shift 0 -o outer.y4m
    equal "$(head -qn 1 inner.y4m outer.y4m | grep -c ' F10:1 ')" 2
    printf '%s scene/depth_00%d.png\n' 0 0 0.5 1 0.7 2 >depth.txt
    terrace render -q depth.txt --color scene/color_%03d.png --shift 0 -o timed.mkv
    equal "$(ffprobe -v error -show_entries packet=pts -of csv=p=0 timed.mkv | xargs)" '0 500 700'
}

test_rendered_views_and_floats() {
    make_clip 3
    make_color 3 a.mp4 "${H264[@]}"
    terrace render clip.raw "${CLIP[@]}" --holes none --color a.mp4 --shift 0 -o view.mkv
    planes view.mkv | cmp - <(planes a.mp4)
    py 'np.save("f.npy", np.ones((4, 5), "f4") / 3)'
    terrace encode f.npy -o f.mkv
    refuses 1 'cannot hold float depth' terrace decode f.mkv -o back.mkv
    refuses 2 'each view needs its colour' terrace render f.mkv --shift 0 -o x.png
}

# ---- Damage ----

# offset_of FILE STREAM N: where that track's packet N lies.
offset_of() {
    ffprobe -v error -select_streams "$2" -show_entries packet=pos -of csv=p=0 "$1" | sed -n "$(($3 + 1))s/,*$//p"
}

# spoil FILE STREAM N: damages that packet.
spoil() {
    printf 'wrong' | dd of="$1" bs=1 seek=$(($(offset_of "$@") + 12)) conv=notrunc status=none
}

test_a_cut_file_gives_its_whole_frames_and_fails() {
    make_clip 20
    make_color 20 color.mp4 "${H264[@]}" -movflags faststart
    terrace encode clip.raw "${CLIP[@]}" --color color.mp4 -o whole.mkv
    ffmpeg "${RAW[@]}" -c:v ffv1 -level 3 gray.mkv
    planes color.mp4 >color.yuv
    for past in -3 40; do
        head -c $(($(offset_of whole.mkv 1 12) + past)) whole.mkv >cut.mkv
        refuses 1 'cut short' terrace decode cut.mkv -o out$past.raw
        cmp out$past.raw <(clip_frames 0 12)
        refuses 1 'cut short' terrace decode - -o piped$past.raw < <(cat cut.mkv)
        cmp piped$past.raw out$past.raw
        refuses 1 'cut short' terrace info cut.mkv >listing
        refuses 1 'cut short' still cut.mkv >seen
        holds "$(stat -c %s seen) >= 9 * 64 * 48 * 3 / 2"
        cmp -n "$(stat -c %s seen)" seen color.yuv

        head -c $(($(offset_of gray.mkv 0 12) + past)) gray.mkv >cut.mkv
        refuses 1 'cut short' terrace encode cut.mkv -o x$past.mkv
        as_raw x$past.mkv.part | cmp - <(clip_frames 0 12)
    done
    head -c "$(offset_of color.mp4 0 12)" color.mp4 >cut.mp4
    refuses 1 'cut short' terrace encode clip.raw "${CLIP[@]}" --color cut.mp4 -o y.trc
    head -c 100 whole.mkv >header.mkv
    refuses 1 'header.mkv' terrace decode header.mkv -o y.raw
}

test_damage_never_gives_wrong_depth() {
    make_clip 12
    terrace encode clip.raw "${CLIP[@]}" --keyint 4 -o a.mkv
    ffmpeg "${RAW[@]}" -c:v ffv1 -level 3 gray.mkv
    spoil a.mkv 0 5
    spoil gray.mkv 0 5
    refuses 1 'lost' terrace decode a.mkv -o out.raw
    cmp out.raw <(clip_frames 0 5 && clip_frames 8 12)
    refuses 1 'damaged' terrace encode gray.mkv -o x.trc
    as_raw x.trc.part | cmp - <(clip_frames 0 5)
}

if ! grep -q . "$BUILD/obj/ffmpeg.versions"; then
    test_a_build_without_ffmpeg_says_so() {
        make_clip 1
        ffmpeg "${RAW[@]}" -c:v ffv1 a.mkv
        refuses 1 'built without' terrace encode a.mkv -o x.trc
        refuses 1 'built without' terrace encode clip.raw "${CLIP[@]}" -o x.mkv
    }
    set -- test_a_build_without_ffmpeg_says_so
fi
run_tests "$@"
