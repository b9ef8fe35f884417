#!/bin/bash
# terrace segment: its labels, picture, JSON and scores.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

CAMERA=(--intrinsics '200,200,40,30' --unit 0.001)

# A wall at 2 m with a hole, and a panel on the plane 0.6 x + 0.8 z = 0.8 m.
write_room() {
    py '
y, x = np.mgrid[:60, :80]
panel = (x >= 20) & (x < 50) & (y >= 10) & (y < 40)
depth = np.where(panel, 800 / (0.8 + 0.6 * (x - 40) / 200), 2000).round().astype("u2")
depth[50:55, 60:70] = 0
np.save("depth.npy", depth)
np.save("truth.npy", ((1 + panel) * (depth > 0)).astype("u1"))
open("color.ppm", "wb").write(b"P6 80 60 255\n" + np.repeat(y // 30 * 200, 3).astype("u1").tobytes())'
}

# counts TOLERANCE: that row of the table on standard input.
counts() {
    awk -v row="$1%" '$1 == row { print $2, $3, $4, $5, $6, $7 }'
}

test_planes_are_described_in_metres() {
    write_room
    terrace segment depth.npy --method planes "${CAMERA[@]}" --json --truth truth.npy >report
    py '
import json
report = json.load(open("report"))
panel, wall = sorted(report["frames"][0]["regions"], key=lambda region: region["pixels"])
assert (panel["pixels"], wall["pixels"]) == (900, 3850)
assert panel["box"] == {"x": 20, "y": 10, "width": 30, "height": 30}
assert np.allclose(panel["plane"]["normal"] + [panel["plane"]["distance"]], [-0.6, 0, -0.8, 0.8], atol=0.003)
assert np.allclose(wall["plane"]["normal"] + [wall["plane"]["distance"]], [0, 0, -1, 2])
assert 0.0001 < panel["plane"]["rms"] < 0.0004
assert [(row["tolerance"], row["correct"]) for row in report["scores"]] == [(t, 2) for t in (51, 60, 70, 80, 90, 95)]'
}

test_labels_are_a_16_bit_png_that_repeats() {
    write_room
    terrace segment depth.npy --color color.ppm -o labels.png
    terrace segment depth.npy --color color.ppm --method joint -o again.png
    cmp labels.png again.png
    equal "$(od -An -tu1 -j24 -N2 labels.png | xargs)" "16 0"
    equal "$(terrace segment depth.npy --color color.ppm --truth labels.png | counts 95)" "15 15 0 0 0 0"
    terrace segment depth.npy --color color.ppm --seed 1 -o other.png
    ! cmp -s labels.png other.png || fail "the seed changes nothing"
}

test_picture_shows_regions_outlines_and_holes() {
    write_room
    terrace segment depth.npy --method planes --picture shaded.ppm
    terrace segment depth.npy --method planes --color color.ppm --picture tinted.ppm
    py '
shaded, tinted = (np.fromfile(name, "u1")[-14400:].reshape(60, 80, 3).astype(int) for name in sys.argv[1:])
for picture in shaded, tinted:
    assert not picture[52, 65].any()
    assert abs(picture[20, 30] - picture[20, 5]).sum() > 50
    assert picture[20, 20].sum() < picture[20, 21].sum() / 2
assert (shaded[5, 5] == shaded[55, 5]).all() and (tinted[5, 5] < tinted[55, 5]).all()' shaded.ppm tinted.ppm
}

# Each run of a row is a cluster of its own, so the machine's regions are known.
test_hoover_classes() {
    py '
def row(values, lengths): return np.repeat(values, lengths)[None]
np.save("depth.npy", row([1, 2, 3, 4, 5, 0, 6, 7], [100, 50, 50, 100, 65, 35, 98, 2]).astype("u1"))
np.save("truth.npy", row([1, 2, 3, 4, 5, 6], [100, 100, 50, 50, 100, 100]).astype("u1"))'
    terrace segment depth.npy --method depth --intrinsics 1e9,1e9,0,0 --clusters 7 --truth truth.npy >table
    equal "$(counts 60 <table)" "6 2 2 1 0 0"
    equal "$(counts 70 <table)" "6 1 2 1 1 1"
}

test_sequences_are_numbered_and_scores_summed() {
    write_room
    mkdir depth truth
    for frame in 1 2 10; do
        cp depth.npy "depth/\"$frame.npy"
        cp truth.npy "truth/$frame.npy"
    done
    terrace segment depth --method planes -o labels_%d.png --picture look_%d.png --truth truth >table
    equal "$(counts 80 <table)" "6 6 0 0 0 0"
    cmp labels_0.png labels_2.png
    cmp look_0.png look_2.png
    equal "$(terrace segment depth --frames 1: --json | json frames 1 name)" '"10.npy'
    refuses 1 "1 label map for 3 depth frames" terrace segment depth --truth truth.npy
}

test_degenerate_frames_give_valid_json() {
    py '
np.save("one.npy", np.full((1, 1), 5, "u1"))
np.save("empty.npy", np.full((9, 9), np.nan, "f4"))'
    for method in joint depth planes; do
        equal "$(terrace segment one.npy --method $method --json --picture one.png --force | json frames 0 regions 0 plane)" null
        equal "$(terrace segment empty.npy --method $method --json --picture empty.png --force | json frames 0 regions)" "[]"
    done
}

test_refusals_leave_no_output() {
    write_room
    py 'np.save("small.npy", np.ones((2, 2), "u1"))'
    refuses 2 "nothing to write" terrace segment depth.npy
    refuses 2 "--color" terrace segment depth.npy --method color -o labels.png
    refuses 2 "odd" terrace segment depth.npy --method planes --window 4 -o labels.png
    refuses 2 "standard output" terrace segment depth.npy --json -o - --format png
    refuses 2 "each its own" terrace segment depth.npy -o labels.png --picture labels.png
    refuses 1 "is 2x2" terrace segment depth.npy --truth small.npy -o labels.png
    absent labels.png labels.png.part
}

test_a_jpeg2000_residual_carries_the_detail() {
    mkscene --seed 21 --look segmented --size 320x240 -o scene >/dev/null
    local quality
    for quality in '--psnr 48' '--psnr 54' '--bpp 0.3'; do
        # shellcheck disable=SC2086
        terrace encode scene/depth_000.png --holes none --residual jpeg2000 $quality --force -o x.trc
        terrace info x.trc --json >info.json
        holds "$(py 'import json; print(json.load(open("info.json"))["bytes"]["residual"])') > 0.08 * $(wc -c <x.trc)"
    done
}

run_tests "$@"
