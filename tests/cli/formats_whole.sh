#!/usr/bin/env bash
# A reader takes all that a file holds or says so, and what a file says besides its samples returns.
source "$(dirname "$0")/lib.sh"

# tif 'CODE': py with tifffile's imread, imwrite and TiffFile, and a stack `a` of 5 frames.
tif() {
    py "from tifffile import imread, imwrite, TiffFile
a = np.random.default_rng(1).integers(1, 60000, (5, 20, 24)).astype('u2')
$1"
}

# ffmpeg_png PIX_FMT WxH NAME: the raw picture on standard input.
ffmpeg_png() {
    ffmpeg -f rawvideo -pix_fmt "$1" -s "$2" -i - "$3"
}

# trip INPUT OUTPUT [OPTION...]
trip() {
    terrace encode -q "$1" "${@:3}" -o - | terrace decode -q - -f -o "$2"
}

test_every_frame_of_a_tiff_stack_is_read() {
    tif 'a.tofile("a.raw")
imwrite("imagej.tif", a, imagej=True, truncate=True)
imwrite("imagej_be.tif", a, imagej=True, truncate=True, byteorder=">")
imwrite("imagej_pages.tif", a, imagej=True)
imwrite("shaped.tif", a, truncate=True)
imwrite("series.tif", a[:2], truncate=True)
imwrite("series.tif", a[2:], truncate=True, append="force", photometric="minisblack")
for name, options in dict(strip={}, strips=dict(rowsperstrip=7, compression="zlib", predictor=True),
                          big=dict(bigtiff=True, byteorder=">", rowsperstrip=3), flat=dict(tile=(1, 16, 16)),
                          deep=dict(tile=(2, 16, 16), compression="zlib")).items():
    imwrite(f"volume_{name}.tif", a, volumetric=True, **options)'
    for file in *.tif; do
        trip "$file" back.raw
        cmp back.raw a.raw || fail "$file"
        trip "$file" back.raw --frames 3:
        cmp back.raw <(tail -c $((2 * 960)) a.raw)
    done
    head -c -100 imagej.tif >cut.tif
    refuses 1 'keeps the 4 whole frames' terrace encode cut.tif -o x.trc
    tif 'imwrite("stale.tif", a[0], description="ImageJ=1.53\nimages=5\n", metadata=None)'
    refuses 0 'holds 1 of the 5 frames' terrace encode stale.tif -o y.trc
}

test_a_second_band_is_refused_until_one_is_chosen() {
    tif 'b = np.dstack([a[0], a[1]]); a[1].tofile("second.raw")
imwrite("pixels.tif", b, planarconfig="contig", photometric="minisblack")
imwrite("planes.tif", a[:2], planarconfig="separate", photometric="minisblack")
imwrite("five.tif", a, planarconfig="separate", photometric="minisblack")
imwrite("fourth.tif", np.dstack([a[1]] * 3 + [a[0]]), photometric="rgb")
np.save("pair", b); b.astype("<u2").tofile("pair.bytes")'
    ffmpeg_png ya16le 24x20 alpha.png <pair.bytes
    for file in *.tif pair.npy alpha.png; do
        refuses 1 --channel terrace encode "$file" -o x.trc
        refuses 1 --channel terrace compare "$file" "$file"
        trip "$file" back.raw --channel 1
        cmp back.raw second.raw
    done
    refuses 1 "no channel '2'" terrace encode pixels.tif --channel 2 -o x.trc
    printf '\3\350\0\0' | ffmpeg_png ya8 2x1 two_bytes.png
    refuses 1 'half of each 16-bit sample' terrace encode two_bytes.png -o x.trc
    printf '\7\377\0\0\5\377' | ffmpeg_png ya8 3x1 holes.png
    printf '\7\11\0\11\5\11' | ffmpeg_png ya8 3x1 constant.png
    equal "$(samples u1 holes.png), $(samples u1 constant.png)" '7 0 5, 7 0 5'
}

test_a_tile_that_is_left_out_is_holes() {
    tif 'for name, tags, hole in ("zero", [], 0), ("marked", [(42113, "s", 0, "65535")], 65535):
    imwrite(name + ".tif", (None if i == 1 else a[0, :16, :16] for i in range(3)), shape=(16, 48), dtype="u2",
            tile=(16, 16), extratags=tags)
    assert TiffFile(name + ".tif").pages[0].dataoffsets[1] == 0
    np.hstack([a[0, :16, :16], np.full((16, 16), hole, "u2"), a[0, :16, :16]]).tofile(name + ".raw")'
    for name in zero marked; do
        trip $name.tif back.raw
        cmp back.raw $name.raw
    done
}

