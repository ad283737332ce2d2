// cuRAND's device API for the XORWOW, Philox and MRG32k3a generators, with the same streams and the
// same state sizes as on a GPU.
#pragma once

#include <kernelpack/random/distributions.h>
#include <kernelpack/random/states.h>
