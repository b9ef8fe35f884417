#!/usr/bin/env bash
# Runs the examples of docs/segmentation.md.
source "$(dirname "$0")/lib.sh"

test_segmentation_page() {
    make_views
    run_each_example segmentation.md
    equal "$(find . -name 'labels_0*' -maxdepth 1 | wc -l)" 8
}

run_tests "$@"
