#!/usr/bin/env bash
# Signed and 32-bit integers, and doubles, in files that NumPy, tifffile and OpenCV wrote.
source "$(dirname "$0")/lib.sh"

# scene 'CODE': py with `a`, three frames of a box on a rough slope, and tifffile.
scene() {
    py 'from tifffile import imread, imwrite, TiffFile
t, y, x = np.ogrid[:3, :24, :32]
a = np.where(abs(x - t - 9) < 5, 100, 900 + 9 * y + x) + np.random.default_rng(1).integers(0, 9, (3, 24, 32))
'"$1" "${@:2}"
}

# Leaves i2.npy, i4.npy and u4.npy, with holes, and values that floats do not tell apart.
wide_files() {
    scene 'for kind, offset in ("i2", -600), ("i4", -2**30), ("u4", 2**32 - 1300):
    np.save(kind, np.where(x + y < 4, 0, a + offset).astype(kind))'
}

measure() {
    terrace compare "$1" "$2" --json | json "$3"
}

test_wide_integers_return_in_their_type_in_every_mode() {
    wide_files
    for kind in i2 i4 u4; do
        terrace encode $kind.npy -o exact.trc -f
        terrace encode $kind.npy -o bound.trc -f --max-error 2
        terrace encode $kind.npy -o share.trc -f --max-error 1%
        terrace encode $kind.npy -o rms.trc -f --rms-error 3
        terrace encode $kind.npy -o psnr.trc -f --psnr 50 --peak 1000
        terrace encode $kind.npy -o rate.trc -f --bpp 3
        for file in *.trc; do terrace decode "$file" -o "${file%.trc}.tif" -f; done
        scene 'a = np.load(sys.argv[1]); valid = a != 0
errors = {}
for name in "exact bound share rms psnr rate".split():
    b = imread(name + ".tif")
    assert b.dtype == a.dtype and np.array_equal(b != 0, valid), name
    errors[name] = abs(b.astype(float) - a)[valid]
assert errors["exact"].max() == 0 and errors["bound"].max() == 2
assert (errors["share"] <= abs(a[valid] / 100)).all()
assert 0 < np.mean(errors["rms"] ** 2) <= 9 and 0 < np.mean(errors["psnr"] ** 2) <= 10
assert a.dtype.name == sys.argv[2]' $kind.npy "$(terrace info exact.trc --json | json type)"
        equal "$(measure $kind.npy bound.trc max_error)" 2
        terrace decode exact.trc -o - | terrace encode - -o - | cmp - exact.trc
        terrace decode exact.trc -o $kind/
        equal "$(measure $kind.npy $kind/ identical)" true
    done
}

test_compare_tells_neighbouring_large_integers_apart() {
    py 'a = 2**30 + 8 * np.arange(16, dtype="i4").reshape(4, 4); np.save("a", a); a[0, 0] += 1; np.save("b", a)'
    terrace compare a.npy b.npy --json --edge-step 0.5 >out
    equal "$(json identical <out) $(json max_error <out) $(json flying_pixels <out)" 'false 1 1'
    equal "$(terrace compare b.npy b.npy --nodata 1073741825 --json | json valid_pixels)" 15
}

test_geotiff_elevations_keep_their_no_data() {
    scene 'b = np.where(x + y < 4, -32768, a - 1000)[0].astype("i2")
imwrite("dem.tif", b, compression="zlib", tile=(16, 16), extratags=[(42113, "s", 0, "-32768", False)])'
    terrace encode dem.tif --holes none --max-error 3 -o dem.trc
    terrace decode dem.trc -o back.tif
    scene 'a, b = imread("dem.tif"), imread("back.tif")
assert b.dtype == "i2" and np.array_equal(a == -32768, b == -32768) and 0 < abs(a - b.astype(int)).max() <= 3
assert TiffFile("back.tif").pages[0].tags[42113].value == "-32768"'
    equal "$(measure dem.tif dem.trc nodata)" -32768
}

test_opencv_files() {
    scene 'import cv2
cv2.imwrite("short.tif", (a[0] - 500).astype("i2")); cv2.imwrite("long.tif", (a[0] - 2**30).astype("i4"))
cv2.imwrite("double.tif", a[0] / 7)'
    for name in short long; do terrace encode $name.tif -o - | terrace decode - -o ${name}_back.tif; done
    terrace encode double.tif --max-error 0.1 -o - | terrace decode - -o double_back.tif
    py 'import cv2
for name, bound in ("short", 0), ("long", 0), ("double", 0.1):
    a, b = (cv2.imread(name + end, cv2.IMREAD_UNCHANGED) for end in (".tif", "_back.tif"))
    assert (bound or a.dtype == b.dtype) and abs(a - b).max() <= bound'
}

test_narrower_formats_are_exact_or_refused() {
    wide_files
    scene 'np.save("small", a.astype("i4")); np.save("word", a.astype("u2"))'
    terrace encode small.npy -o small.trc
    terrace encode i2.npy -o i2.trc
    terrace encode u4.npy -o u4.trc
    for output in 'p%d.png' 'e%d.exr' out.pgm out.y4m out.mkv out_32x24_gray16le.raw; do
        terrace decode small.trc -o "$output"
        equal "$(measure word.npy "$output" identical)" true
        refuses 1 'does not fit' terrace decode i2.trc -o "bad_$output"
    done
    refuses 1 'does not fit uint16' terrace decode u4.trc -o 'bad%d.png'
    refuses 1 'does not fit float32' terrace decode u4.trc -o bad.raw --pix-fmt grayf32le
    terrace decode u4.trc -o big_32x24_gray32le.raw
    terrace decode u4.trc -o 'big%d.exr'
    py 'assert open("big_32x24_gray32le.raw", "rb").read() == np.load("u4.npy").tobytes()'
    for file in big_32x24_gray32le.raw 'big%d.exr'; do
        terrace encode "$file" -o - | terrace decode - -o back.npy -f
        py 'a, b = np.load("u4.npy"), np.load("back.npy"); assert a.dtype == b.dtype and (a == b).all()'
    done
    terrace encode small.npy --bits 16 -o - | cmp - <(terrace encode word.npy -o -)
    refuses 1 'does not fit' terrace encode i2.npy --bits 16 -o x.trc
    refuses 2 --bits terrace encode small.npy --znear 1 --zfar 9 -o x.trc
    terrace encode u4.npy --znear 1 --zfar 9 --bits 32 -o x.trc
}

