#!/usr/bin/env bash
# Each file format, built byte by byte or by ffmpeg and numpy, and read back by those.
source "$(dirname "$0")/lib.sh"

# Python that defines png(name, width, height, bits, colour type, rows, chunks, interlace).
PNG='import struct, zlib
def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
def png(name, width, height, bits, colour, rows, chunks=b"", interlace=0):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, bits, colour, 0, 0, interlace))
    data = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + bytes.fromhex(row) for row in rows)))
    open(name + ".png", "wb").write(b"\x89PNG\r\n\x1a\n" + header + chunks + data + chunk(b"IEND", b""))
'

# Python that defines tiff(name, byte order, pages), where a page is its data and its tags.
TIFF='import struct
def tiff(name, order, pages):
    out = (b"II" if order == "<" else b"MM") + struct.pack(order + "H", 42)
    for data, tags in pages:
        place, length = (324, 325) if 322 in tags else (273, 279)
        tags = {262: 1, **tags, place: len(out) + 4, length: len(data)}
        out += struct.pack(order + "I", len(out) + 4 + len(data)) + data + struct.pack(order + "H", len(tags))
        out += b"".join(struct.pack(order + "HHII", tag, 4, 1, tags[tag]) for tag in sorted(tags))
    open(name + ".tif", "wb").write(out + bytes(4))
'

test_1000_is_1000_in_every_byte_order() {
    py "$PNG$TIFF"'
png("a", 1, 1, 16, 0, ["03e8"])
for name, order, data in ("le", "<", b"\xe8\x03"), ("be", ">", b"\x03\xe8"):
    tiff(name, order, [(data, {256: 1, 257: 1, 258: 16})])
    header = b"{\x27descr\x27: \x27%su2\x27, \x27fortran_order\x27: False, \x27shape\x27: (1, 1)}\n" % order.encode()
    open(name + ".npy", "wb").write(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + data)'
    printf 'P5 1 1 65535\n\x03\xe8' >a.pgm
    printf '\xe8\x03' >a_1x1_gray16le.raw
    printf '\x03\xe8' >a_1x1_gray16be.raw
    printf 'YUV4MPEG2 W1 H1 Cmono16\nFRAME\n\xe8\x03' >a.y4m
    for file in *; do
        equal "$file $(samples u2 "$file")" "$file 1000"
    done
    terrace encode a.png -o x.trc
    equal "$(terrace decode x.trc -o - --format pgm | tail -c 2 | od -An -tx1)" ' 03 e8'
    equal "$(terrace decode x.trc -o - --format raw | od -An -tx1)" ' e8 03'
    equal "$(terrace decode x.trc -o - --format raw --pix-fmt gray16be | od -An -tx1)" ' 03 e8'
}

test_ffmpeg_reads_ours_and_we_read_its() {
    make_clip 1
    terrace encode clip.raw "${CLIP[@]}" -o x.trc
    for extension in png pgm tiff y4m; do
        terrace decode x.trc -o "ours.$extension"
        ffmpeg -i "ours.$extension" -f rawvideo -pix_fmt gray16le - | cmp - clip.raw
        ffmpeg -f rawvideo -s 32x24 -pix_fmt gray16le -i clip.raw -strict -1 "its.$extension"
        equal "$(terrace compare x.trc "its.$extension" --json | json identical)" true
    done
}

