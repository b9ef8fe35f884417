#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing: setup.sh [--optional | --tests] [PACKAGE...]
# Without either it installs just what the demo needs.
set -euo pipefail

packages=(gcc libc6-dev make pkg-config libopenjp2-7-dev zlib1g-dev libpng-dev libjpeg-dev
    libdeflate-dev libtiff-dev libyaml-dev)
optional=(libavcodec-dev libavformat-dev libswscale-dev libcairo2-dev
    libopenexr-dev libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev)
tests=(libcmocka-dev ffmpeg parallel x265 g++ groff-base openexr python3-numpy python3-venv
    python3-pip python3-setuptools python3-wheel python3-tifffile python3-zarr python3-numcodecs
    python3-opencv poppler-utils mkvtoolnix gstreamer1.0-tools gstreamer1.0-plugins-base
    gstreamer1.0-plugins-good)
case ${1-} in
--optional) packages+=("${optional[@]}") && shift ;;
--tests) packages+=("${optional[@]}" "${tests[@]}") && shift ;;
esac
packages+=("$@")

if ! command -v apt-get >/dev/null; then
    echo "setup needs apt-get; install your system's counterparts of: ${packages[*]}" >&2
    exit 1
fi

missing=()
for package in "${packages[@]}"; do
    status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
    grep -qx installed <<<"$status" || missing+=("$package")
done
if ((${#missing[@]} == 0)); then
    echo "Every package is installed."
    exit 0
fi

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120)
((EUID == 0)) || apt=(sudo "${apt[@]}")
echo "Installing ${missing[*]}"
"${apt[@]}" update
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