test_other_integers_take_a_type_that_fits() {
    scene 'np.save("tiny", (a % 256 - 128).astype("i1")); np.save("long", a - 2**30); np.save("high", a + 2**31)
imwrite("unsigned.tif", a[0].astype("u8")); np.save("both", (a - 500) * 2**22); np.save("top", a.astype("u8") + 2**63)'
    for case in tiny.npy:int16 long.npy:int32 high.npy:uint32 unsigned.tif:int32; do
        terrace encode "${case%:*}" --keep-names -o x.trc -f
        equal "$(terrace info x.trc --json | json type)" "${case#*:}"
        terrace decode x.trc -o out/
    done
    for file in tiny long high; do cmp $file.npy out/$file.npy; done
    for file in both top; do refuses 1 'all fit int32' terrace encode $file.npy -o y.trc; done
}

test_other_commands_take_wide_integers() {
    scene 'a = a[0]; np.save("word", a.astype("u2")); np.save("wide", a.astype("i4")); np.save("far", (a * 1000).astype("u4"))
np.save("labels", 1 + (a > 500)); np.save("double", a / 7)
open("color.ppm", "wb").write(b"P6 32 24 255\n" + (a % 251).astype("u1").repeat(3).tobytes())'
    for name in word wide; do
        terrace render $name.npy --color color.ppm --shift 0.002 -o $name.ppm
        terrace segment - --truth labels.npy --json <$name.npy >$name.json
    done
    cmp word.ppm wide.ppm
    cmp word.json wide.json
    refuses 1 'number the labels' terrace segment word.npy --truth far.npy
    for name in far double; do
        terrace encode $name.npy --psnr 50 -o $name.trc
        terrace inspect $name.trc --original $name.npy -o $name/
    done
    contains far/index.html uint32
}

test_curves_do_not_depend_on_an_offset() {
    scene 'np.save("near", a.astype("u2")); np.save("far", (a - 2**30).astype("i4"))'
    for name in near far; do
        rdcurve $name.npy --codecs jpeg2000 --bpp 2,4 --peak 1000 -o $name
    done
    py 'import csv
near, far = ([row["psnr"] for row in csv.DictReader(open(name))] for name in ("near.csv", "far.csv"))
assert len(near) == 2 and near == far'
}

# The last frame is farther, so that its rounding takes more of each bound than the first's.
test_bounds_hold_against_doubles() {
    scene 'a = (a / 7001 + 500) * [[[1]], [[1]], [[4]]]; a[:, 0, :3] = 0, np.nan, np.inf
np.save("a", a); imwrite("a.tif", a, photometric="minisblack")'
    terrace encode a.npy -o bound.trc --max-error 0.0003
    terrace encode a.tif -o tight.trc --max-error 0.000123
    terrace encode a.npy -o share.trc --max-error 0.00003%
    terrace encode a.tif -o rms.trc --rms-error 0.0002
    terrace encode a.npy -o psnr.trc --psnr 128
    terrace encode a.npy -o rate.trc --bpp 4
    terrace encode a.npy -o round.trc --round-to-float32
    for file in *.trc; do terrace decode "$file" -o "${file%.trc}.npy"; done
    py 'a = np.load("a.npy"); valid = np.isfinite(a) & (a != 0)
error = lambda name: abs(np.load(name + ".npy")[valid] - a[valid])
assert error("bound").max() <= 0.0003 and error("tight").max() <= 0.000123
assert (error("share") <= 3e-7 * a[valid]).all() and np.mean(error("rms") ** 2) <= 0.0002**2
assert np.mean(error("psnr") ** 2) <= 500.2**2 * 10**-12.8
assert np.array_equal(np.load("round.npy"), a.astype("f4"), equal_nan=True)
assert error("round").max() == float(sys.argv[1]) > 0' "$(measure a.npy round.trc max_error)"
    holds "$(measure a.npy psnr.trc psnr) >= 128"
    refuses 1 --round-to-float32 terrace encode a.npy -o x.trc
    refuses 1 'frame 2: float32 cannot meet' terrace encode a.npy -o y.trc --max-error 0.00005
    refuses 1 'float32 cannot meet' terrace encode a.npy -o z.trc --psnr 170
}

test_rounding_keeps_holes_and_valid_samples_apart() {
    scene 'b = a[0] / 7; lowest = np.finfo(float).min; b[0, :2] = lowest, 1e-60
imwrite("a.tif", b, extratags=[(42113, "s", 0, repr(float(lowest)), False)]); np.save("a", b)'
    terrace encode a.tif --max-error 0.01 -o - | terrace decode - -o back.npy
    py 'b = np.load("back.npy"); assert b[0, 0] == -np.inf and 0 < abs(b[0, 1]) <= 0.01'
    refuses 1 --nodata terrace encode a.npy --max-error 0.01 -o x.trc
    terrace encode a.npy --max-error 0.01 --nodata -1.7976931348623157e308 -o x.trc
}

run_tests "$@"
