#!/usr/bin/env bash
# The recipe of each conformance stream. Makes and lists those that are not there yet, and never
# touches the others. Most are tiny, because they also seed the decoder's fuzzer.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
PATH=${BUILD:-$PWD/build}:$PATH
touch "$STREAMS/list.txt"

is_new() {
    [[ ! -e $STREAMS/$1.trc ]] && ! grep -q "^$1 " "$STREAMS/list.txt"
}

# add NAME FILE [FRAMES]: the decoder must give those frames, and the refusal that the name says.
add() {
    local line expected=$1
    mkdir -p "$STREAMS/${1%/*}"
    cp "$2" "$STREAMS/$1.trc"
    line=$(describe "$1" decoder-alone)
    [[ $1 == invalid/* ]] || expected=invalid/ok-
    if [[ $expected != invalid/${line##* }-* ]] || ! cmp "$work/frames" "${3:-$work/frames}"; then
        rm "$STREAMS/$1.trc"
        echo "$1 does not decode as it should: $line $(cat "$work/message")" >&2
        exit 1
    fi
    echo "$line" >>"$STREAMS/list.txt"
}

# scene NAME ARGUMENT...: what `terrace encode` makes of the arguments.
scene() {
    is_new "scenes/$1" || return 0
    terrace encode -q -f -o "$work/new.trc" "${@:2}"
    add "scenes/$1" "$work/new.trc"
}

random() {
    local name
    for name in "$@"; do
        is_new "random/$name" || continue
        random-stream "$name" "$work/new.trc" "$work/new.frames"
        add "random/$name" "$work/new.trc" "$work/new.frames"
    done
}

for look in clean graph-cut kinect lidar phone; do
    mkscene -q --look "$look" --size 24x20 --frames 3 -o "$work/$look" >/dev/null
    scene "$look-lossy" "$work/$look"/depth_* --psnr 40 --effort 4
done
for effort in 1 2 4 6 7 9; do
    scene "exact-$effort" "$work"/graph-cut/depth_* --effort "$effort" --holes none --frames 0:2
    scene "bounded-$effort" "$work"/kinect/depth_* --effort "$effort" --max-error 2% --frames 0:2
done
mkscene -q --seed 2 --size 40x32 --frames 41 --still-objects -o "$work/moving" >/dev/null
scene moving "$work"/moving/depth_*[024]0.png --psnr 50 --effort 4
scene moving-quick "$work"/moving/depth_*0[0-3].png --psnr 50 --effort 1
scene moving-exact "$work"/moving/depth_*0[01].png --effort 7
scene paper "$work"/clean/depth_* --profile paper --psnr 40 --frames 0:2
scene paper-bounded "$work"/graph-cut/depth_* --profile paper --max-error 4 --frames 0:1
scene corrected "$work"/phone/depth_* --psnr 36 --max-error 150 --grid 4 --keep-names \
    --intrinsics 52.5,52.5,11.5,9.5 --unit 0.001 --fps 30
mkscene -q --seed 3 --look stereo --size 96x72 -o "$work/stereo" >/dev/null
scene touched "$work"/stereo/depth_* --color "$work"/stereo/color_* --tune synthesis --shift 0.1 --bpp 0.4
mkscene -q --seed 5 --look segmented --size 192x144 --frames 3 -o "$work/larger" >/dev/null
scene larger "$work"/larger/depth_* --psnr 44 --holes none
scene larger-quick "$work"/larger/depth_* --psnr 44 --holes none --effort 1
scene larger-bounded "$work"/larger/depth_* --max-error 3 --holes none --frames 0:1

/usr/bin/python3 - "$work" <<'PYTHON'
import sys
import numpy as np

y, x = np.mgrid[:16, :24]
slope = (1 + x / 7 + (y > x / 2)).astype("f4")
slope[2, 3:7] = np.nan, np.inf, -0.0, 1e10
np.save(sys.argv[1] + "/floats.npy", np.stack([slope, slope, slope * 1.01]))
np.save(sys.argv[1] + "/marked.npy", np.where(x < 4, 65535, 1000 + 9 * y + x * x).astype("u2"))
np.save(sys.argv[1] + "/signed.npy", (x * x - 40 * y).astype("i2"))
np.save(sys.argv[1] + "/noise.npy", np.random.default_rng(1).integers(0, 65536, (4, 4), "u2"))
y, x = np.mgrid[:480, :640]
np.save(sys.argv[1] + "/wide.npy", (x // 160 * (y // 120)).astype("u1"))
y, x = np.mgrid[:64, :80]
blob = lambda u, v: np.where((abs(u - 40) < 24) & (abs(v - 32) < 24), 200 * np.sin(u / 5) * np.cos(v / 4), 2000)
ground = 300 * np.sin(x / 4) * np.sin(y / 3) * (blob(x, y) == 2000)
np.save(sys.argv[1] + "/object.npy", np.stack([1000 + ground + blob(x - 3 * i, y) for i in range(2)]).astype("u2"))
# Exceptions in flat places: where ranks differ only above 16 bits, and amid noise.
y, x = np.mgrid[:292, :256]
high = np.where(y < 260, y * 256 + x, 65536 * ((x // 23 + y // 9) % 2))
np.save(sys.argv[1] + "/high.npy", (high + 0x3F800000).astype("u4").view("f4"))
y, x = np.mgrid[:64, :96]
dice = np.random.default_rng(1)
flat = (x % 16 < 11) & (y % 8 < 5) & (dice.random(x.shape) > 0.03)
np.save(sys.argv[1] + "/patches.npy", np.where(flat, 128, dice.integers(1, 256, x.shape)).astype("u1"))
PYTHON
scene blocks "$work/object.npy" --psnr 50
scene banded-exact "$work/wide.npy" --effort 1
scene floats "$work/floats.npy"
scene floats-lossy "$work/floats.npy" --psnr 40
scene floats-relative "$work/floats.npy" --max-error 1%
scene floats-paper "$work/floats.npy" --profile paper --frames 0:1
scene flat-low-bits "$work/high.npy" --effort 5
scene flat-patches "$work/patches.npy" --effort 5
scene raw "$work/noise.npy"

# Version 2.
scene joint "$work"/kinect/depth_* --effort 1
mkscene -q --seed 5 --look segmented --size 96x72 --frames 2 -o "$work/left" >/dev/null
mkscene -q --seed 5 --look segmented --size 96x72 --frames 2 --sideways 0.1 -o "$work/right" >/dev/null
two_views=(--unit 0.001)
for side in left right; do
    [[ $side == left ]] || two_views+=(--next-view)
    two_views+=("$work/$side/depth_%03d.png" --color "$work/$side/color_%03d.png"
        --camera "$work/$side/camera.txt" --poses "$work/$side/poses.txt")
done
scene views-exact "${two_views[@]}" --frames 0:1
scene views-lossy "${two_views[@]}" --psnr 44
scene labels "${two_views[@]}" --tune synthesis --bpp 0.3
scene markers "$work/marked.npy" --nodata 65535 --psnr 40
scene int16 "$work/signed.npy" --max-error 2

# Each tool nearly alone, for whoever is writing a decoder.
random raw-repeat-tags-{u8,u16,f32}-{1x1,3x2} raw-tags-spliced-2x2-frames9
random uniform-{u8,u16,f32}-5x4-{1,2} uniform-{bands,predicted}-6x9-{1,2}
random uniform-holes-f32-7x5-{1..3}
random {fast,small-study0,small,large}-{1,2} {fast,small-study0,small,large}-{predicted,noise,holes,f32}-1
random {pyramid,quick}-{1..3} {pyramid,quick}-{noise,predicted,holes,regions,f32,residual,touched,bands}-{1,2}
random pyramid-{camera,blocks}-{1,2} quick-corrected-{fast,small-study0,small,large}-1

# Tools together.
random {pyramid,quick}-holes-regions-predicted-{1..4} {pyramid,quick}-holes-regions-predicted-noise-{1..5}
random {pyramid,quick}-holes-regions-predicted-{1x1,1x33,33x1}
random pyramid-holes-regions-camera-blocks-{1..8} pyramid-holes-regions-camera-blocks-noise-{1..4}
random {fast,small,large}-holes-predicted-noise-{1..3}
random any-{1..24} any-spliced-{1..3}

# Shapes at the edges of what the tools expect, and planes large enough to learn from.
random any-{1x1,1x2,2x1,2x2,3x3,1x70,70x1,2x130,300x3}-{1,2}
random {small,large}-study{6,7}-104x96-frames1 fast-study1-150x40-frames1
random pyramid-holes-regions-camera-blocks-280x40-frames2 pyramid-holes-regions-predicted-140x135-frames2
random quick-holes-regions-predicted-140x135-frames2
random pyramid-residual-130x128-frames2 uniform-pyramid-holes-regions-bands-3x64-{1,2}

# Seeds that take a rare branch or reach a rare limit, found by coverage.
random pyramid-holes-regions-camera-blocks-noise-{135,239,250} quick-holes-regions-camera-blocks-noise-214
random quick-holes-regions-camera-touched-noise-{80x6-frames2-33,90x60-frames2-19}
random pyramid-holes-regions-predicted-{1x40000-frames2-2,65535x1-frames2-1}
random quick-regions-mesh-noise-125 quick-regions-predicted-u16-144
random quick-holes-regions-predicted-320x240-frames2-1 quick-regions-mesh-{100x90-frames1-1,4400x2-frames1-5}
random fast-f32-holes-predicted-frames2-116 fast-holes-predicted-noise-frames2-111
random fast-u16-holes-predicted-noise-200x50-frames2-3 small-holes-predicted-noise-frames2-113
random small-study0-f32-holes-predicted-{frames2-106,noise-frames2-125} small-study1-f32-noise-110x100-frames1-3
random small-u16-holes-predicted-noise-{200x50-frames2-{2,7},frames2-117}
random large-f32-holes-predicted-{frames2-{113,119},noise-frames2-{103,122}}
random fast-f32-loud-{44x20-frames1-7,holes-44x20-frames1-{1,13}} large-f32-loud-holes-44x20-frames1-{2,3}
random small-f32-loud-{44x20-frames1-13,holes-44x20-frames1-8} large-u16-loud-predicted-50x20-frames2-1

# Version 2: each new tool nearly alone, then with the others.
random raw-repeat-{i16,i32,u32}-3x2 {uniform,fast,pyramid,quick}-{i16,i32,u32}-holes-1
random {uniform,fast,pyramid}-holes-markers-{u8,u16,f32,i16}-1 raw-repeat-tags-annex-2x2-frames9-{1..4}
random joint-{1,2} joint-{holes,noise,bands,f32,i32,markers,loud}-{1,2} joint-holes-noise-{1x1,1x40,300x3,200x70-frames1}
random labels-{1..3} labels-{holes,noise,predicted,f32,camera-blocks}-{1,2} labels-holes-predicted-noise-{1x1,1x33,33x1,140x135-frames2}
random raw-repeat-views-tags-2x2-{1..3} raw-repeat-views32-1x1-frames2 uniform-views-predicted-6x9-{1..6}
random {fast,small,labels,quick}-views-holes-predicted-{1,noise-1} pyramid-views-holes-regions-predicted-{{1..6},noise-{1..3}}
random pyramid-views-holes-regions-camera-blocks-{1x1,1x33,33x1,140x135-frames1}
random all-{1..24} all-spliced-{1..3} all-{1x1,1x2,2x1,3x3,1x70,70x1}-1

/usr/bin/python3 -B "$STREAMS/spell" "$work"
for file in "$work"/{unusual,invalid}/*.trc; do
    name=${file#"$work"/}
    if is_new "${name%.trc}"; then
        add "${name%.trc}" "$file"
    fi
done
