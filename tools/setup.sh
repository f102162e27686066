# shellcheck shell=bash
# Sourced by the scripts beside it: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # For the scripts that source this.
for_building=(build-essential meson ninja-build pkg-config libavcodec-dev libavformat-dev libswscale-dev libconfig-dev
    libswresample-dev libjansson-dev libmicrohttpd-dev libsystemd-dev libfreetype-dev libharfbuzz-dev libfontconfig-dev
    libmosquitto-dev fonts-dejavu-core tzdata)

say() {
    printf '\n== %s\n' "$*" >&2
}

install_missing() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        say "This is not Debian or Ubuntu. Make sure that you have the likes of: $*"
        return
    fi
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    say "Installing${as_root[*]:+ with sudo}: ${missing[*]}"
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

has_nvcc() {
    command -v nvcc >/dev/null || [[ -x /usr/local/cuda/bin/nvcc ]]
}

has_gpu() {
    [[ -e /dev/nvidiactl ]] || nvidia-smi -L >/dev/null 2>&1
}

advise_on_cuda() {
    if has_gpu && ! has_nvcc; then
        say "This machine has an NVIDIA GPU but no nvcc, so framelathe is built for the CPU only."
        echo "Install the CUDA Toolkit (11.7 or newer) from https://developer.nvidia.com/cuda-downloads, or with" >&2
        echo "'sudo apt-get install nvidia-cuda-toolkit' (in Debian's non-free), and run this again." >&2
    fi
}

# configure FOLDER [MESON-OPTION...]. Configuring anew picks up a toolkit or library that has been installed since.
configure() {
    local folder=$root/$1 again=() output
    shift
    if [[ -e $folder/build.ninja ]]; then
        again=(--reconfigure)
    fi
    say "Building in $folder"
    if ! output=$(meson setup "${again[@]}" "$folder" "$root" "$@" 2>&1); then
        echo "$output" >&2
        exit 1
    fi
    grep 'Back ends' <<<"$output" >&2
}

# The sanitizers' builds leave CUDA out, which also shows that the project builds without nvcc.
sanitized=(-Dcuda=disabled -Dtests=enabled -Doptimization=1 -Ddebug=false)

configure_for_asan() {
    configure build-address "${sanitized[@]}" -Db_sanitize=address,undefined "-Dc_args=-g1 -fno-sanitize-recover=all"
}
