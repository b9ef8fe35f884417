#!/usr/bin/env bash
# A build without the optional libraries says what it lacks, and does the rest. `.ci/run archive`
# makes such a build.
source "$(dirname "$0")/../cli/lib.sh"

test_files_that_need_a_library_are_refused() {
    make_clip 2
    refuses 1 "needs FFmpeg's libraries" terrace encode clip.raw "${CLIP[@]}" -o x.mkv
    terrace encode clip.raw "${CLIP[@]}" -o x.trc
    refuses 1 'is OpenEXR, which this terrace was built without' terrace decode x.trc -o %d.exr
    equal "$(echo *)" 'clip.raw stderr x.trc'
}

test_rdcurve_draws_the_other_codecs() {
    make_clip 1
    rdcurve clip.raw "${CLIP[@]}" --psnr 35,45 --effort 2 -o curve >/dev/null
    grep -q '^jpeg2000,' curve.csv
    equal "$(cut -d, -f1 curve.csv | grep -E 'hevc|av1' || true)" ''
    refuses 2 libavcodec rdcurve clip.raw "${CLIP[@]}" --codecs hevc -o video
}

run_tests "$@"
