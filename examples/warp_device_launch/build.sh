#!/bin/sh
# Builds parent.cubin in the current folder. It needs Warp but no GPU.
#
#     build.sh [TARGET]
set -eu
here=$(dirname "$0")

kernelpack build "$here/sim.py" -o sim.kpk --target compute_80
kernelpack header sim.kpk -o sim.h
kernelpack extract sim.kpk -o .

# From here on there is only the PTX and its header.
kernelpack link "$here/parent.cu" sim.compute_80.ptx -I . -o parent.cubin --target "${1:-sm_90}"
