#!/usr/bin/env bash
# Programs that were written for release 1.0, whose header and examples are in 1.0/.
source "$(dirname "$0")/../package/lib.sh"

OLD=$ROOT/tests/compatibility/1.0

test_a_program_built_with_its_header_runs() {
    cc -I"$ROOT" "$OLD/../client.c" -L"$BUILD" -lterrace -o client
    readelf -d client >needs
    contains needs '[libterrace.so.1]'
    equal "terrace $(LD_LIBRARY_PATH=$BUILD ./client)" "$(terrace --version)"
    diff <(grep -oP '^TERRACE_API .*?\Kterrace_\w+(?=\()' "$OLD/terrace.h" | sort) \
        <(nm -u client | grep -o 'terrace_.*' | sort)
}

test_fields_and_enumerators_stay_where_they_were() {
    /usr/bin/python3 "$OLD/../layout.py" "$OLD/terrace.h" >layout.c
    cc -I"$OLD" layout.c -o old
    cc -I"$ROOT/common" layout.c -o new
    ./old >places
    contains places 'offsetof(terrace_camera, cy) 32' 'TERRACE_ERROR_MISSING_REFERENCE 10'
    ./new | diff places -
}

test_the_c_example_builds_with_either_header() {
    examples ../tests/compatibility/1.0/library.md c >example.c
    local headers
    for headers in "$OLD" "$ROOT/common"; do
        cc -Wall -Werror -I"$headers" example.c -L"$BUILD" -lterrace
        LD_LIBRARY_PATH=$BUILD ./a.out | grep 'bytes, first sample off by [012]$'
    done
}

test_the_python_examples() {
    examples ../tests/compatibility/1.0/python.md python >page.py
    LD_LIBRARY_PATH=$BUILD PYTHONPATH=$ROOT/tools/python /usr/bin/python3 -B -W error page.py >out
    contains out 'frame 5 is missing' '4 400000000 '
    equal "$(terrace info scan.trc --json | json frames)" 10
}

run_tests "$@"