test_png_chunks_and_layouts_do_not_change_samples() {
    py "$PNG"'
rows = ["03e80000", "0001ffff"]
png("w_plain", 2, 2, 16, 0, rows)
for kind, data in (b"gAMA", "0000b18f"), (b"sRGB", "00"), (b"sBIT", "0a"), (b"tRNS", "03e8"):
    png("w_" + kind.decode(), 2, 2, 16, 0, rows, chunk(kind, bytes.fromhex(data)))
png("w_interlace", 2, 2, 16, 0, ["03e8", "0000", "0001ffff"], interlace=1)
png("w_alpha", 2, 2, 16, 4, ["03e8ffff00000000", "0001ffffffffffff"])
png("w_rgb", 2, 2, 16, 2, ["03e8" * 3 + "0000" * 3, "0001" * 3 + "ffff" * 3])
palette = chunk(b"PLTE", bytes([3] * 3 + [1] * 3))
png("b_palette", 2, 1, 8, 3, ["0100"], palette + chunk(b"tRNS", b"\0"))
png("b_palette1", 2, 1, 1, 3, ["80"], palette)
png("b_two_bits", 2, 1, 2, 0, ["70"])
png("b_rgba", 2, 1, 8, 6, ["0101018003030380"])
png("false", 2, 1, 8, 2, ["010101ff0000"])
png("false_palette", 1, 1, 8, 3, ["00"], chunk(b"PLTE", b"\1\2\3"))
png("animated", 2, 2, 16, 0, rows, chunk(b"acTL", bytes(8)))'
    for file in w_*; do equal "$file $(samples u2 "$file")" "$file 1000 0 1 65535"; done
    for file in b_*; do equal "$file $(samples u1 "$file")" "$file 1 3"; done
    refuses 1 'false.png: is a colour picture, not depth: its channels differ at x=1, y=0' \
        terrace encode false.png -o x.trc
    refuses 1 'colour picture' terrace encode false_palette.png -o x.trc
    refuses 1 animated terrace encode animated.png -o x.trc
}

test_an_output_too_narrow_is_refused() {
    printf 'P2 2 1 65535 7 5000' >a.pgm
    terrace encode a.pgm -o x.trc
    refuses 1 'gray cannot hold 16-bit depth' terrace decode x.trc -o a.raw --pix-fmt gray
    refuses 1 'cannot hold 16-bit' terrace decode x.trc -o a_yuv420p.yuv
    refuses 1 'cannot hold 16-bit' terrace decode x.trc -o a.y4m --pix-fmt yuv420p
    refuses 1 'sample 5000 at x=1, y=0 is above 4095' terrace decode x.trc -o a.y4m --pix-fmt gray12le
    refuses 2 'keeps the 16-bit' terrace decode x.trc -o a.png --pix-fmt gray
    refuses 2 extension terrace decode x.trc -o a.jpg
    refuses 1 'only floats' terrace decode x.trc -o a.pfm
    equal "$(echo *)" 'a.pgm stderr x.trc'
}

test_samples_beyond_a_declared_range_are_refused() {
    printf 'P5 1 1 1023\n\x04\x00' >a.pgm
    printf 'P2 1 1 255 256' >plain.pgm
    printf 'YUV4MPEG2 W1 H1 Cmono10\nFRAME\n\x00\x04' >a.y4m
    printf '\x00\x04' >a_1x1_gray10le.raw
    for file in a.pgm a.y4m a_1x1_gray10le.raw; do
        refuses 1 'sample 1024 at x=0, y=0 is above 1023' terrace encode "$file" -o x.trc
    done
    refuses 1 '256 is above 255' terrace encode plain.pgm -o x.trc
    refuses 1 'above 511' terrace encode a_1x1_gray10le.raw --pix-fmt gray16le --bits 9 -o x.trc
}

test_y4m_luma_is_taken_as_stored() {
    printf 'YUV4MPEG2 W2 H2 F25:1 Cmono12 XFOO=1\nFRAME Ip\n\0\0\1\0\x0f\0\xff\x0f' >a.y4m
    printf 'YUV4MPEG2 W2 H2 C420p16 XCOLORRANGE=LIMITED\nFRAME\n\0\0\1\0\x0f\0\xff\xffUUVV' >b.y4m
    printf 'YUV4MPEG2 W3 H1\nFRAME\n\0\1\xffUUVVFRAME\n\2\3\4UUVV' >c.y4m
    equal "$(samples u2 a.y4m)" '0 1 15 4095'
    equal "$(samples u2 b.y4m)" '0 1 15 65535'
    equal "$(cat c.y4m c.y4m | samples u1 -)" '0 1 255 2 3 4 0 1 255 2 3 4'
    terrace encode a.y4m -o - | terrace decode - -o back.y4m
    contains back.y4m ' F25:1 ' ' Cmono12'
    printf 'YUV4MPEG2 W2 H2 C411\nFRAME\n' >d.y4m
    refuses 1 C411 terrace encode d.y4m -o x.trc
}

