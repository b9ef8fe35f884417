#!/usr/bin/env bash
# Makes the README's pictures, of a generated scene: inspect_pictures.sh BUILD FOLDER
set -euo pipefail

PATH=$1:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkscene --size 320x240 -o "$work/scene"
terrace encode "$work/scene/depth_000.png" --unit 0.001 --psnr 58 -o "$work/scene.trc"
terrace inspect "$work/scene.trc" -o "$work/look"
for name in depth regions grid bits; do
    cp "$work/look/000000-$name.png" "$2/$name.png"
done
