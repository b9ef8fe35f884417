# What the tests of the installed forms share, beyond the command-line tests' helpers.
# shellcheck shell=bash
# shellcheck source=../cli/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/lib.sh"

# Nothing that the caller's own make was given may steer an installation out of the test's folder.
unset MAKEFLAGS MAKELEVEL PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR GSTPLUGINDIR DESTDIR
BUILD_FROM_ROOT=$(realpath --relative-to="$ROOT" "$BUILD")

# project TARGET VARIABLE=VALUE...: with what is built already, and leaving the loader's cache alone.
project() {
    make -s -C "$ROOT" BUILD="$BUILD_FROM_ROOT" LDCONFIG=true "$@" >make.log
}

# examples PAGE LANGUAGE
examples() {
    awk -v fence="\`\`\`$2" '/^```/ { inside = $0 == fence; next } inside' "$ROOT/docs/$1"
}
