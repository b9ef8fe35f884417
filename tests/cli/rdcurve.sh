#!/usr/bin/env bash
# rdcurve: its points, its deltas, and the files that it reads and writes.
source "$(dirname "$0")/lib.sh"
export LSAN_OPTIONS=suppressions=$ROOT/tests/cli/rdcurve.supp:print_suppressions=0

INPUT=(scene/depth_%03d.png --color scene/color_%03d.png)
QUICK=("${INPUT[@]}" --codecs jpeg2000 --bpp "0.5,1")

make_scene() {
    mkscene --seed 8 --size 128x96 -o scene "$@" >/dev/null
}

# cell CODEC ROW COLUMN: of report.csv; the codec's rows count from 0.
cell() {
    py '
import csv
rows = [row for row in csv.DictReader(open("report.csv", errors="replace")) if row["codec"] == sys.argv[1]]
print(rows[int(sys.argv[2])][sys.argv[3]])' "$@"
}

# deltas CODEC: its line of the table's second part.
deltas() {
    sed -n '/BD-rate/,$p' table | awk -v codec="$1" '$1 == codec { print $2, $3, $4 }'
}

# has OPTION...: false if rdcurve refuses the options for lack of an optional library.
has() {
    rdcurve "$@" 2>lacks || true
    ! grep -qE 'libavcodec|cairo' lacks || { echo "skipped: $(cat lacks)" && false; }
}

# make_rig VIEWS: folders v0, v1... of cameras in a row. "${RIG[@]}" names them all.
make_rig() {
    local view
    RIG=(--unit 0.001 --effort 2)
    for ((view = 0; view < $1; view++)); do
        mkscene -q --seed 8 --size 96x64 --frames 2 --sideways "${view}e-1" -o "v$view" >/dev/null
        ffmpeg -i "v$view/color_%03d.png" -pix_fmt yuv420p "v$view/color.y4m"
        ((view == 0)) || RIG+=(--next-view)
        RIG+=("v$view/depth_%03d.png" --color "v$view/color.y4m" --camera "v$view/camera.txt"
            --poses "v$view/poses.txt")
    done
}

test_points_are_what_the_commands_give() {
    make_scene --look kinect --frames 2
    rdcurve "${INPUT[@]}" --psnr 38,46 --seeds 1 -o report >table
    terrace encode "${INPUT[@]}" --psnr 46 -o best.trc
    terrace encode "${INPUT[@]}" --psnr 46 --profile paper --segmenter depth -o paper.trc
    equal "$(cell terrace 1 bytes)" "$(wc -c <best.trc)"
    equal "$(cell paper-depth 1 bytes)" "$(wc -c <paper.trc)"
    holds "($(cell terrace 1 psnr) - $(terrace compare scene/depth_%03d.png best.trc --json | json psnr))^2 < 1e-4"
    holds "($(cell terrace 1 bpp) - 8 * $(wc -c <best.trc) / (2 * 128 * 96))^2 < 1e-8"
    holds "$(cell paper-joint 0 psnr) >= 38 && $(cell jpeg2000 -1 psnr) >= $(cell terrace 1 psnr)"
    holds "$(deltas terrace | cut -d' ' -f1) < 0"
    contains report.svg '>terrace<' '>paper-joint<' '>paper-depth<' '>paper-z<' '>jpeg2000<'
}

test_holes_cost_the_baseline_nothing() {
    py '
ramp = (1000 + 9 * np.add.outer(np.arange(96), np.arange(128))).astype("u2")
np.save("whole.npy", ramp)
holes = np.random.default_rng(1).random(ramp.shape) < 0.3
holes[:2] = holes[-2:] = holes[:, :2] = holes[:, -2:] = False
np.save("holed.npy", np.where(holes, 0, ramp).astype("u2"))
np.save("float.npy", np.where(holes, np.nan, ramp).astype("f4"))'
    local name
    for name in whole holed float; do
        rdcurve $name.npy --codecs jpeg2000 --bpp 0.25 --force -o report >table
        holds "$(cell jpeg2000 0 psnr) > 60 && $(cell jpeg2000 0 bpp) < 0.27"
    done
}

# "half" is the anchor's line at half the bytes. Over a parabola, the cubic is near the true mean.
test_deltas_of_known_curves() {
    make_scene
    {
        echo codec,bytes,psnr
        printf 'line,%s\n' 200,30 400,34 800,38 1600,42
        printf 'half,%s\n' 400,38 100,30 800,42 200,34 500,35 900,inf
        printf 'bent,%s\n' 200,30 400,35 800,42 1600,51
        printf 'apart,%s\n' 5000,60 6000,61
    } >points.csv
    rdcurve "${QUICK[@]}" --add points.csv --anchor line -o report >table
    equal "$(deltas half)" '-50.0 0.500 4.00'
    equal "$(deltas bent | cut -d' ' -f3)" 3.00
    equal "$(deltas apart)" '- - -'
}

