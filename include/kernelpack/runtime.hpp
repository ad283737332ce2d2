#pragma once

// All that `kernelpack::runtime` offers: running and writing packs, with no compiler.

#include "kernelpack/buffer.hpp"
#include "kernelpack/device.hpp"
#include "kernelpack/diagnostics.hpp"
#include "kernelpack/error.hpp"
#include "kernelpack/kernel.hpp"
#include "kernelpack/module.hpp"
#include "kernelpack/pack.hpp"
#include "kernelpack/pack_writer.hpp"
#include "kernelpack/recorder.hpp"
#include "kernelpack/stream.hpp"
#include "kernelpack/tensor_map.hpp"
#include "kernelpack/texture.hpp"
#include "kernelpack/tuning.hpp"
#include "kernelpack/value.hpp"
