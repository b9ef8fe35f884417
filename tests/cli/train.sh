#!/usr/bin/env bash
# The trainer, in runs that are just long enough to learn something.
source "$(dirname "$0")/lib.sh"

SHORT=(--rounds 1 --examples 0.002 --draws 0.03)

# trains TABLE RELEASED_FILE [SHARE]: the loss falls, and the file can take the released one's place.
# The released table's loss is under that share of the first.
trains() {
    local before after released
    train "$1" "${SHORT[@]}" -o table.c --force 2>log
    read -r before after < <(sed -n 's/.*loss \(.*\) before, \(.*\) after/\1 \2/p' log)
    holds "$after < 0.95 * $before"
    "${CC:-cc}" -std=c11 -Wall -Wextra -Werror -I"$ROOT" -c table.c
    equal "$(grep '^const' table.c)" "$(grep '^const' "$ROOT/$2")"
    contains "$ROOT/$2" "train $1 DATA"

    # The released table does well only if the examples are laid out as the coder's are.
    train "$1" "${SHORT[@]}" --draws 0.001 --resume -o table.c --force 2>log
    released=$(sed -n 's/.*loss \(.*\) before.*/\1/p' log)
    holds "$released < ${3:-0.9} * $before"
}

test_pyramid_tables() {
    trains pyramid-intra common/tables/pyramid_intra.c
    trains pyramid-inter common/tables/pyramid_inter.c
}

test_contour_tables() {
    local table
    for table in {region,outline}-{walk,start}; do
        trains "$table" "common/tables/${table/-/_}.c"
    done
    trains warped-walk common/tables/warped_walk.c 0.98 # it starts from a trained table
    trains boundary-rate encoder/boundaries/tables/rate_network.c
}

test_exact_tables() {
    local size SHORT=("${SHORT[@]}" --draws 0.15)
    for size in tiny small large; do
        trains "exact-$size" "common/tables/exact_$size.c"
    done
}

test_recorded_scenes_count_and_a_run_repeats() {
    mkdir 'data [1]'
    mkscene -q --size 96x72 --frames 2 --look kinect -o 'data [1]/a' >/dev/null
    mkscene -q --size 1x1 -o 'data [1]/b' >/dev/null
    local run=(train outline-walk -q --rounds 2 --examples 0.01 --draws 0.002)
    "${run[@]}" 'data [1]' -o first.c
    "${run[@]}" 'data [1]' -o second.c
    cmp first.c second.c
    "${run[@]}" -o generated.c
    [[ $(tail -n +3 first.c) != "$(tail -n +3 generated.c)" ]] || fail "the folder was not used"
}

test_refusals() {
    refuses 2 "no such table" train walk -o table.c
    refuses 1 "give a folder of scenes" train region-walk missing -o table.c
    absent table.c table.c.part
    echo kept >table.c
    refuses 1 "--force" train region-walk -o table.c
    equal "$(cat table.c)" kept
}

run_tests "$@"
