#!/usr/bin/env bash
# The Python package: its own tests over the built library, then the manual over what pip installs.
source "$(dirname "$0")/lib.sh"
export OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1

unit_tests() {
    LD_LIBRARY_PATH=$BUILD PYTHONPATH=$ROOT/tools/python:$ROOT/tests/package \
        /usr/bin/python3 -W error -m unittest "$1" 2>&1 | tee log
    grep -Eq '^Ran [1-9]' log
}

test_the_declarations_match_the_header() { unit_tests test_layout; }
test_encoding() { unit_tests test_encoding; }
test_sample_types() { unit_tests test_types; }
test_reading_streams() { unit_tests test_reading; }
test_recordings() { unit_tests test_recording; }
test_segmenting_and_rendering() { unit_tests test_geometry; }
test_several_views() { unit_tests test_views; }
test_zarr_chunks() { unit_tests test_zarr; }
test_the_command_agrees() { unit_tests test_command; }

test_the_python_page_after_pip_install() {
    # A copy, with the objects that are built already, keeps pip's litter out of the checkout.
    mkdir -p 'the source/build/obj'
    cp -a "$ROOT"/{Makefile,LICENSE,common,decoder,encoder,tools} 'the source'
    cp -a "$BUILD"/obj/{common,decoder,encoder} 'the source/build/obj'
    unset BUILD PYTHONPATH LD_LIBRARY_PATH
    examples python.md sh >install
    (cd 'the source' && HOME=$OLDPWD PATH=/usr/bin:$PATH PIP_NO_INDEX=1 bash -e ../install)
    rm -r 'the source'

    examples python.md python >page.py
    venv/bin/python -W error page.py >out
    contains out 'frame 5 is missing'
    equal "$(terrace info scan.trc --json | json frames)" 10
    examples ../README.md python >readme.py
    cp scan.trc tum.trc
    equal "$(venv/bin/python -W error readme.py)" '500000000 (48, 64)'
    equal "terrace $(venv/bin/python -c 'import terrace; print(terrace.__version__)')" "$(terrace --version)"
    venv/bin/pip show --files terrace >shown
    contains shown "Version: $(terrace --version | cut -d' ' -f2)" terrace/py.typed LICENSE
}

run_tests "$@"
