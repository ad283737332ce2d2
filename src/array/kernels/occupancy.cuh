#pragma once

// A general kernel has few loads under way in each thread, so its speed follows the number of
// threads on a multiprocessor. `KP_FIVE_BLOCKS` asks for so few registers that five blocks of the
// host's largest size fit. It suits only the kernels that then spill next to nothing.

#if defined(__KERNELPACK_CPU__) || __CUDA_ARCH__ < 800
#define KP_FIVE_BLOCKS
#else
#define KP_FIVE_BLOCKS __launch_bounds__(256, 5)
#endif
