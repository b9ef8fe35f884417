#!/usr/bin/env bash
# terrace inspect: its pictures, its page, and the inputs that it takes.
source "$(dirname "$0")/lib.sh"

# panels FOLDER FRAME: the names of that frame's pictures.
panels() {
    find "$1" -name "$(printf %06d "$2")-*.png" | sed 's/^[^-]*-//; s/.png$//' | sort | xargs
}

# pixels PNG: a line of R G B for each.
pixels() {
    ffmpeg -i "$1" -f rawvideo -pix_fmt rgb24 - | od -An -v -tu1 -w3 | sed 's/^ *//; s/  */ /g'
}

test_each_kind_of_frame_has_its_pictures() {
    make_clip 6
    terrace encode clip.raw "${CLIP[@]}" --psnr 45 --grid 2 -o lossy.trc
    terrace inspect lossy.trc -o lossy/ --original clip.raw "${CLIP[@]}"
    equal "$(panels lossy 0)" 'bits depth error flying grid regions shaded'
    [[ $(panels lossy 1) == *'inter-residual prediction'* ]] || fail "no prediction: $(panels lossy 1)"
    equal "$(panels lossy 4)" ''
    contains lossy/index.html 'the first 4 frames' "Frames 0 to 5: $(stat -c %s lossy.trc) bytes" '12 holes'
    equal "$(pixels lossy/000000-depth.png | grep -c '^0 0 0$')" 12

    terrace inspect - --frames 0 -o exact < <(terrace encode clip.raw "${CLIP[@]}" -o -)
    equal "$(panels exact 0)" 'bits depth shaded'
    terrace encode clip.raw "${CLIP[@]}" --frames 0 --psnr 70 --residual jpeg2000 -o paper
    terrace inspect paper -o residual
    equal "$(panels residual 0)" 'bits depth grid regions residual shaded surface'
}

test_the_page_holds_its_pictures_and_names_stay_text() {
    local name='<img src=x onerror="a()">&amp;'
    make_clip 1
    terrace encode clip.raw "${CLIP[@]}" -o - | terrace decode - -o "$name.png"
    terrace encode "$name.png" --keep-names -o "$name.trc"
    terrace inspect "$name.trc" -o look
    py 'import base64, glob, html.parser
class Page(html.parser.HTMLParser):
    sources, text = [], []
    def handle_starttag(self, tag, attributes):
        self.sources += [value for key, value in attributes if key in ("src", "href")]
    def handle_data(self, data):
        self.text.append(data)
page = Page()
page.feed(open("look/index.html").read())
files = [open(path, "rb").read() for path in glob.glob("look/*.png")]
assert sorted(page.sources) == sorted("data:image/png;base64," + base64.b64encode(f).decode() for f in files)
assert page.text.count(sys.argv[1] + ".trc") == 2 and sys.argv[1] + ".png" in page.text' "$name"
}

test_flying_pixels_are_those_that_compare_counts() {
    py 'a = np.full((24, 32), 3000, "u2"); a[:, :16] = 1000; np.save("a.npy", a)
a[3:8, 16] = 2000; a[12, 16] = 1000; np.save("b.npy", a)'
    terrace inspect b.npy --original a.npy --unit 0.001 -o look
    equal "$(terrace compare a.npy b.npy --json | json flying_pixels)" 5
    equal "$(pixels look/000000-flying.png | grep -c '^235 20 20$')" 5
    contains look/index.html '5 in red: over 60 mm' 'largest 2000 mm' '<span>1</span><span>1.5</span>'
}

test_every_sample_type_with_a_marker() {
    local type
    for type in u1 u2 i2 i4 u4 f4; do
        py 'a = (np.arange(768).reshape(24, 32) // 8 + 1).astype(sys.argv[1]); a[0, :7] = 200; np.save("a.npy", a)' $type
        terrace encode a.npy --nodata 200 --max-error 1 -f -o a.trc
        terrace inspect a.trc --original a.npy -o "stream-$type"
        terrace inspect a.npy --nodata 200 -o "plain-$type"
        contains "stream-$type/index.html" '7 holes' '0 in red'
        cmp "plain-$type/000000-depth.png" plain-u1/000000-depth.png
    done
}

test_blank_flat_and_tiny_frames() {
    py 'np.save("a.npy", np.array([[[0] * 5], [[7] * 5], [[np.inf] * 5], [[-3e38, 1, 2, 3, 3e38]]], "f4"))'
    terrace encode a.npy --nodata none --max-error 1 -o a.trc
    terrace inspect a.trc --original a.npy -o look
    equal "$(pixels look/000000-depth.png | uniq)" '0 0 0'
    if grep -E '[ >-](nan|inf)[ <%]' look/index.html; then fail 'a label is not a number'; fi
}

test_a_stream_in_matroska_and_a_plain_video() {
    make_clip 3
    terrace encode clip.raw "${CLIP[@]}" -o coded.mkv
    terrace decode coded.mkv -o plain.mkv
    terrace inspect coded.mkv --original plain.mkv --frames 2 -o coded
    terrace inspect plain.mkv --frames 2 -o plain
    [[ $(panels coded 2) == 'bits depth error'* ]] || fail "not drawn as a stream: $(panels coded 2)"
    equal "$(panels plain 2)" 'depth shaded'
    cmp {coded,plain}/000002-depth.png
}

test_a_view_is_chosen() {
    mkscene --size 64x48 -o left
    mkscene --size 64x48 --sideways 0.1 -o right
    terrace encode left/depth_000.png --camera left/camera.txt --poses left/poses.txt \
        --next-view right/depth_000.png --camera right/camera.txt --poses right/poses.txt --unit 0.001 -o both.trc
    refuses 2 '--view N' terrace inspect both.trc -o look
    terrace inspect both.trc --view 1 --original right/depth_000.png -o look
    contains look/index.html 'view 1 of 2' 'largest 0 mm'
}

test_damage_and_dropped_frames_are_marked() {
    make_clip 8
    terrace encode clip.raw "${CLIP[@]}" --frames 0:2 -o start.trc
    terrace encode clip.raw "${CLIP[@]}" --keyint 4 -o a.trc
    printf 'damage' | dd of=a.trc bs=1 seek=$(($(stat -c %s start.trc) + 20)) conv=notrunc status=none
    refuses 1 'is damaged' terrace inspect a.trc --original clip.raw "${CLIP[@]}" -o look
    contains look/index.html 'Frames 2 to 3</h2>' '2 lost' 'id="frame-5"'
    equal "$(grep -c 'largest 0 stored units' <(grep original look/index.html))" 4

    terrace encode clip.raw "${CLIP[@]}" --fps 30 --bitrate 5 -o starved.trc
    terrace inspect starved.trc --frames 0: -o starved
    contains starved/index.html 'Dropped by the encoder'
}

test_refusals() {
    make_clip 2
    terrace encode clip.raw "${CLIP[@]}" -o a.trc
    refuses 2 '-o FOLDER' terrace inspect a.trc
    refuses 1 'selects none' terrace inspect a.trc --frames 5: -o look
    refuses 1 'not the original' terrace inspect a.trc --original clip.raw --size 24x32 --pix-fmt gray16le -o look
    clip_frames 0 1 >one.raw
    refuses 1 'has no frame 1' terrace inspect a.trc --original one.raw "${CLIP[@]}" -o look
    absent look/index.html
    terrace inspect a.trc -o look --force
    refuses 1 'already exists' terrace inspect a.trc -o look
}

run_tests "$@"
