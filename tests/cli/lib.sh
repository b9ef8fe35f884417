# Helpers for the command-line tests. A script sources this, defines functions named test_*, and
# ends with `run_tests "$@"`. Each test runs under `set -e -o pipefail` in an empty folder of its own,
# with $BUILD's programs on the PATH and the repository in $ROOT. Arguments pick tests by name.
# shellcheck shell=bash

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(cd "${BUILD:-$ROOT/build}" && pwd) || exit 1
PATH=$BUILD:$PATH
# A sanitizer's finding must not pass for the status 1 of a refusal.
export ASAN_OPTIONS=exitcode=99:${ASAN_OPTIONS:-} UBSAN_OPTIONS=exitcode=99:${UBSAN_OPTIONS:-}

fail() {
    echo "$*" >&2
    exit 1
}

# equal ACTUAL EXPECTED
equal() {
    [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# contains FILE TEXT...: the file holds each text.
contains() {
    local file=$1 text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$file" || fail "no '$text' in $file: $(head -c 2000 "$file")"
    done
}

# absent FILE...
absent() {
    local file
    for file in "$@"; do
        [[ ! -e $file ]] || fail "$file exists"
    done
}

# holds 'CONDITION': on numbers, in awk's syntax, such as "$psnr >= 50".
holds() {
    awk "BEGIN { exit !($1) }" || fail "not true: $1"
}

# refuses STATUS TEXT COMMAND...: the command exits so and says that. Its messages are left in ./stderr.
refuses() {
    local status=0
    "${@:3}" 2>stderr || status=$?
    [[ $status == "$1" ]] || fail "exit status $status, expected $1, from ${*:3}: $(cat stderr)"
    contains stderr "$2"
}

# eventually COMMAND...: waits for it to succeed, for long enough that only a fault ends the wait.
eventually() {
    local deadline=$((SECONDS + 120))
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || fail "never true: $*"
        sleep 0.02
    done
}

# json KEY...: prints that member of the JSON on standard input; a number indexes a list.
json() {
    /usr/bin/python3 -S -c '
import json, sys
value = json.load(sys.stdin)
for key in sys.argv[1:]:
    value = value[int(key) if isinstance(value, list) else key]
print(value if isinstance(value, str) else json.dumps(value))' "$@"
}

# py 'CODE' [ARGUMENT...]: runs Python with numpy as np, and sys.
py() {
    OPENBLAS_NUM_THREADS=1 /usr/bin/python3 -c "import sys, numpy as np
$1" "${@:2}"
}

ffmpeg() {
    command ffmpeg -nostdin -v error -threads 1 "$@"
}

# make_clip FRAMES: clip.raw, a box that moves over a noisy slope with a hole. "${CLIP[@]}" reads it.
# shellcheck disable=SC2034 # for the scripts
CLIP=(--size 32x24 --pix-fmt gray16le) CLIP_BYTES=$((32 * 24 * 2))
make_clip() {
    py 't, y, x = np.ogrid[:int(sys.argv[1]), :24, :32]
a = np.where((abs(x - t % 32) < 5) & (abs(y - 12) < 6), 1000, 3000 + 9 * y + x)
a = a + np.random.default_rng(1).integers(0, 4, (24, 32))
a[:, :3, :4] = 0
a.astype("<u2").tofile("clip.raw")' "$1"
}

# clip_frames FIRST END: those frames of clip.raw.
clip_frames() {
    dd if=clip.raw bs="$CLIP_BYTES" skip="$1" count=$(($2 - $1)) status=none
}

# samples TYPE INPUT [OPTION...]: encodes, decodes, and prints the samples as od's TYPE, such as u2.
samples() {
    terrace encode -q "${@:2}" -o - | terrace decode -q - -o - --format raw | od -An -v -t "$1" | xargs
}

run_tests() {
    local passed=0 failed=0 name names=("$@") scratch status
    ((${#names[@]})) || mapfile -t names < <(compgen -A function test_)
    scratch=$(mktemp -d) || exit 1
    # shellcheck disable=SC2064 # the folder's name is fixed now
    trap "rm -rf '$scratch'" EXIT
    for name in "${names[@]}"; do
        mkdir "$scratch/$name"
        (
            set -eE -o pipefail
            trap 'echo "line $LINENO: status $? from: $BASH_COMMAND" >&2' ERR
            cd "$scratch/$name"
            "$name"
        ) >"$scratch/log" 2>&1 </dev/null
        status=$?
        if ((status == 0)); then
            echo "ok ${name#test_}"
            passed=$((passed + 1))
        else
            echo "not ok ${name#test_}"
            tail -n 20 "$scratch/log" | sed 's/^/    /'
            failed=$((failed + 1))
        fi
    done
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
