#!/usr/bin/env bash
# Runs the examples of docs/inspect.md, and the script that it names.
source "$(dirname "$0")/lib.sh"

test_inspect_page() {
    run_examples inspect.md
    equal "$(echo later/*-depth.png)" 'later/000030-depth.png later/000031-depth.png'
    contains look/index.html 'Flying pixels' 'Frames 0 to 39'
    contains preview/index.html metres
}

test_the_readme_pictures_can_be_made() {
    mkdir pictures
    "$ROOT/tools/inspect_pictures.sh" "$BUILD" pictures
    equal "$(ls pictures)" "$(ls "$ROOT/docs/pictures")"
}

run_tests "$@"
