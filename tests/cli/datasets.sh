#!/usr/bin/env bash
# Folders, patterns, lists, names and colour, as data sets bring them.
source "$(dirname "$0")/lib.sh"

# pixel FILE VALUE: a one-pixel frame.
pixel() {
    mkdir -p "$(dirname "$1")"
    printf 'P5\n1 1\n255\n%b' "\\x$(printf %02x "$2")" >"$1"
}

test_numbers_and_stamps_set_the_order() {
    pixel d/f1.pgm 1 && pixel d/f2.PGM 2 && pixel d/f10.pgm 3 && pixel d/f9.pgm 9
    pixel t/9.95.pgm 1 && pixel t/10.05.pgm 2 && pixel t/10.1.pgm 3
    equal "$(samples u1 d), $(samples u1 d/*), $(samples u1 'd/*.pgm')" '1 2 9 3, 1 2 9 3, 1 9 3'
    equal "$(samples u1 d/f%d.pgm 2>log)" '1 9 3'
    contains log '7 of the numbers from 1 to 10 have no file'
    equal "$(samples u1 d/f10.pgm d/f9.pgm d/f1.pgm)" '3 9 1'
    equal "$(samples u1 t), $(samples u1 t/*), $(samples u1 t --frames 1:2)" '1 2 3, 1 2 3, 2'
    equal "$(terrace encode t -o - | terrace info - --json | json last_timestamp)" 10.1
    pixel v/cam0.1.pgm 1 && pixel v/cam0.2.pgm 2 && pixel v/cam0.10.pgm 3
    equal "$(samples u1 v), $(samples u1 v/*), $(samples u1 v/cam0.%d.pgm)" '1 2 3, 1 2 3, 1 2 3'
    refuses 1 'has 3 frames' terrace encode t --frames 3: -o x.trc
    refuses 1 'number of digits' terrace encode d/f%03d.pgm -o x.trc
}

test_clutter_is_passed_over() {
    pixel d/depth_0.pgm 1 && pixel d/depth_1.pgm 2 && pixel d/color_0.pgm 7 && pixel d/color_1.pgm 7
    mkdir d/old.png
    for name in .DS_Store ._depth_0.pgm Thumbs.db notes.txt preview.jpg poses.npy depth_2.pgm.part old.trc; do
        echo junk >"d/$name"
    done
    equal "$(samples u1 d)" '1 2'
    terrace encode d -o x.trc 2>log
    contains log 'warning: d: leaving out 4 files'
    pixel places/colorado.pgm 1 && pixel places/rgbd.pgm 2 && pixel places/utah.pgm 3
    equal "$(samples u1 places)" '1 2 3'
    pixel d/depth_1.png 3
    refuses 1 'holds both depth_1.pgm and depth_1.png' terrace encode d -o y.trc
    refuses 1 'holds no PNG' terrace encode d/old.png -o y.trc
}

test_unlike_frames_are_named() {
    pixel d/1.pgm 1
    printf 'P2 2 1 255 1 2' >d/2.pgm
    refuses 1 'd/2.pgm: is 2x1 8-bit, but the frames before it are 1x1 8-bit' terrace encode d -o x.trc
}

test_awkward_paths() {
    local folder='100%done [né] 深度'
    pixel "$folder/a 1.pgm" 1 && pixel "$folder/a 2.pgm" 2 && pixel '50%d.pgm' 5 && pixel '5%_7.pgm' 7
    equal "$(samples u1 "$folder") $(samples u1 "$folder/a %d.pgm")" '1 2 1 2'
    equal "$(samples u1 '50%d.pgm') $(samples u1 '5%%_%d.pgm')" '5 7'
    terrace encode "$folder" -o "$folder/%s%n%d.trc"
    terrace decode "$folder/%s%n%d.trc" -o "$folder/%s%n 9%%_%02d.pgm"
    cmp "$folder/%s%n 9%_01.pgm" "$folder/a 2.pgm"
    terrace decode "$folder/%s%n%d.trc" -o "$folder/all.y4m"
    [[ -f $folder/all.y4m ]]
}