test_what_is_not_read_is_named() {
    tif 'from tifffile import TiffWriter
for name, kind in ("sub", 0), ("preview", 1):
    with TiffWriter(name + ".tif") as out:
        out.write(a[0], subifds=1); out.write(a[1, :10, :12], subfiletype=kind)
with TiffWriter("mask.tif") as out:
    out.write(a[0]); out.write(a[1] > 999, subfiletype=4, photometric="mask")'
    refuses 0 sub-images terrace compare sub.tif sub.tif
    refuses 0 'transparency mask' terrace encode mask.tif -o mask.trc
    equal "$(terrace encode -q preview.tif -o preview.trc 2>&1)" ''
    printf '\1\2' | ffmpeg_png gray 2x1 a.png
    cat a.png <(echo more) >long.png
    refuses 0 'the 5 bytes after its image are not read' terrace compare long.png a.png
    refuses 1 'stray bytes after frame 0' terrace encode - -o piped.trc < <(cat long.png a.png)
    ffmpeg -f lavfi -i testsrc=s=32x24 -frames:v 1 -pix_fmt yuv420p colour.y4m
    refuses 1 'chroma varies in frame 0' terrace encode colour.y4m -o x.trc
    equal "$(samples u1 colour.y4m --channel 0 | wc -w)" 768
    printf 'YUV4MPEG2 W2 H1 C444\nFRAME\n\1\2\177\200\200\200' >noisy.y4m
    refuses 0 'chroma varies a little' terrace encode noisy.y4m -o x.trc
}

test_a_declared_no_data_value_is_a_hole() {
    tif 'b = (a[0] % 2000 + 100).astype("f4"); b[2, 3] = b[7, 9] = 1234.5
imwrite("inside.tif", b, extratags=[(42113, "s", 0, "1234.5")])
b[2, 3] = b[7, 9] = np.finfo("f4").min
imwrite("lowest.tif", b, extratags=[(42113, "s", 0, "-3.40282e+38")])
import struct, zlib
chunk = lambda kind, data: struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
b = a[0] % 2000 + 100; b[2, 3] = b[7, 9] = 1000; imwrite("transparent.tif", b)
rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in b))
open("transparent.png", "wb").write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 24, 20, 16, 0, 0, 0, 0))
    + chunk(b"tRNS", b"\3\xe8") + chunk(b"IDAT", rows) + chunk(b"IEND", b""))'
    for case in inside.tif:1234.5 lowest.tif:-3.40282 transparent.png:1000; do
        refuses 0 "no-data ${case#*:}" terrace encode "${case%:*}" --psnr 25 -f -o x.trc
        terrace decode x.trc -o "${case%%.*}.npy"
    done
    tif 'for name in "inside", "lowest", "transparent":
    b, back = imread(name + ".tif"), np.load(name + ".npy")
    assert np.array_equal(back == b[2, 3], b == b[2, 3]) and not np.array_equal(back, b), name'
    trip transparent.png back.png
    contains back.png tRNS
}

test_tags_and_scales_return_in_the_same_format() {
    tif 'tags = [(33550, "d", 3, (0.5, 0.25, 0)), (33922, "d", 6, (0, 0, 0, 440720.125, 3751320, 0)),
        (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32611)), (34737, "s", 0, "UTM 11N|"), (34736, "d", 1, 298.257),
        (42112, "s", 0, "<GDALMetadata/>"), (42113, "s", 0, "-9999"), (274, "H", 1, 4), (297, "H", 2, (1, 5))]
imwrite("geo.tif", a.astype("f4"), extratags=[(*tag, False) for tag in tags], byteorder=">",
        photometric="miniswhite", resolution=(2.5, 4), resolutionunit="CENTIMETER")
imwrite("plain.tif", a[0]); np.save("plain", a[0])
imwrite("imagej.tif", a, imagej=True, metadata=dict(unit="um"))
open("a.pfm", "wb").write(b"Pf\n2 1\n-0.001\n" + np.array([1, 2], "<f4").tobytes())
open("b.pfm", "wb").write(b"Pf\n2 1\n2.5\n" + np.array([3, 4], ">f4").tobytes())'
    terrace encode geo.tif -o - | terrace encode - -o again.trc --max-error 1
    terrace decode again.trc --frames 3 -o back.tif
    trip imagej.tif imagej_back.tif
    tif 'before, after = (TiffFile(name).pages[0].tags for name in ("geo.tif", "back.tif"))
for tag in 262, 274, 282, 283, 296, 297, 33550, 33922, 34735, 34736, 34737, 42112, 42113:
    assert before[tag].value == after[tag].value, tag
back = TiffFile("imagej_back.tif")
assert back.imagej_metadata["unit"] == "um" and np.array_equal([page.asarray() for page in back.pages], a)'
    refuses 0 "npy cannot hold the source's orientation" terrace decode again.trc -o back.npy
    terrace encode a.pfm b.pfm -o - | terrace decode - -o back%d.pfm
    cmp a.pfm back0.pfm
    cmp b.pfm back1.pfm
    cmp <(terrace encode plain.tif -o -) <(terrace encode plain.npy -o -)
    printf 'YUV4MPEG2 W1 H1 F25:1 It A4:3 Cmono\nFRAME\n\1' >a.y4m
    trip a.y4m back.y4m
    contains back.y4m ' It A4:3 '
}

