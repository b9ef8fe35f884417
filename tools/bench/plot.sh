#!/usr/bin/env bash
# Draws the README's curves for a generated frame: plot.sh BUILD OUT.svg
set -euo pipefail
PATH=$(cd "$1" && pwd):$PATH
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

mkscene --quiet --seed 21 --look segmented --size 1024x768 -o "$work" >/dev/null
rdcurve "$work/depth_000.png" --color "$work/color_000.png" --holes none --psnr 42,46,50,54,58 \
    --codecs terrace,jpeg2000,hevc,av1 --title "A generated frame, 1024x768" -o "$work/report"
cp "$work/report.svg" "$2"
