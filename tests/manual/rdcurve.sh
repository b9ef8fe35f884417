#!/usr/bin/env bash
# Runs the examples of docs/rdcurve.md.
source "$(dirname "$0")/lib.sh"
export LSAN_OPTIONS=suppressions=$ROOT/tests/cli/rdcurve.supp:print_suppressions=0

test_rdcurve_page() {
    make_views
    cp soft/depth_000.png disparity.png
    ffmpeg -y -i soft/color_000.png -s 64x48 color.png
    awk '/^```/ { inside = $0 == "```csv"; next } inside' "$ROOT/docs/rdcurve.md" >vvc.csv
    run_each_example rdcurve.md
    grep -q '^vvc,' report.csv
}

run_tests "$@"
