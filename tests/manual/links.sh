#!/usr/bin/env bash
# Every link between the pages leads to a file, and to a heading in it.
source "$(dirname "$0")/lib.sh"

broken_links() {
    /usr/bin/python3 "$ROOT/tests/manual/links.py" "$@"
}

test_no_link_is_broken() {
    cd "$ROOT"
    shopt -s globstar
    broken_links ./*.md {docs,streams}/**/*.md
}

test_a_broken_link_is_noticed() {
    # shellcheck disable=SC2016 # Markdown
    echo '# The `top`: a page
[good](#the-top-a-page) [file](other.md) [heading](page.md#bottom)' >page.md
    refuses 1 'page.md: other.md' broken_links page.md
    equal "$(tail -n +2 stderr)" 'page.md: page.md#bottom'
}

run_tests "$@"
