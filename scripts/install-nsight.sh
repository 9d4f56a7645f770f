#!/bin/sh
# Installs the ncu and nsys that the tests compare with, from conda-forge, and prints their folder:
#     export NSIFT_NSIGHT=$(scripts/install-nsight.sh)
set -eu

version=2026.1.0.9
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/nsift-tests/nsight-$version
home=$prefix/nsight-compute-${version%.*}

if [ ! -x "$home/ncu" ]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "NVIDIA's tools are installed with micromamba, mamba or conda. Install one." >&2
        exit 1
    }
    rm -rf "$prefix"
    "$conda" create -q -y -p "$prefix" -c conda-forge "nsight-compute=$version" >&2
fi
echo "$home"
