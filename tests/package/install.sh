#!/usr/bin/env bash
# What `make install` and `make dist` leave, as a user and a packager meet it.
source "$(dirname "$0")/lib.sh"

# Installs into a folder with an awkward name, $prefix.
install_here() {
    prefix="$PWD/Ann's #1 tools"
    project install PREFIX="$prefix"
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
}

commands() {
    terrace --help | awk '/^  [a-z]/ { print "terrace", $1 }'
    echo rdcurve
}

options_in_help() {
    "$@" --help | grep -oP '^  (-., )?\K--[a-z0-9-]+'
}

test_a_staged_install_has_every_file_and_uninstall_removes_them() {
    local version folders=(DESTDIR="$PWD/the stage" PREFIX=/usr LIBDIR=/usr/lib64
        GSTPLUGINDIR=/usr/lib64/plugins)
    version=$(terrace --version | cut -d' ' -f2)
    umask 077
    project install "${folders[@]}"
    project install "${folders[@]}" # over itself, as an upgrade does
    find 'the stage/usr' ! -type d -printf '%P %m %l\n' | sed 's/ $//' | sort >found
    {
        printf '%s\n' 'bin/terrace 755' 'bin/rdcurve 755' 'include/terrace.h 644' \
            'lib64/libterrace.a 644' "lib64/libterrace.so.$version 755" \
            "lib64/libterrace.so.1 777 libterrace.so.$version" \
            'lib64/libterrace.so 777 libterrace.so.1' 'lib64/pkgconfig/terrace.pc 644' \
            'share/bash-completion/completions/terrace 644' \
            'share/bash-completion/completions/rdcurve 777 terrace' 'share/man/man1/terrace.1 644'
        [[ ! -e $BUILD/libgstterrace.so ]] || echo 'lib64/plugins/libgstterrace.so 755'
        commands | sed 's/ /-/; s,.*,share/man/man1/&.1 644,'
    } | sort | diff - found
    equal "$(find 'the stage/usr' -type d ! -perm 755)" ''
    export PKG_CONFIG_PATH="$PWD/the stage/usr/lib64/pkgconfig"
    equal "$(pkg-config --variable=libdir terrace)" /usr/lib64
    equal "$(pkg-config --modversion terrace)" "$version"

    touch 'the stage/usr/bin/other'
    project uninstall "${folders[@]}"
    equal "$(find 'the stage' ! -type d)" 'the stage/usr/bin/other'
}

