#!/usr/bin/env bash
# encode, decode, info and compare: options, summaries, reports and exit statuses.
source "$(dirname "$0")/lib.sh"

test_help_is_complete_and_narrow() {
    terrace --help >overview
    for command in encode decode info compare; do
        contains overview "  $command "
        terrace "$command" --help >"$command.txt"
        terrace help "$command" | cmp - "$command.txt"
        holds "$(wc -L <"$command.txt") <= 80"
    done
    contains encode.txt --{lossless,max-error,psnr,peak,bpp,bitrate,holes,effort,profile,residual} \
        --{segmenter,clusters,lambda,min-region,grid,tune,shift,keyint,frames,intrinsics,camera} \
        --{unit,znear,zfar,fps,size,pix-fmt,threads,force,quiet,color,keep-names}
    [[ $(terrace --version) == terrace\ [0-9]*.*.* ]]
}

test_wrong_usage_exits_2() {
    make_clip 1
    local encode=(terrace encode clip.raw "${CLIP[@]}" -o x.trc)
    refuses 2 Usage terrace
    refuses 2 "unknown command 'pack'" terrace pack
    refuses 2 'give -o' terrace encode clip.raw
    refuses 2 'no depth input' terrace encode -o x.trc
    refuses 2 'before --color' terrace encode --color a.png b.png -o x.trc
    refuses 2 'did you mean --color?' "${encode[@]}" --colour a.png
    refuses 2 'needs a value' "${encode[@]}" --psnr --force
    refuses 2 'takes no value' "${encode[@]}" --force=no
    for wrong in effort=0 effort=1.5 psnr=nan psnr=-3 psnr=50dB bpp=0 max-error=-1 max-error=1,5 \
        max-error=100% holes=maybe grid=3 frames=5:5 frames=-1:2 size=640 intrinsics=1,2,3 fps=0 \
        unit=mm frames=99999999999999999999 keyint=0 threads=0; do
        refuses 2 "--${wrong%=*} takes" "${encode[@]}" "--$wrong"
    done
    refuses 2 excludes "${encode[@]}" --lossless --psnr 40
    refuses 2 exclude "${encode[@]}" --bpp 1 --max-error 0
    refuses 2 'give --fps' "${encode[@]}" --bitrate 100
    refuses 2 'give both' "${encode[@]}" --znear 4
    refuses 2 'one stream' terrace decode a.trc b.trc -o x.y4m
    refuses 2 'two inputs' terrace compare a.png
    absent x.trc x.trc.part
}

test_options_and_operands_mix_in_any_order() {
    for value in 1 2 3; do printf 'P2 1 1 9 %d' "$value" | tee "./-$value.pgm" >"$value.pgm"; done
    equal "$(samples u1 3.pgm --color 1.pgm 2.pgm --effort=1 1.pgm --color 3.pgm --force 2.pgm)" '3 1 2'
    mv ./-1.pgm ./-x.pgm
    terrace encode -o x.trc -- -x.pgm
}

test_summary_is_one_line_and_quiet_hides_it() {
    make_clip 3
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --psnr 40 --peak 4000 --fps 25 2>log >out
    equal "$(wc -l <log) $(wc -c <out)" '1 0'
    contains log 'x.trc: 3 frames of 32x24' "$(wc -c <x.trc) bytes" 'peak 4000' kbit/s
    terrace encode x.trc -o y.trc --tune psnr --shift 0.25 2>log
    contains log 'only with --tune synthesis' lossless
    terrace decode x.trc -o x.yuv 2>log
    contains log '3 frames of 32x24 yuv420p16le'
    terrace decode x.trc -o y.y4m --quiet 2>log
    equal "$(wc -c <log)" 0
}

test_a_terminal_gets_progress_and_no_samples() {
    make_clip 1
    mkfifo camera
    script -qec "terrace encode camera ${CLIP[*]} -o x.trc" /dev/null >log &
    { cat clip.raw && eventually test -s x.trc.part && sleep 0.5 && cat clip.raw; } >camera
    wait $!
    contains log '2 frames, ' 'a second'
    script -qec 'terrace decode x.trc -o -' /dev/null >log && fail 'wrote to a terminal'
    contains log 'is a terminal'
}

test_info_parts_add_up() {
    make_clip 5
    for mode in --lossless --psnr=45 '--psnr=45 --profile=paper'; do
        # shellcheck disable=SC2086 # a mode is several words
        terrace encode clip.raw "${CLIP[@]}" -f -o x.trc --keyint 2 $mode
        terrace info x.trc --json --packets >info.json
        py 'import json, os
info = json.load(open("info.json"))
assert list(info["bytes"]) == "header holes regions samples residual exact".split()
assert sum(info["bytes"].values()) == os.path.getsize("x.trc") == sum(p["size"] for p in info["packets"])
assert [info[key] for key in ("frames", "width", "height", "type")] == [5, 32, 24, "uint16"]
assert info["packets"][0]["key"] and info["key_frames"] >= 3'
    done
    terrace info - <x.trc >text
    contains text residual '%'
}

