#!/usr/bin/env bash
# A generated RGB-D scene through the whole chain: demo.sh BUILD
set -euo pipefail

build=$(cd "$1" && pwd)
PATH=$build:$PATH
rm -rf "$build/demo"
mkdir "$build/demo"
cd "$build/demo"

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

psnr=50
depth=scene/depth_%03d.png
color=scene/color_%03d.png

show mkscene --frames 8 -o scene
show terrace encode $depth --color $color --psnr $psnr \
    --camera scene/camera.txt --unit 0.001 --poses scene/poses.txt -o scene.trc
show terrace info scene.trc
show terrace decode scene.trc -o decoded/depth_%03d.png
show terrace compare $depth decoded/depth_%03d.png
terrace compare $depth decoded/depth_%03d.png --json | tr , '\n' | awk -F: -v psnr=$psnr '
    $1 ~ /"psnr"/ && !seen++ { reached = $2 + 0 >= psnr }
    END { exit !reached }' || {
    echo "The decoded depth is under $psnr dB." >&2
    exit 1
}
show terrace inspect scene.trc --original $depth -o inspection/
show terrace render scene.trc --color $color --move 0.1,0,0 -o views/view_%03d.png
show terrace render scene.trc --color $color --frames 0:1 -o cloud.ply
show rdcurve $depth --color $color --frames 0:1 --title "A generated room" -o curve

printf '\nLook at curve.svg, views/view_000.png and cloud.ply in %s\n' "$PWD"
printf 'To see what the codec did, open %s/inspection/index.html\n' "$PWD"