test_kept_names_restore_each_file_as_it_was() {
    mkdir in
    tif 'imwrite("in/pages.tif", a); imwrite("in/signed.tif", (a[0] // 2).astype("i2"))
for name, b in dict(one=a[:1], last=a[0, ..., None], torch=a[:, None], wide=a.astype(">i4"), double=a[0] / 4).items():
    np.save("in/" + name, b)
a.astype(">u2").tofile("in/swapped.raw")
open("in/unit.pfm", "wb").write(b"Pf\n2 1\n1\n" + np.array([1, 2], ">f4").tobytes())'
    printf '\1\2\3\4\0\7\5\6\7\10\0\7' >in/planes_2x2_yuv420p.raw
    printf 'YUV4MPEG2 W2 H1 F25:1 Ip A1:1 C444 XCOLORRANGE=FULL\nFRAME\n\1\2UUVV' >in/full.y4m
    for file in in/*; do
        layout=()
        [[ $file != in/swapped.raw ]] || layout=(--size 24x20 --pix-fmt gray16be)
        terrace encode "$file" "${layout[@]}" --keep-names -o - | terrace decode - -o out --keep-names
    done
    diff -r -x '*.tif' in out
    tif 'for name in "pages.tif", "signed.tif":
    before, after = imread("in/" + name), imread("out/" + name)
    assert before.dtype == after.dtype and np.array_equal(before, after)'
    for name in .hidden.npy $'a\tb.npy' misnamed.dat "$(printf %0250d 0).npy"; do
        cp in/one.npy "$name"
        refuses 1 'could not be restored' terrace encode "./$name" --keep-names -o x.trc
    done
    cat in/unit.pfm in/unit.pfm >two.pfm
    cat in/one.npy in/one.npy >two.npy
    for file in two.*; do refuses 1 'holds several' terrace encode "$file" --keep-names -f -o x.trc; done
}

test_colmap_and_sintel_maps() {
    py 'a = np.array([[1, 2, 0], [4.5, 5, 6]], "<f4")
for name in "a.jpg.geometric.bin", "renamed.bin":
    open(name, "wb").write(b"3&2&1&" + a.tobytes())
open("normals.bin", "wb").write(b"3&2&3&" + np.stack([a + 1, a, a + 2]).tobytes())
for name, values in ("a.dpt", a), ("flow.flo", a.repeat(2)):
    open(name, "wb").write(np.float32(202021.25).tobytes() + np.array([3, 2], "<i4").tobytes() + values.tobytes())'
    for file in a.* renamed.bin; do equal "$file $(samples f4 "$file")" "$file 1 2 0 4.5 5 6"; done
    equal "$(samples f4 normals.bin --channel 1)" '1 2 0 4.5 5 6'
    for file in a.*; do
        trip "$file" out/ --keep-names
        cmp "$file" "out/$file"
        refuses 1 'middle of a frame' terrace encode - -o x.trc < <(head -c -1 "$file")
    done
    refuses 1 --channel terrace encode normals.bin -o x.trc
    refuses 1 'optical flow' terrace encode flow.flo -o x.trc
    printf '99999&99999&1&' >huge.geometric.bin
    printf 'PIEH\377\377\377\377\377\377\377\377' >huge.dpt
    for file in huge.*; do refuses 1 'over the limit' terrace encode "$file" -o x.trc; done
}

test_packed_depth_is_unpacked_and_packed_again() {
    py 'a = (70000 + 300 * np.arange(480) + np.random.default_rng(1).integers(0, 50, 480)).astype("<u4")
a[0] = 2**24 - 1; a[1] = 0
(a | 0xff000000).astype("<u4").tofile("carla.bytes"); np.save("depth", a.reshape(20, 24).astype("f4"))
a = (a % 65536).astype("<u2"); a.tofile("mm.raw"); (a << 3 | a >> 13).tofile("sun.bytes")'
    ffmpeg_png rgba 24x20 carla.png <carla.bytes
    ffmpeg_png gray16le 24x20 sun.png <sun.bytes
    ffmpeg -f rawvideo -pix_fmt bgr0 -s 24x20 -i carla.bytes -pix_fmt rgb24 rgb24.png
    refuses 1 '--packing carla' terrace encode carla.png -o x.trc
    refuses 1 'is for 8-bit RGB' terrace encode sun.png --packing carla -o x.trc
    for packing in rgb24 carla; do
        trip $packing.png back.npy --packing $packing
        cmp back.npy depth.npy
    done
    trip carla.png out/ --packing carla
    ffmpeg -i out/000000.png -f rawvideo -pix_fmt rgba - | cmp - carla.bytes
    trip carla.png lossy.png --packing carla --max-error 20.7
    trip lossy.png lossy.npy --packing carla
    py 'assert 0 < abs(np.load("lossy.npy") - np.load("depth.npy")).max() <= 20'
    terrace encode sun.png --packing sunrgbd -o sun.trc
    terrace decode sun.trc -o - --format raw | cmp - mm.raw
    terrace decode sun.trc -o again.png
    terrace decode sun.trc -o plain.png --packing none
    ffmpeg -i again.png -f rawvideo -pix_fmt gray16le - | cmp - sun.bytes
    ffmpeg -i plain.png -f rawvideo -pix_fmt gray16le - | cmp - mm.raw
}

run_tests "$@"
