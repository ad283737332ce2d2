#pragma once

// All that `kernelpack::compiler` offers, and the runtime with it.

#include "kernelpack/build.hpp"
#include "kernelpack/cache.hpp"
#include "kernelpack/declarations.hpp"
#include "kernelpack/define_module.hpp"
#include "kernelpack/linker.hpp"
#include "kernelpack/program.hpp"
#include "kernelpack/runtime.hpp"
#include "kernelpack/toolchain.hpp"
