#!/bin/sh
# Profiles examples/heat/heat.cu and the programs of this folder into another, on a machine with a GPU:
#     tests/gpu/record.sh FOLDER
# The reports in examples/ do not come from here: they are constructed, and no GPU measured them.
# NCU and NSYS name the profilers. Reports store their environment, so the profilers get a bare one.
set -u
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1" || exit
cp "$here/../../examples/heat/heat.cu" "$here/cases.cu" "$here/pairs.cu" "$here/products.py" "$here/training.py" .

build() { nvcc -O2 -arch=native -lineinfo -Xcompiler -fno-omit-frame-pointer "$@"; }
bare() { env -i PATH="$PATH" HOME=/tmp LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-}" timeout 150 "$@"; }
ncu=$(command -v "${NCU:-ncu}")
nsys=$(command -v "${NSYS:-nsys}")
counters() { bare "$ncu" --clock-control none -f "$@"; }
trace() { bare "$nsys" profile -f true "$@"; }

build -o heat heat.cu &
build -o heat-tuned -DTUNED heat.cu &
build -o cases cases.cu -lcublas &
build -o pairs pairs.cu &
wait

for program in heat heat-tuned; do
    counters --set full --import-source yes --nvtx -c 3 -o $program ./$program
    trace -t cuda,nvtx,osrt --cuda-memory-usage true -o $program ./$program
done

few="--section SpeedOfLight --section LaunchStats"
# shellcheck disable=SC2086 # one word for each option
{
    counters $few --graph-profiling graph -c 2 -o graph-results ./cases graph
    counters $few --replay-mode range --nvtx --nvtx-include pair/ -o range-results ./cases ranges
    counters $few --target-processes all -o two-processes sh -c './cases & ./cases; wait'
    counters $few -o compressed.ncu-repz ./cases
}
trace -t cuda,nvtx -s none --cuda-graph-trace node -o graph-nodes ./cases graph
trace -t cuda,nvtx -s none --cuda-graph-trace graph -o graph-whole ./cases graph
trace -t cuda,nvtx,cublas --cudabacktrace all:0 --cuda-event-trace true -o threads ./cases threads
trace -t cuda,nvtx -s none --gpu-metrics-devices 0 -o heat-sampled ./heat

# For check_stakes.py: each program with its faults, and then with their fixes.
for fixed in "" -fixed; do
    counters --set full --import-source yes -s 2 -o pairs$fixed ./pairs ${fixed:+"$fixed"}
    counters --set full --profile-from-start off --nvtx -o products$fixed \
        python3 products.py ${fixed:+"$fixed"}
done
bare python3 training.py .
