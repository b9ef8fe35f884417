#!/usr/bin/env bash
# A stream that uses nothing new is format version 1. If RELEASE_1_0 names that release's `terrace`,
# it must also decode those streams, and ask for an upgrade at the others.
source "$(dirname "$0")/../cli/lib.sh"

# packet_kinds STREAM: 1 if all packets are version 1. Otherwise the others' tools: "joint", "labels",
# or "older" for one that version 1 has too.
packet_kinds() {
    py 'data, at, kinds = open(sys.argv[1], "rb").read(), 0, set()
while at < len(data):
    count = next(n for n in range(1, 6) if data[at + n] < 128)
    length = sum((data[at + 1 + i] & 127) << 7 * i for i in range(count))
    bits = "".join(f"{byte:08b}" for byte in data[at + 2 * count :][:2])
    if bits[0] == "1":
        kinds.add({"11001": "joint", "11010": "labels"}.get(bits[6:11], "older"))
    at += 2 * count + length + 4
print(*sorted(kinds) or [1])' "$1"
}

# writes PATTERN ARGUMENT...: the packet_kinds of what `terrace encode` makes of these arguments.
writes() {
    echo "encode ${*:2}"
    terrace encode -q -f -o stream.trc "${@:2}"
    local kinds
    kinds=$(packet_kinds stream.trc)
    [[ $kinds =~ ^($1)$ ]] || fail "the packets are $kinds, expected $1"
    [[ ${RELEASE_1_0:-} ]] || return 0
    local decode=(decode -q -f stream.trc --format raw -o)
    if [[ $kinds == 1 ]]; then
        terrace "${decode[@]}" new.raw
        "$RELEASE_1_0" "${decode[@]}" old.raw
        cmp new.raw old.raw
    else
        refuses 1 'upgrade terrace' "$RELEASE_1_0" "${decode[@]}" old.raw
    fi
}

make_scene() {
    mkscene -q --seed 3 --size 96x72 --frames 3 "$@" >/dev/null
}

test_one_view_is_version_1_but_for_the_new_tools() {
    local effort quality
    make_scene --look kinect -o sensor
    make_scene --look graph-cut -o estimated
    for effort in 1 2 5 9; do
        for quality in --max-error=2 --max-error=1% --psnr=45 --bpp=1.5; do
            writes 1 sensor/depth_* --effort $effort $quality
            writes '1|labels' estimated/depth_* --effort $effort $quality
        done
        ((effort == 1)) || writes 1 sensor/depth_* --effort $effort
        ((effort == 1)) || writes 1 estimated/depth_* --effort $effort
    done
}

test_the_options_of_1_0_give_version_1() {
    make_scene -o scene
    local input=(scene/depth_%03d.png --color scene/color_%03d.png)
    writes 1 "${input[@]}" --psnr 45 --camera scene/camera.txt --poses scene/poses.txt --keep-names
    writes 1 "${input[@]}" --psnr 45 --profile paper
    writes 1 "${input[@]}" --psnr 45 --residual jpeg2000 --max-error 100
    writes 1 "${input[@]}" --bitrate 200 --fps 30
    py 'y, x = np.mgrid[:24, :32]
a = (1 + x / 7 + (y > x / 2)).astype("f4")
a[2, 3:6] = np.nan, np.inf, 0
np.save("floats.npy", np.stack([a, a * 1.01]))'
    writes 1 floats.npy
    writes 1 floats.npy --psnr 50
    writes 1 floats.npy --max-error 1%
}

test_what_a_decoder_can_do_without_is_version_1() {
    make_scene --look kinect --frames 12 -o scene
    writes 1 scene/depth_* --psnr 45 --hole-error 1%
    writes 1 scene/depth_* --bitrate 8 --fps 30
    holds "$(terrace info stream.trc --json | json dropped_frames) > 0"
}

test_new_syntax_is_version_2() {
    make_scene -o left
    make_scene --sideways 0.1 -o right
    writes older left/depth_%03d.png --camera left/camera.txt --poses left/poses.txt --unit 0.001 \
        --next-view right/depth_%03d.png --camera right/camera.txt --poses right/poses.txt
    py 'y, x = np.mgrid[:24, :32]
a = 1000 + 9 * y + x + np.random.default_rng(1).integers(0, 9, x.shape)
for kind in "i2", "i4", "u4":
    np.save(kind, a.astype(kind))
np.save("marked", np.where(x < 4, 65535, a).astype("u2"))'
    writes older i2.npy
    writes older i4.npy --psnr 50
    writes older u4.npy --max-error 2
    writes older marked.npy --nodata 65535 --psnr 50
    make_scene --look kinect --size 320x240 -o sensor
    writes joint sensor/depth_* --effort 1
}

if [[ ${RELEASE_1_0:-} ]]; then
    test_the_streams_of_1_0_decode_as_it_decodes_them() {
        make_scene --look kinect -o scene
        local quality
        for quality in --lossless --max-error=2 --psnr=45; do
            "$RELEASE_1_0" encode -q -f scene/depth_* $quality -o stream.trc
            cmp <("$RELEASE_1_0" decode -q stream.trc -o - --format raw) \
                <(terrace decode -q stream.trc -o - --format raw)
        done
    }
fi

run_tests "$@"