if [[ -e $BUILD/libgstterrace.so ]]; then
    test_gstreamer_finds_the_installed_plugin() {
        unset "${!GST_@}" "${!XDG_@}"
        export HOME=$PWD
        project install PREFIX="$HOME/.local"
        gst-inspect-1.0 terraceenc >found
        contains found "$HOME/.local/share/gstreamer-1.0/plugins/libgstterrace.so"
        equal "$(nm -D --defined-only "$BUILD/libgstterrace.so" | grep -c ' terrace_')" 0

        # By default it lies beside GStreamer's own elements.
        project install DESTDIR="$PWD/stage"
        local core
        core=$(gst-inspect-1.0 coreelements | awk '$1 == "Filename" { print $2 }')
        cmp "stage$(realpath "${core%/*}")/libgstterrace.so" "$BUILD/libgstterrace.so"
    }
fi

test_without_gstreamer_the_rest_installs() {
    printf '#!/bin/sh\ncase "$*" in *gstreamer*) exit 1 ;; esac\nexec pkg-config "$@"\n' >hiding
    chmod +x hiding
    project install tidy/tools/gstreamer/plugin.c DESTDIR="$PWD/stage" PKG_CONFIG="$PWD/hiding"
    stage/usr/local/bin/terrace --version
    equal "$(find stage -name '*gst*')" ''
}

test_a_relative_folder_is_refused() {
    refuses 2 'absolute paths' project install DESTDIR="$PWD/stage" LIBDIR=lib64
    absent stage
}

test_both_libraries_export_the_header_and_no_more() {
    install_here
    tr '\n' ' ' <"$prefix/include/terrace.h" | grep -oP 'TERRACE_API [^(#]*?\Kterrace_\w+(?=\()' | sort >declared
    contains declared terrace_decode
    nm -D --defined-only "$prefix/lib/libterrace.so" | awk '{ print $3 }' | sort | diff declared -
    nm -g --defined-only "$prefix/lib/libterrace.a" | awk 'NF == 3 { print $3 }' | sort | diff declared -
}

test_the_header_stands_alone_in_c_and_cpp() {
    install_here
    printf '#include <terrace.h>\nint main(void) { return !terrace_version(); }\n' >client
    local compiler
    for compiler in 'cc -x c -std=c99' 'c++ -x c++ -std=c++11'; do
        eval "$compiler -Wall -Wextra -pedantic -Werror client $(pkg-config --cflags --libs terrace)"
        LD_LIBRARY_PATH=$prefix/lib ./a.out
    done
}

test_a_static_program_that_decodes_has_no_encoder() {
    install_here
    printf '#include <terrace.h>\nint main(void) { return !terrace_decode(0, 0, 0, 0, 0); }\n' >client.c
    eval "cc -static client.c $(pkg-config --static --cflags --libs terrace)"
    ./a.out
    nm a.out >symbols
    contains symbols terrace_decoder_frame
    equal "$(grep -c terrace_encode symbols)" 0
}

test_the_install_page() {
    examples library.md c >example.c
    examples install.md sh >page
    sed -i 's/^make /project /' page
    # shellcheck source=/dev/null
    HOME=$PWD source page >out
    equal "$(grep -c 'bytes, first sample off by [012]$' out)" 2
    readelf -d example >needs
    contains needs '[libterrace.so.1]'
    equal "$(find .local ! -type d)" ''
}

# `make setup demo` chooses its objects before there is a compiler to ask.
test_the_same_objects_are_planned_without_a_compiler() {
    local plan=(--dry-run BUILD="$PWD/new" "$PWD/new/libinternal.a")
    project "${plan[@]}" && mv make.log with
    project "${plan[@]}" CC=absent
    diff <(grep qcs with) <(grep qcs make.log)
    contains make.log version.o
}

test_inexact_arithmetic_is_refused() {
    refuses 2 'no -ffast-math' project BUILD="$PWD/fast" CFLAGS=-Ofast "$PWD/fast/obj/common/version.o"
}

test_the_man_pages_have_every_option() {
    install_here
    local command page
    while read -ra command; do
        page=$prefix/share/man/man1/$(tr ' ' - <<<"${command[*]}").1
        groff -man -ww -Tascii -P-cbou -rLL=200n "$page" >text 2>warnings
        equal "$(cat warnings)" ''
        diff <(options_in_help "${command[@]}") \
            <(sed '1,/^OPTIONS/d' text | grep -oP '^ {7}(-., )?\K--[a-z0-9-]+')
        # No other word is lost or changed either.
        "${command[@]}" --help | grep -v ':$' | tr -s ' ' '\n' | sort -u >words
        equal "$(tr -s ' ' '\n' <text | sort -u | comm -13 - words)" Usage:
    done < <(commands)
    groff -man -Tascii -P-cbou "$prefix/share/man/man1/terrace.1" >text
    contains text 'terrace-encode(1)' 'EXIT STATUS'
}

# offered WORD...: the completions of the last word.
offered() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    _terrace "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

test_completion_offers_commands_options_and_choices() {
    install_here
    # shellcheck source=../../tools/install/completion.sh
    source "$prefix/share/bash-completion/completions/rdcurve"
    local command
    while read -ra command; do
        equal "$(offered "${command[@]}" -)" "$(options_in_help "${command[@]}" | xargs)"
    done < <(commands)
    equal "$(offered terrace e)" encode
    equal "$(offered terrace help d)" decode
    equal "$(offered terrace encode depth --holes '')" 'zero none'
    equal "$(offered "$prefix/bin/rdcurve" --profile = p)" paper
    equal "$(offered terrace encode --max-error '')" ''
    equal "$(offered terrace decode sc)" ''
}

test_the_archive_is_the_source_and_can_make_itself() {
    export SOURCE_DATE_EPOCH=1
    make -s -C "$ROOT" dist BUILD="$PWD/first"
    tar -xf first/terrace-*.tar.gz
    if [[ -e $ROOT/.git ]]; then
        # Every file that git tracks, and none that it ignores.
        find terrace-*/ ! -type d -printf '%P\n' | sort >packed
        equal "$(git -C "$ROOT" ls-files | sort | comm -23 - packed)" ''
        equal "$(git -C "$ROOT" check-ignore --stdin <packed)" ''
    fi
    make -s -C terrace-*/ dist BUILD=build
    cmp first/terrace-*.tar.gz "$(echo terrace-*/)build/$(terrace --version | tr ' ' -).tar.gz"
}

run_tests "$@"
