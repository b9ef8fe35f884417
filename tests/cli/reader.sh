#!/usr/bin/env bash
# Streams as the other commands' input, and what `info` finds along them.
source "$(dirname "$0")/lib.sh"

# without FRAME: x.trc less that frame's packet.
without() {
    local offset size
    read -r _ _ _ _ offset size _ < <(terrace info x.trc --packets | grep "^frame $1 ")
    head -c "$offset" x.trc
    tail -c +$((offset + size + 1)) x.trc
}

test_frames_after_a_loss_have_their_own_numbers_in_any_command() {
    make_clip 12
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --keyint 4
    for lost in 0 1; do
        without $lost >lossy.trc
        equal "$(terrace compare x.trc lossy.trc --frames 4: --json | json identical)" true
        equal "$(terrace compare x.trc <(cat lossy.trc) --frames 5:9 --json | json identical)" true
        terrace encode lossy.trc --frames 4: -o - | terrace decode - -o - --format raw | cmp - <(clip_frames 4 12)
        refuses 1 'is damaged at frame 2' terrace compare x.trc lossy.trc --frames 2:
    done
}

test_a_line_end_between_joined_streams_is_no_frame() {
    make_clip 3
    terrace encode clip.raw "${CLIP[@]}" -o x.trc
    refuses 1 'skipped 1 damaged bytes' terrace decode <(cat x.trc && echo && cat x.trc) -o out/%d.raw
    cmp out/3.raw <(clip_frames 0 1)
}

test_info_shows_changes_along_a_stream() {
    make_clip 3
    terrace encode clip.raw "${CLIP[@]}" --unit 0.001 -o mm.trc
    terrace encode clip.raw "${CLIP[@]}" --unit 0.0002 --holes none -o other.trc
    cat mm.trc mm.trc other.trc >all.trc
    terrace info all.trc --json >all.json 2>stderr
    contains stderr 'differ in holes, unit from frame 6'
    equal "$(json unit <all.json) $(json joins <all.json)" '0.001 2'
    equal "$(json changes 0 from_frame <all.json) $(json changes 0 unit <all.json)" '6 0.0002'
    terrace info all.trc >text
    contains text 'holes, unit' 0.0002
    equal "$(terrace info mm.trc --json | json changes)" '[]'
}

test_info_shows_markers() {
    make_clip 3
    terrace encode clip.raw "${CLIP[@]}" -o plain.trc
    terrace encode clip.raw "${CLIP[@]}" --nodata 1000 -o marked.trc
    equal "$(terrace info plain.trc --json | json nodata)" '[]'
    equal "$(terrace info <(cat plain.trc marked.trc) --json | json nodata)" '[1000]'
    terrace info marked.trc | grep '^nodata  *1000$'
}

run_tests "$@"
