#!/usr/bin/env bash
# Approximate holes, as the command offers them.
source "$(dirname "$0")/lib.sh"

# flicker.npy: a slanted wall whose edge moves by a pixel from row to row and from frame to frame.
make_flicker() {
    py 'edge = 50 + np.random.default_rng(1).integers(-1, 2, (8, 60, 1))
x = np.arange(80)
np.save("flicker", np.where(x < edge, 1000 + 3 * x, 0).astype("u2"))'
}

test_hole_error_halves_a_flickering_clip_within_its_share() {
    make_flicker
    terrace encode flicker.npy --rms-error 2 --effort 1 -o exact.trc
    terrace encode flicker.npy --rms-error 2 --effort 1 --hole-error 2% -o x.trc
    holds "2 * $(wc -c <x.trc) < $(wc -c <exact.trc)"
    terrace decode x.trc -o decoded.npy
    py 'a, b = np.load("flicker.npy"), np.load("decoded.npy")
changed = ((a > 0) != (b > 0)).mean(axis=(1, 2))
assert 0 < changed.min() and changed.max() <= 0.02, changed
assert np.mean((a.astype(float) - b)[(a > 0) & (b > 0)] ** 2) <= 4'
}

test_hole_error_alone_keeps_samples_on_any_threads() {
    make_flicker
    terrace encode flicker.npy --hole-error 2% --keyint 3 --threads 1 -o x.trc 2>log
    contains log 'exact samples'
    terrace encode flicker.npy --hole-error 2% --keyint 3 --threads 3 -o - | cmp - x.trc
    terrace decode x.trc -o decoded.npy
    py 'a, b = np.load("flicker.npy"), np.load("decoded.npy")
assert (a != b).any() and (a == b)[(a > 0) & (b > 0)].all()'
}

test_hole_error_needs_a_percentage_and_is_not_lossless() {
    make_flicker
    refuses 2 percentage terrace encode flicker.npy --hole-error 2 -o x.trc
    refuses 2 excludes terrace encode flicker.npy --hole-error 2% --lossless -o x.trc
}

run_tests "$@"
