#!/usr/bin/env bash
# OpenEXR files: built byte by byte, then compressed, tiled and read back by OpenEXR's own tools and ffmpeg.
source "$(dirname "$0")/lib.sh"

# exr 'CODE': py with exr(name, {channel: array}, origin), and `z`, whose values fit half floats.
exr() {
    py 'import struct
def exr(name, channels, x=0, y=0):
    names = sorted(channels)
    h, w = channels[names[0]].shape
    kinds = {"uint32": 0, "float16": 1, "float32": 2}
    entry = lambda key, kind, value: f"{key}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    head = b"v/1\1\2\0\0\0" + entry("channels", "chlist", b"".join(
        n.encode() + struct.pack("<xiiii", kinds[channels[n].dtype.name], 0, 1, 1) for n in names) + b"\0")
    head += entry("dataWindow", "box2i", struct.pack("<4i", x, y, x + w - 1, y + h - 1))
    head += entry("displayWindow", "box2i", struct.pack("<4i", 0, 0, w - 1, h - 1))
    head += entry("compression", "compression", b"\0") + entry("lineOrder", "lineOrder", b"\0")
    head += b"".join(entry(key, "float", struct.pack("<f", 1)) for key in ("pixelAspectRatio", "screenWindowWidth"))
    head += entry("screenWindowCenter", "v2f", bytes(8)) + b"\0"
    rows = [b"".join(channels[n][i].tobytes() for n in names) for i in range(h)]
    table = b"".join(struct.pack("<Q", len(head) + 8 * h + i * (8 + len(rows[0]))) for i in range(h))
    open(name + ".exr", "wb").write(head + table + b"".join(struct.pack("<ii", y + i, len(r)) + r for i, r in enumerate(rows)))
z = (2 + np.add.outer(np.arange(45), np.arange(37) // 3) / 8).astype("f2")
z[0, :4] = 0, np.inf, 6e-8, -3
f = z.astype("f4"); f.tofile("z.raw")
'"$1"
}

# is_z FILE [OPTION...]
is_z() {
    terrace encode -q "$@" -o - | terrace decode -q - -o - --format raw | cmp - z.raw || fail "from $*"
}

test_the_depth_is_found_in_any_storage() {
    exr 'exr("half", {"V": z}); exr("float", {"Y": f}); exr("grey", dict(R=z, G=z, B=z, A=np.ones_like(z)))
exr("among", dict(R=z + 1, G=z + 2, B=z + 3, Z=f), -3, 5)
exr("layers", {"View.Depth.Z": f, "View.Normal.X": z, "View.Normal.Y": z, "View.Normal.Z": z + 1, "id": np.ones(z.shape, "u4")})'
    for file in *.exr; do
        is_z "$file"
        for compression in none rle zip piz; do
            exrmaketiled -z $compression -t 16 20 "$file" tiled
            is_z tiled
        done
    done
    for compression in rle zip1 zip16; do
        ffmpeg -f rawvideo -pix_fmt grayf32le -s 37x45 -i z.raw -compression $compression $compression.exr
        is_z $compression.exr
    done
    exrmaketiled -m float.exr levels.exr
    is_z levels.exr
    refuses 0 'of its channels B, G, R, Z, only Z is read' terrace compare among.exr among.exr
}

test_an_ambiguous_file_lists_its_channels() {
    exr 'exr("colour", dict(R=z + 1, G=z, B=z)); exr("two", {"left.Z": z + 1, "right.Z": z})
exr("one", dict(Z=z)); exr("other", dict(Z=z + 1))'
    refuses 1 '--channel B, G, R' terrace encode colour.exr -o x.trc
    refuses 1 '--channel left.Z, right.Z' terrace encode two.exr -o x.trc
    refuses 1 'its channels are left.Z, right.Z' terrace encode two.exr --channel Z -o x.trc
    is_z colour.exr --channel G
    is_z two.exr --channel right.Z
    is_z two.exr --channel 1
    exrmultipart -combine -i other.exr::far one.exr::near -o parts.exr >log
    refuses 1 '--channel far.Z, near.Z' terrace encode parts.exr -o x.trc
    is_z parts.exr --channel near.Z
}

test_a_written_file_has_the_sources_channels_and_window() {
    exr 'exr("half", {"depth.Z": z}, -3, 5); exr("grey", dict(R=z, G=z, B=z)); np.save("plain", f)
exr("whole", {"Y": np.array([[0, 1000, 65535]], "u4")})'
    terrace encode half.exr grey.exr plain.npy -o - | terrace decode - -o %d.exr
    exrheader 0.exr 1.exr 2.exr >headers
    contains headers 'depth.Z, 16-bit' '(-3 5) - (33 49)' 'G, 16-bit' 'Y, 32-bit float'
    for file in ?.exr; do
        exrmaketiled "$file" tiled.exr
        is_z tiled.exr
    done
    ffmpeg -i 2.exr -f rawvideo - | cmp - z.raw
    terrace encode half.exr --max-error 0.3 -o lossy.trc
    terrace decode lossy.trc -o lossy.exr
    equal "$(terrace compare lossy.trc lossy.exr --json | json identical)" true
    terrace encode whole.exr -o - | terrace decode - -o back.exr
    equal "$(samples u4 back.exr)" '0 1000 65535'
}

test_cut_and_huge_files_are_refused() {
    exr 'exr("a", dict(Z=z))
data = open("a.exr", "rb").read()
open("huge.exr", "wb").write(data.replace(struct.pack("<ii", 36, 44), struct.pack("<ii", 99999999, 44)))'
    refuses 1 'over the limit' terrace encode huge.exr -o x.trc
    exrmaketiled a.exr tiled.exr
    for file in a.exr tiled.exr; do
        for length in 6 100 -1; do
            head -c $length $file >cut.exr
            refuses 1 'cannot be read as OpenEXR' terrace encode cut.exr -o x.trc
        done
    done
    refuses 1 'from a pipe' terrace encode - -o x.trc < <(cat a.exr)
}

run_tests "$@"