test_spreadsheet_points_and_odd_names_stay_text() {
    make_scene
    printf '\xef\xbb\xbfMy results\r\n\r\n PSNR ;Codec;bpp;\r\n40,5;"=a<b>&""c;\xff";0,25;\r\n;;;\r\n' >points.csv
    rdcurve "${QUICK[@]}" --add points.csv --title '</text><script>' -o report.svg >table
    py '
import csv, xml.etree.ElementTree as tree
texts = [node.text for node in tree.parse("report.svg").iter()]
assert "</text><script>" in texts and any((text or "").startswith("=a<b>&\"c;") for text in texts)
row = list(csv.reader(open("report.csv", errors="replace")))[-1]
assert row[0].startswith("\x27=a<b>&\"c;") and row[1:4] == ["384", "0.25", "40.5"], row'
    rdcurve "${QUICK[@]}" --add report.csv -o again >table
    contains again.csv 'jpeg2000 (report.csv),'
}

test_refusals_leave_older_reports_alone() {
    make_scene
    echo old >report.svg
    refuses 1 --force rdcurve "${QUICK[@]}" -o report
    printf 'codec,bytes,psnr\nx,"1,234",40\n' >points.csv
    refuses 1 'line 2' rdcurve "${QUICK[@]}" --add points.csv --force -o report
    printf 'codec,bytes,bpp,psnr\nx,100,2,40\n' >points.csv
    refuses 1 'same frames' rdcurve "${QUICK[@]}" --add points.csv --force -o report
    refuses 2 'not both' rdcurve "${QUICK[@]}" --psnr 40 -o report
    refuses 2 --shift rdcurve "${QUICK[@]}" --metric synthesis -o report
    refuses 2 'holds distance' rdcurve "${QUICK[@]}" --metric synthesis --shift 1 --unit 0.001 --force -o report
    refuses 2 'no codec' rdcurve "${QUICK[@]}" --anchor vvc -o report
    equal "$(cat report.svg)" old
    absent report.csv report.csv.part report.svg.part
}

test_synthesis_scores_the_rendered_view() {
    make_scene --look inverse
    local coding=("${INPUT[@]}" --holes none --shift 0.1) rendered
    rdcurve "${coding[@]}" --metric synthesis --bpp 0.001,0.3,0.5 --pictures -o report >table 2>notes
    contains notes 'no point at 0.001 bpp'
    terrace encode "${coding[@]}" --tune synthesis --bpp 0.3 -o tuned.trc
    terrace render "${coding[@]}" -o original.png
    rendered=$(terrace render tuned.trc --color scene/color_000.png --shift 0.1 \
        --reference original.png -o view.png | cut -d' ' -f2)
    holds "($(cell terrace 0 psnr) - $rendered)^2 < 1e-4"
    holds "$(cell terrace 0 psnr) > $(cell jpeg2000 0 psnr) && $(cell terrace-psnr 0 bpp) <= 0.3"
    equal "$(ffprobe -v error -show_entries stream=width,height -of csv=p=0 report-2.png)" 400,236
    contains report.svg 'Rendered-view PSNR'
}

test_k_means_curves_are_means_over_seeds() {
    make_scene
    local seed sum=0
    rdcurve "${INPUT[@]}" --codecs paper-z --psnr 50 --seed 4 -o report >table
    for seed in 4 5 6; do
        terrace encode "${INPUT[@]}" --psnr 50 --profile paper --segmenter z --seed $seed -o $seed.trc
        sum=$((sum + $(wc -c <$seed.trc)))
    done
    equal "$(cell paper-z 0 bytes)" $(((sum + 1) / 3))
}

test_the_residual_is_given_with_the_size() {
    make_scene --look segmented
    rdcurve "${INPUT[@]}" --codecs terrace-jpeg2000 --psnr 50 -o report >table
    terrace encode "${INPUT[@]}" --psnr 50 --residual jpeg2000 -o x.trc
    equal "$(cell terrace-jpeg2000 0 residual_bytes)" "$(terrace info x.trc --json | json bytes residual)"
}

test_video_anchors_cover_the_qualities() {
    has --codecs hevc,av1 || return 0
    local look codec
    for look in segmented kinect; do
        mkscene -q --look $look --size 70x45 --frames 2 -o $look >/dev/null
        rdcurve $look/depth_%03d.png --codecs hevc,av1 --psnr 38,42 --force -o report >table
        for codec in hevc av1; do
            holds "$(cell $codec 0 psnr) <= 38 && $(cell $codec -1 psnr) >= 42 && $(cell $codec -1 bpp) < 4"
        done
    done
}