test_info_prints_the_camera_exactly() {
    make_clip 1
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --unit 0.00025 --fps 30000/1001 \
        --intrinsics 517.306408,516.469215,318.643040,0.1
    terrace info x.trc >text
    contains text 0.00025 517.306408 516.469215 318.64304
    equal "$(terrace info x.trc --json | json intrinsics)" \
        '{"fx": 517.306408, "fy": 516.469215, "cx": 318.64304, "cy": 0.1}'
    terrace decode x.trc -o x.y4m
    contains x.y4m ' F30000:1001 '

    terrace encode x.trc -o again.trc
    equal "$(terrace info again.trc --json | json unit)" 0.00025
    terrace encode clip.raw "${CLIP[@]}" -f -o x.trc --znear -42 --zfar -130
    equal "$(terrace info x.trc --json | json zfar)" -130
}

test_what_is_unknown_stays_unknown() {
    make_clip 1
    terrace encode clip.raw "${CLIP[@]}" -o - --psnr 40 --profile paper | tee x.trc |
        terrace decode - -o - | terrace encode - -o through_y4m.trc
    for key in unit intrinsics fps; do
        equal "$(terrace info x.trc --json | json $key)" null
    done
    equal "$(terrace info through_y4m.trc --json | json fps)" null
}

test_camera_files_and_poses_are_stored() {
    make_clip 2
    echo '{"width": 32, "height": 24, "intrinsic_matrix": [30, 0, 0, 0, 31, 0, 15.5, 11.5, 1]}' >camera.json
    printf '%s\n' '0 1 2 3 0 0 0 1' '1 4 5 6 0 0 0 1' >poses.txt
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --camera camera.json --unit 1/5000 --poses poses.txt
    terrace info x.trc --json --packets >info.json
    equal "$(json intrinsics fy <info.json) $(json unit <info.json) $(json packets 1 position <info.json)" '31 0.0002 [4, 5, 6]'
}

test_compare_measures_known_errors() {
    printf 'P2 6 1 255 0 10 10 100 100 100' >a.pgm
    printf 'P2 6 1 255 7 10 13 96 100 100' >b.pgm
    terrace compare a.pgm b.pgm --json >result
    py 'import json
r = json.load(open("result"))
assert abs(r.pop("psnr") - 10 * np.log10(255**2 / 5)) < 1e-9
expected = dict(frames=1, identical=False, valid_pixels=5, rms_error=5**0.5, max_error=4,
    max_error_percent=30, edge_pixels=2, edge_rms_error=12.5**0.5, changed_holes=1, filled_holes=1, new_holes=0)
assert all(abs(r[key] - value) < 1e-9 for key, value in expected.items()), r'
    equal "$(terrace compare b.pgm a.pgm --json | json new_holes)" 1
    equal "$(terrace compare a.pgm b.pgm --holes none --json | json max_error)" 7
    terrace compare a.pgm a.pgm --json >result
    equal "$(json identical <result) $(json psnr <result)" 'true null'
}

test_compare_takes_streams_and_refuses_unlike_inputs() {
    make_clip 4
    terrace encode clip.raw "${CLIP[@]}" -o x.trc --psnr 45 2>log
    terrace decode x.trc -o out/%d.png
    psnr=$(terrace compare clip.raw x.trc "${CLIP[@]}" --json | json psnr)
    contains log "PSNR $(printf %.2f "$psnr") dB"
    equal "$(terrace compare clip.raw out "${CLIP[@]}" --json | json psnr)" "$psnr"
    equal "$(terrace compare out x.trc --frames 2:4 --json | json identical)" true
    refuses 1 'out/0.png ends after 1 frame' terrace compare out out/0.png
    printf 'P2 1 1 255 0' >small.pgm
    refuses 1 '32x24 16-bit, but small.pgm is 1x1' terrace compare out small.pgm
}

test_compare_measures_the_kept_pixels_apart() {
    py 'np.save("a.npy", np.uint16([[1000, 1000], [1000, 0]])); np.save("b.npy", np.uint16([[1000, 1004], [0, 0]]))'
    terrace compare a.npy b.npy --json >out.json
    equal "$(json max_error <out.json) $(json kept_max_error <out.json)" '1000 4'
    holds "($(json kept_rms_error <out.json) ^ 2 - 8) ^ 2 < 1e-9"
    holds "($(json kept_psnr <out.json) - 50.969) ^ 2 < 1e-6"
}

run_tests "$@"