test_lists_read_the_same_however_saved() {
    pixel set/depth/b.pgm 1 && pixel 'set/depth/1 a.pgm' 2
    printf '# depth maps\n1305031102.160407 depth/b.pgm\n1305031102.194330001 depth/1 a.pgm\n' >set/depth.txt
    terrace encode set/depth.txt -o clean.trc
    sed 's/$/\r/' set/depth.txt >set/crlf.txt
    tr '\n' '\r' <set/depth.txt >set/cr.txt
    { printf '\xef\xbb\xbf' && sed 's/$/ \t\n/' set/depth.txt; } >set/bom.txt
    iconv -t UTF-16 set/crlf.txt >set/utf16.txt
    sed 's| depth/\(.*\)|,"depth\\\1"|' set/depth.txt >set/excel.csv
    sed 's| depth/| set/depth/|' set/depth.txt >set/from_here.txt
    for list in set/*.{txt,csv} set; do
        terrace encode "$list" -o - | cmp - clean.trc
    done
    terrace decode clean.trc -o out/%d.png --list depth.txt
    equal "$(<depth.txt)" $'1305031102.160407 out/0.png\n1305031102.194330001 out/1.png'
    (cd set/depth && printf '1 a.pgm\nb.pgm' >plain.txt)
    equal "$(samples u1 set/depth/plain.txt)" '2 1'
    echo '3.5 depth/gone.pgm' >>set/depth.txt
    refuses 1 "depth.txt:4: there is no file 'depth/gone.pgm'" terrace encode set/depth.txt -o x.trc
}

test_colour_is_paired_by_count_or_time() {
    for i in 1 2 3 4; do pixel "depth/$i.pgm" $i && pixel "rgb/$i.pgm" 0; done
    printf 'P2 3 1 255 1 2 3' >rgb/5.pgm # refused if it is ever paired
    refuses 1 '5 colour frames for 4 depth frames' terrace encode depth --color rgb -o x.trc
    refuses 1 '3 colour frames for more' terrace encode - --color rgb/[123].pgm -o x.trc < <(cat depth/*)
    printf '%s\n' 9.95\ depth/1.pgm 10.05\ depth/2.pgm 10.1\ depth/3.pgm 30\ depth/4.pgm >depth.txt
    printf '%s\n' 10.11\ rgb/3.pgm 9.96\ rgb/1.pgm 10.04\ rgb/2.pgm 10.07\ rgb/5.pgm 11\ rgb/4.pgm >rgb.txt
    terrace encode depth.txt --color rgb.txt --psnr 40 -o y.trc 2>log
    contains log '1 of 4 depth frames have no colour'
    sed -i s/10.07/10.051/ rgb.txt
    refuses 1 rgb/5.pgm terrace encode depth.txt --color rgb.txt -o z.trc
    printf '%s\n' '1.0 rgb/1.pgm 1.01 depth/3.pgm' '2.0 rgb/2.pgm 2.01 depth/4.pgm' >associated.txt
    equal "$(samples u1 associated.txt --color associated.txt)" '3 4'
    refuses 1 'no colour frame is within' terrace encode depth.txt --color associated.txt -o w.trc
}

test_colour_of_any_size_and_depth() {
    make_clip 1
    local encode=(terrace encode clip.raw "${CLIP[@]}" --psnr 45 -f -o x.trc)
    "${encode[@]}"
    without=$(wc -c <x.trc)
    ffmpeg -f lavfi -i testsrc=240x180 -frames 1 large.jpg -frames 1 -s 16x12 -pix_fmt rgb48be small.png \
        -frames 1 -pix_fmt yuv420p10le -f rawvideo c_240x180_yuv420p10le.yuv -frames 1 -s 64x36 wide.png
    for color in large.jpg small.png c_*.yuv; do
        "${encode[@]}" --color "$color"
        holds "$(wc -c <x.trc) <= $without"
    done
    refuses 1 'wide.png: the colour is 64x36 and the depth 32x24' "${encode[@]}" --color wide.png
    head -c -900 large.jpg >cut.jpg
    refuses 1 'cut.jpg: ends in the middle' "${encode[@]}" --color cut.jpg
    # Lossless coding has no use for colour, and reads only its header.
    terrace encode clip.raw "${CLIP[@]}" --color cut.jpg -o lossless.trc
}

test_names_come_back() {
    pixel 'in/kitchen "é" 1.pgm' 1 && pixel in/1305031102.160407.PGM 2
    printf 'P5\n1 1\n255\n\3P5\n1 1\n255\n\4' >in/two.pgm
    terrace encode in -o x.trc --keep-names
    terrace decode x.trc -o out --keep-names
    diff -r in out
    terrace decode x.trc -o converted/ --format npy
    equal "$(samples u1 converted/two.npy)" '3 4'
    equal "$(terrace info x.trc --packets --json | json packets 1 name)" 'kitchen "é" 1.pgm'
    terrace encode in -o bare.trc
    refuses 1 'encode with --keep-names' terrace decode bare.trc -o none --keep-names
    terrace decode bare.trc -o numbered/
    equal "$(cd numbered && echo *)" '000000.png 000001.png 000002.png 000003.png'
}

test_names_never_overwrite_each_other_or_follow_links() {
    pixel a/1.pgm 1 && pixel a/2.pgm 2 && pixel b/1.pgm 3
    refuses 1 'a/1.pgm and b/1.pgm have one name' terrace encode a b -o x.trc --keep-names
    for folder in a b; do terrace encode $folder -o - --keep-names; done >x.trc
    refuses 1 'name of an earlier frame' terrace decode x.trc -o out/ --force
    cmp out/1.pgm a/1.pgm
    echo precious >outside
    ln -sf ../outside out/1.pgm
    refuses 1 'is a link' terrace decode x.trc -o out/ --force
    equal "$(<outside)" precious
}

# stamps INPUT...: the timestamps that encoding stores.
stamps() {
    terrace encode -q "$@" -o - | terrace decode -q - -o times/ --force --list times.txt
    cut -d ' ' -f 1 times.txt | xargs
}

test_a_recordings_list_wins_over_pictures_beside_it() {
    pixel set/depth/1.pgm 1 && pixel set/depth/2.pgm 2 && pixel set/depth/3.pgm 3
    pixel set/rgb/1.pgm 7 && pixel set/preview.pgm 9
    printf '%s\n' '1.0 depth/1.pgm' '2.0 ./depth/2.pgm' >set/depth.txt
    equal "$(samples u1 set 2>log)" '1 2'
    contains log 'warning: set/depth.txt: leaving out 2 files that it does not list' depth/3.pgm
    equal "$(terrace compare set set/depth.txt --json | json frames)" 2
    rm set/depth.txt
    refuses 1 'either preview.pgm or the files in depth/' terrace encode set -o x.trc
}

test_previews_are_not_taken_for_the_depth_beside_them() {
    pixel a/1.pgm 1 && pixel a/2.pgm 2
    py 'np.save("a/all.npy", np.ones((9, 4, 4), "u2"))'
    refuses 1 'either 1.pgm or all.npy could be the depth' terrace encode a -o x.trc
    for i in 1 2; do pixel b/depth_$i.pgm $i && pixel b/confidence_$i.pgm 8 && pixel b/depth_${i}_vis.pgm 9; done
    equal "$(samples u1 b 2>log)" '1 2'
    contains log 'warning: b: leaving out 4 files'
    pixel c/1.jpg.geometric.pgm 1 && pixel c/1.jpg.photometric.pgm 9
    equal "$(samples u1 c)" 1
    pixel d/mask.pgm 1 && pixel d/vase.pgm 2 && pixel d/more/bowl.pgm 3
    equal "$(samples u1 d 2>log)" '1 2'
    contains log 'warning: d/more: leaving out the 1 file'
    pixel e/preview.pgm 9
    for name in recording.bag recording.trc; do
        cp a/all.npy e/$name
        refuses 1 "either preview.pgm or $name" terrace encode e -o x.trc
        rm e/$name
    done
}

test_files_that_a_name_just_misses_are_counted() {
    pixel f09.pgm 1 && pixel f10.pgm 2 && pixel .f11.pgm 3
    equal "$(samples u1 f%d.pgm 2>log)" 2
    contains log 'leaving out 1 file with another number of digits, such as f09.pgm'
    equal "$(samples u1 . 2>log)" '1 2'
    contains log 'leaving out 1 file unlike the depth frames, such as .f11.pgm'
}

test_a_line_that_starts_with_a_hash_is_not_always_a_comment() {
    pixel '#1.pgm' 1 && pixel 2.pgm 2 && pixel 3.pgm 3
    printf '%s\n' '# frames' '#1.pgm' 2.pgm '#3.pgm' '#TODO! sort these out' '####' >list.txt
    equal "$(samples u1 list.txt)" '1 2'
    printf '%s\n' 'file,time' '#1.pgm,1.5' '#3.pgm,2' '2.pgm,2.5' >list.csv
    equal "$(samples u1 list.csv)" '1 2'
    for error in '#DIV/0!,' '#N/A,' '#VALUE!;' '#NAME? ' '"#REF!",' '#####,' '#WERT!;'; do
        printf '%s\n' 1.0,2.pgm "${error}3.pgm" >bad.csv
        refuses 1 "bad.csv:2: starts with a spreadsheet's error" terrace encode bad.csv -o x.trc
    done
}

test_a_list_has_one_unit_of_time() {
    pixel 1.pgm 1 && pixel 2.pgm 2
    printf '%s\n' '9000000000 1.pgm' '10000000000 2.pgm' >list.txt
    equal "$(stamps list.txt)" '9000000.000000 10000000.000000'
    printf '%s\n' '#timestamp [ns],filename' '9000000000,1.pgm' '10000000000,2.pgm' >list.txt
    equal "$(stamps list.txt)" '9.000000 10.000000'
    printf '%s\n' '1403636579763.5 1.pgm' '1.4036365798e12 2.pgm' >list.txt
    equal "$(stamps list.txt)" '1403636579.763500 1403636579.800000'
    printf '%s\n' '1.40364E+09,1.pgm' '1.40364E+09,2.pgm' >rounded.csv
    printf '%s\n' ',1.pgm' '1.5,2.pgm' >emptied.csv
    terrace encode rounded.csv emptied.csv -o x.trc 2>log
    contains log 'both have the same timestamp' 'only one has a timestamp'
}

test_unix_times_in_names_are_timestamps() {
    pixel ns/1403636579763555584.pgm 1 && pixel ns/1403636579813555456.pgm 2
    equal "$(stamps ns)" '1403636579.763555584 1403636579.813555456'
    pixel s/cam2_depth_1403636579.1.pgm 1 && pixel s/cam2_depth_1403636579.15.pgm 2
    equal "$(stamps s)" '1403636579.100000 1403636579.150000'
    # Counters, dates, and the time at which a recording began are not.
    pixel counted/0000000005.pgm 1 && pixel dated/2024013112.pgm 1
    pixel began/1403636579_1.pgm 1 && pixel began/1403636579_2.pgm 2
    cat ns/* >1403636579.5.pgm
    for input in counted dated began 1403636579.5.pgm; do
        terrace encode $input -o - | terrace info - --json >info.json
        contains info.json frames
        equal "$(grep -c _timestamp info.json)" 0
    done
}

test_an_association_gives_the_depth_or_is_refused() {
    pixel d/1.pgm 1 && pixel rgb/1.pgm 2 && pixel e/1.pgm 3 && pixel 'my depth/1.pgm' 4
    printf 'P2 1 1 65535 1000' >e/wide.pgm
    for line in '1.0 d/1.pgm 1.0 rgb/1.pgm' '1.0 rgb/1.pgm 1.0 d/1.pgm'; do
        echo "$line" >list.txt
        equal "$(samples u1 list.txt)" 1
    done
    echo '1.0 my depth/1.pgm 1.0 e/1.pgm' >list.txt
    equal "$(samples u1 list.txt)" 4
    echo '1.0 e/wide.pgm 1.0 d/1.pgm' >list.txt
    equal "$(samples u2 list.txt)" 1000
    echo '1.0 d/1.pgm 1.0 e/1.pgm' >list.txt
    refuses 1 "list.txt:1: cannot tell whether 'd/1.pgm' or 'e/1.pgm'" terrace encode list.txt -o x.trc
    sed -i '1i time depth time rgb' list.txt
    equal "$(samples u1 list.txt)" 1
}

test_a_table_is_read_by_its_header() {
    pixel 'data/a, b.pgm' 1 && pixel data/c.pgm 2 && pixel rgb.pgm 9
    printf '%s\n' '0.5 data/a, b.pgm' '1.25 data/c.pgm' >clean.txt
    terrace encode clean.txt -o clean.trc
    printf '%s\n' 'timestamp,filename' '0.5,"a, b.pgm"' '1.25,c.pgm' >data.csv
    printf '%s\n' 'Depth files' '' 'Frame;RGB;Depth;Time (s)' '0;rgb.pgm;data/a, b.pgm;0,5' ';;;' \
        '1;;data\c.pgm;1,25' >spreadsheet.csv
    printf '%s\t%s\t%s\n' '' path time_ms 0 'data/a, b.pgm' 500 1 data/c.pgm 1250 >indexed.csv
    for list in *.csv; do
        terrace encode "$list" --color spreadsheet.csv --max-time-gap 1 -o - | cmp - clean.trc
    done
    echo 'soon,c.pgm' >>data.csv
    refuses 1 "data.csv:4: 'soon' is not a timestamp" terrace encode data.csv -o x.trc
    printf '%s\n' 'left_file,right_file' 'data/c.pgm,data/c.pgm' >two.csv
    refuses 1 'two.csv:1: several columns' terrace encode two.csv -o x.trc
    printf '%s\n' 'depth_file.pgm' 'data/c.pgm' >gone.csv
    refuses 1 "gone.csv:1: there is no file 'depth_file.pgm'" terrace encode gone.csv -o x.trc
}

run_tests "$@"