test_hevc_gives_what_ffmpeg_gives() {
    has --codecs hevc || return 0
    make_scene --look segmented
    rdcurve scene/depth_000.png --holes none --codecs hevc --bpp 0.3 -o report >table
    ffmpeg -i scene/depth_000.png -pix_fmt gray -color_range pc -c:v libx265 -preset veryslow -tune psnr \
        -x265-params qp=30:tskip=1:info=0:pools=none:frame-threads=1:log-level=none x.hevc
    ffmpeg -i x.hevc -vf extractplanes=y x.png
    py '
import csv
assert any(abs(float(row["psnr"]) - float(sys.argv[1])) < 0.01 and abs(int(row["bytes"]) - int(sys.argv[2])) < 16
           for row in csv.DictReader(open("report.csv"))), sys.argv' \
        "$(terrace compare scene/depth_000.png x.png --holes none --json | json psnr)" "$(wc -c <x.hevc)"
}

test_a_report_is_redrawn_from_its_csv() {
    make_scene --look inverse
    rdcurve "${INPUT[@]}" --metric synthesis --shift 0.1 --bpp 0.3,0.5,1 --title T -o report >first
    cp report.csv kept.csv
    mv report.svg first.svg
    rdcurve --add report.csv --title T -o report >table
    diff <(sed 's/<[^>]*>/|/g' first.svg) <(sed 's/<[^>]*>/|/g' report.svg)
    cmp report.csv kept.csv
    diff <(sed -n '/BD-rate/,$p' first) <(sed -n '/BD-rate/,$p' table)
    refuses 1 'its metric is rgb' rdcurve "${QUICK[@]}" --add report.csv -o other
    refuses 2 'nothing is coded' rdcurve --add report.csv --psnr 40 -o other
}

test_points_with_one_kind_of_rate_are_drawn() {
    printf 'codec,bytes,psnr\na,100,30\na,400,40\nb,50,30\nb,200,40\n' >bytes.csv
    printf 'codec,bpp,psnr\nc,0.4,40\nc,0.1,30\nd,0.05,30\nd,0.2,40\n' >bpp.csv
    printf 'codec,bytes,bpp,psnr\ne,100,0.1,30\ne,200,0.2,40\n' >both.csv
    rdcurve --add bytes.csv --anchor a -o bytes >table
    contains bytes.svg '(bytes)'
    equal "$(deltas b)" '-50.0 0.500 5.00'
    rdcurve --add bpp.csv --anchor c -o bpp >table
    equal "$(deltas d)" '-50.0 0.500 5.00'
    refuses 1 'only bytes' rdcurve --add bytes.csv bpp.csv -o mixed
    rdcurve --add bytes.csv bpp.csv both.csv --anchor a -o mixed >table
    equal "$(deltas d)" '-50.0 0.500 5.00'
}

test_axes_take_ranges_and_curves_differ_without_colour() {
    { echo codec,bpp,psnr && printf '%s,0.1,35\n' {a..i} && printf '%s,0.9,70\n' {a..i}; } >points.csv
    rdcurve --add points.csv --rate-axis linear --bpp-range 0:0.4 --psnr-range 30:38 -o report >table
    py '
import xml.etree.ElementTree as tree
nodes = list(tree.parse("report.svg").iter())
numbers = [float(node.text) for node in nodes if (node.text or "x")[0].isdigit()]
assert numbers == [i / 20 for i in range(9)] + list(range(30, 39)), numbers
assert len({node.get("stroke-dasharray") for node in nodes}) == 9
markers = [node.get("d") for node in nodes if node.get("d", "").endswith("z")]
assert len(markers) == 18 and len(set(markers[:9])) == 9'
    refuses 2 MIN:MAX rdcurve --add points.csv --psnr-range 40:30 -o other
    refuses 2 logarithmic rdcurve --add points.csv --bpp-range 0:1 -o other
}

test_a_pdf_keeps_its_text() {
    printf 'codec,bpp,psnr\n"a) Tj (\\\xff",0.1,35\n' >points.csv
    has --add points.csv --title 'Été <b>' -o figure.pdf || return 0
    pdftotext figure.pdf text
    contains text 'Été <b>' 'a) Tj (\?' 'Depth PSNR (dB)'
    absent figure.svg
}