test_pgm_keeps_samples_and_maxval() {
    printf 'P5\n# from a camera\n2 1\n4095\n\x0a\x0a\x00\x20' >a.pgm
    printf 'P5\r\n2 1 # size\r\n4095\r\n\x0a\x0a\x00\x20' >crlf.pgm
    printf 'P5 2 1 255\n\x0a\x20P5 2 1 255\n\x23\x0d\n' >two.pgm
    printf 'P5 1 1 1024\n\x04\x00' >odd.pgm
    equal "$(samples u2 a.pgm) $(samples u2 crlf.pgm) $(samples u1 two.pgm)" '2570 32 2570 32 10 32 35 13'
    printf 'P5\n2 1\n255 \n\x01\x0a' >padded.pgm
    printf 'P5 2 1 255 \x0a\x01' >spaced.pgm
    equal "$(samples u1 padded.pgm) $(samples u1 spaced.pgm)" '1 10 10 1'
    terrace encode odd.pgm -o - | terrace decode - -o - --format pgm | cmp - <(printf 'P5\n1 1\n1024\n\x04\x00')
    printf 'P5 1 1 255\n\1\2\3\4' >long.pgm
    refuses 1 'stray bytes' terrace encode long.pgm -o x.trc
}

test_pfm_rows_run_upward_in_either_byte_order() {
    py 'a = np.array([[1, 2, np.inf], [4.5, 5, 6]])[::-1]
open("le.pfm", "wb").write(b"Pf\n3 2\n-1.0\n" + a.astype("<f4").tobytes())
open("be.pfm", "wb").write(b"Pf\n3 2\n1\n" + a.astype(">f4").tobytes())
open("spaces.pfm", "wb").write(b"Pf \n3 2 \n-0.003922 \n" + a.astype("<f4").tobytes())
open("crlf.pfm", "wb").write(b"Pf\r\n3 2\r\n-1\r\n" + a.astype("<f4").tobytes())
open("one_line.pfm", "wb").write(b"Pf 3 2 -1 " + a.astype("<f4").tobytes())
open("rgb.pfm", "wb").write(b"PF\n3 2\n-1\n" + a.repeat(3).astype("<f4").tobytes())'
    for file in *; do equal "$file $(samples f4 "$file")" "$file 1 2 inf 4.5 5 6"; done
    terrace encode be.pfm -o x.trc
    terrace decode x.trc -o - --format pfm | cmp - le.pfm
    refuses 1 'PNG cannot hold float depth' terrace decode x.trc -o a.png
}

test_npy_in_all_its_forms() {
    py 'a = np.arange(1, 25).reshape(2, 3, 4)
for version in 1, 2, 3:
    np.lib.format.write_array(open(f"stack_v{version}.npy", "wb"), a.astype(">u2"), (version, 0))
for kind in "<i2", ">i4", "<i8":
    np.save("stack_" + kind[1:], a.astype(kind))
a = a.astype("u2")
for name, b in dict(fortran=np.asfortranarray(a), nhw1=a[..., None], n1hw=a[:, None], hw1=a.reshape(6, 4, 1),
                    columns=np.asfortranarray(a.reshape(6, 4))).items():
    np.save("stack_" + name, b)
for kind in "f2", "f4", "f8":
    np.save(kind, np.array([[0.5, -3, np.inf]], kind))
np.save("inexact", [[0.1]]); np.save("large", [[2**32]])
np.save("object", np.array([[None]])); np.save("flat", a.ravel()); np.save("none", a[:0])
np.save("complex", [[1j]]); np.savez("zipped", a); np.save("narrow", a[..., :1, None])'
    for file in stack_*; do equal "$file $(samples u2 "$file")" "$file $(seq -s ' ' 24)"; done
    for file in f?.npy; do equal "$(samples f4 "$file")" '0.5 -3 inf'; done
    for case in inexact:float32 'large:4294967296 at' \
        object:objects flat:reshape 'none:no frames' complex:dtype; do
        refuses 1 "${case#*:}" terrace encode "${case%%:*}.npy" -o x.trc
    done
    refuses 1 unzip terrace encode zipped.npz -o x.trc
    terrace encode narrow.npy -o - | terrace decode - -o narrow_back.npy
    equal "$(terrace compare narrow.npy narrow_back.npy --json | json frames)" 2
    terrace encode stack_v1.npy -o x.trc
    terrace decode x.trc -o back.npy
    terrace decode x.trc -o - --format npy | tee piped | samples u2 - | grep -c ' 23 24$'
    py 'a, piped = np.load("stack_v1.npy"), open("piped", "rb")
assert np.array_equal(np.load("back.npy"), a) and np.array_equal([np.load(piped), np.load(piped)], a)'
}

