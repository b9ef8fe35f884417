#!/usr/bin/env bash
# Places or removes the installed files: install.sh install|uninstall. install.mk sets its variables.
# shellcheck disable=SC2153
set -euo pipefail
action=$1
here=tools/install
mapfile -t subcommands < <(sed -n 's/^bool \(.*\)_command(.*/\1/p' tools/terrace/commands.h)

for name in BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR GSTPLUGINDIR; do
    if [[ ${!name} != /* ]]; then
        echo "$name is '${!name}'; give PREFIX and the other folders as absolute paths" >&2
        exit 2
    fi
done

# place MODE PATH COMMAND...: the file holds what the command prints.
place() {
    if [[ $action == uninstall ]]; then
        rm -fv "$DESTDIR$2"
    else
        "${@:3}" >"$content"
        install -D -m "$1" "$content" "$DESTDIR$2"
        echo "installed $DESTDIR$2"
    fi
}

# place_link PATH TARGET
place_link() {
    if [[ $action == uninstall ]]; then
        rm -fv "$DESTDIR$1"
    else
        ln -sfn "$2" "$DESTDIR$1"
    fi
}

# pc_variable NAME FOLDER: relative to the prefix where it can be, so that the tree may be moved.
pc_variable() {
    local start='' rest=$2
    # shellcheck disable=SC2016 # for pkg-config to expand
    [[ $rest != "$PREFIX"/* ]] || start='${prefix}' rest=${rest#"$PREFIX"}
    # shellcheck disable=SC2001 # bash before 5.2 cannot repeat the match
    echo "$1=$start$(sed 's/[ "#'\''\\]/\\&/g' <<<"$rest")"
}

pc_file() {
    pc_variable prefix "$PREFIX"
    pc_variable libdir "$LIBDIR"
    pc_variable includedir "$INCLUDEDIR"
    cat <<END

Name: terrace
Description: A codec for depth maps
Version: $VERSION
Requires.private: $REQUIRES
Cflags: -I\${includedir}
Libs: -L\${libdir} -lterrace
Libs.private: -lm -pthread
END
}

# man_page PROGRAM [SUBCOMMAND]
man_page() {
    local summary
    case $* in
    terrace) summary='a codec for depth maps' ;;
    rdcurve) summary='draw rate-distortion curves of depth codecs' ;;
    *) summary=$("$NATIVE_BUILD/terrace" --help | sed -n "s/^  $2  *//p") ;;
    esac
    "$NATIVE_BUILD/$1" "${@:2}" --help |
        awk -v name="$1${2:+-$2}" -v summary="$summary" -v version="$VERSION" -f $here/man.awk
}

content=$(mktemp)
trap 'rm -f "$content"' EXIT

for program in terrace rdcurve; do
    place 755 "$BINDIR/$program" cat "$BUILD/$program"
    place 644 "$MANDIR/man1/$program.1" man_page $program
done
for subcommand in "${subcommands[@]}"; do
    place 644 "$MANDIR/man1/terrace-$subcommand.1" man_page terrace "$subcommand"
done
place 644 "$DATADIR/bash-completion/completions/terrace" cat $here/completion.sh
place_link "$DATADIR/bash-completion/completions/rdcurve" terrace

place 644 "$INCLUDEDIR/terrace.h" cat common/terrace.h
place 644 "$LIBDIR/libterrace.a" cat "$BUILD/libterrace.a"
place 755 "$LIBDIR/libterrace.so.$VERSION" cat "$BUILD/libterrace.so"
place_link "$LIBDIR/$SONAME" "libterrace.so.$VERSION"
place_link "$LIBDIR/libterrace.so" "$SONAME"
place 644 "$LIBDIR/pkgconfig/terrace.pc" pc_file

if [[ $GSTREAMER || $action == uninstall ]]; then
    place 755 "$GSTPLUGINDIR/libgstterrace.so" cat "$BUILD/libgstterrace.so"
fi

if [[ -z $DESTDIR ]] && ((EUID == 0)); then
    PATH=$PATH:/sbin $LDCONFIG
fi