test_several_views_are_scored_between_them() {
    make_rig 3
    rdcurve "${RIG[@]}" --bpp 0.6,1.2 --pictures -o report >table
    terrace encode "${RIG[@]}" --tune synthesis --bpp 1.2 --peak "$(sed -n 's/.*with peak //p' table)" -o rig.trc
    equal "$(cell terrace 1 bytes) $(cell terrace 1 metric)" "$(wc -c <rig.trc) luma"
    holds "($(cell terrace 1 bpp) - 8 * $(wc -c <rig.trc) / (6 * 96 * 64))^2 < 1e-8"
    holds "$(cell terrace 1 psnr) > $(cell terrace 0 psnr) && $(cell terrace 0 psnr) > $(cell jpeg2000 0 psnr)"
    contains report.svg 'luma PSNR'
    refuses 2 'each view --color' rdcurve "${RIG[@]}" --next-view v0/depth_%03d.png -o other
    refuses 1 'has 1 frame' rdcurve v0/depth_%03d.png --next-view v1/depth_000.png -o other
    refuses 2 intrinsics rdcurve v0/depth_000.png --color v0/color_000.png --next-view \
        v1/depth_000.png --color v1/color_000.png -o other
}

test_luma_is_that_of_the_view_that_render_draws() {
    make_rig 2
    local views=("${RIG[@]:4}") common=(--unit 0.001 --frames 0:1)
    rdcurve "${views[@]}" "${common[@]}" --between 1 --codecs terrace-psnr --psnr 35 -o report >table
    terrace encode "${views[@]}" "${common[@]}" --psnr 35 --peak "$(sed -n 's/.*with peak //p' table)" -o rig.trc
    terrace render "${views[@]}" "${common[@]}" -o original.yuv
    terrace decode rig.trc -o v%v/depth_%03d.png --force
    terrace render "${views[@]}" "${common[@]}" -o decoded.yuv
    holds "($(cell terrace-psnr 0 psnr) - $(py '
a, b = (np.fromfile(name + ".yuv", "u1", 96 * 64).astype(float) for name in ("original", "decoded"))
print(10 * np.log10(255**2 / np.mean((a - b)**2)))'))^2 < 1e-4"
}

test_a_rate_under_the_quality_floor_has_no_point() {
    py 'np.save("noise.npy", np.random.default_rng(1).integers(1000, 3000, (48, 64)).astype("u2"))'
    rdcurve noise.npy --codecs terrace,jpeg2000 --bpp 0.5,8 -o report >table 2>notes
    contains notes 'terrace has no point at 0.5 bpp' 'usable frame'
    equal "$(grep -c ^terrace report.csv)" 1
    rdcurve noise.npy --codecs terrace --bpp 0.5 -o empty >table
    equal "$(wc -l <empty.csv)" 1
}

test_coded_colour_counts_in_the_total_rate() {
    make_rig 2
    local coded=("${RIG[@]/--next-view/--coded-color=dull0.y4m --next-view}" --coded-color dull1.y4m) view
    for view in 0 1; do
        ffmpeg -i v$view/color.y4m -vf lutyuv=y=val+4 dull$view.y4m
    done
    # shellcheck disable=SC2068 # one element holds two words
    rdcurve ${coded[@]} --codecs terrace-psnr --psnr 150 --peak 8000 --color-bytes 5000 --total-rate -o report >table
    terrace encode "${RIG[@]}" --psnr 150 --peak 8000 -o rig.trc
    equal "$(cell terrace-psnr 0 bytes)" $(($(wc -c <rig.trc) + 5000))
    holds "($(cell terrace-psnr 0 psnr) - 20 * log(255 / 4) / log(10))^2 < 0.01"
    contains report.svg 'Colour and depth rate'
    refuses 1 "counts the colour's" rdcurve "${RIG[@]}" --add report.csv -o other
    refuses 2 'every view' rdcurve "${RIG[@]}" --coded-color dull1.y4m -o other
    refuses 2 --color-qp rdcurve "${RIG[@]}" --total-rate -o other

    has --codecs hevc || return 0
    rdcurve "${RIG[@]}" --frames 0:1 --codecs terrace,jpeg2000,hevc --bpp 0.6,1.2 --color-qp 40,25 --total-rate \
        --force -o report >table
    equal "$(cell hevc 1 color_bytes)" "$(cell terrace 1 color_bytes)"
    holds "$(cell terrace 1 color_bytes) > 1.5 * $(cell terrace 0 color_bytes)"
    holds "$(cell terrace 1 psnr) > $(cell terrace 0 psnr) + 2"
    holds "(($(cell hevc 1 bytes) - $(cell hevc 1 color_bytes)) / (1.2 * 2 * 96 * 64 / 8) - 1)^2 < 0.01"
}

run_tests "$@"