test_tiff_pages_tiles_and_floats() {
    py "$TIFF"'
size = {256: 2, 257: 1, 258: 16}
tiff("pages", "<", [(b"\1\0\2\0", size), (b"\7\7", {**size, 256: 1, 254: 1}), (b"\3\0\4\0", size)])
tiff("tiled", "<", [(np.arange(256, dtype="<u2").tobytes(), {**size, 257: 2, 322: 16, 323: 16})])
tiff("float", ">", [(np.array([1.5, np.nan], ">f4").tobytes(), {**size, 258: 32, 339: 3})])
tiff("packed", "<", [(bytes(4), {**size, 258: 12})])
tiff("short", "<", [(bytes(2), {**size, 257: 500})])'
    equal "$(samples u2 pages.tif), $(samples u2 tiled.tif)" '1 2 3 4, 0 1 16 17'
    terrace encode float.tif -o - | terrace decode - -o back.tif
    equal "$(samples f4 back.tif)" '1.5 nan'
    py 'assert np.array([1.5, np.nan], "f4").tobytes() in open("back.tif", "rb").read()'
    refuses 1 12-bit terrace encode packed.tif -o x.trc
    refuses 1 'short.tif: cannot be read as TIFF' terrace encode short.tif -o x.trc
}

test_raw_layout_is_stated_and_never_guessed() {
    printf '\1\2\3\4UV\5\6\7\10UV' | tee V0_depth_2x2_yuv420p.YUV >plain.yuv
    equal "$(samples u1 V0_depth_2x2_yuv420p.YUV)" '1 2 3 4 5 6 7 8'
    equal "$(samples u1 V0_depth_2x2_yuv420p.YUV --pix-fmt gray | wc -w)" 12
    refuses 2 'give --pix-fmt' terrace encode plain.yuv --size 2x2 -o x.trc
    refuses 2 "unknown pixel format 'z16'" terrace encode plain.yuv --size 2x2 --pix-fmt z16 -o x.trc
    refuses 1 'partial frame' terrace encode plain.yuv --size 5x1 --pix-fmt gray -o x.trc
    terrace encode V0_depth_2x2_yuv420p.YUV -o x.trc
    terrace decode x.trc -o back.yuv
    cmp back.yuv <(printf '\1\2\3\4\x80\x80\5\6\7\10\x80\x80')
    refuses 2 'the name says 4x4' terrace decode x.trc -o back_4x4.yuv
    equal "$(printf '\0\0\xc0\x3f' | samples f4 - --size 1x1 --pix-fmt grayf32le)" 1.5
    equal "$(printf 'P5 1' | samples u1 - --size 4x1 --pix-fmt gray)" '80 53 32 49'
    equal "$(printf 'P5 1 1 255 A' | samples u1 - --size 4x1 --format pgm)" 65
}

test_other_files_get_a_remedy() {
    printf 'RIFF....WEBPVP8 ' >a.webp
    echo '<html>' >a.png
    : >empty.png
    refuses 1 'ffmpeg -i' terrace encode a.webp -o x.trc
    refuses 1 'a.png: does not start as a PNG' terrace encode a.png -o x.trc
    refuses 1 'empty.png: is empty' terrace encode empty.png -o x.trc
    refuses 1 'gone.png: cannot open' terrace encode gone.png -o x.trc
}

run_tests "$@"
