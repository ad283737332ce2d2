// Scans of any layout and type, and quicker ones for the common cases.

#include "builtin_fold.cuh"

using namespace kp::arrays;
using kp::FoldOperation;

#define KP_SCAN(T)                                                   \
  KP_KERNEL scan_##T(KP_PLAN(3) plan, FoldPass pass) {               \
    scan(plan, GeneralFold<T>{FoldOperation(pass.operation)}, pass); \
  }

KP_FOR_WORKING_TYPES(KP_SCAN)

#ifdef __KERNELPACK_CPU__

#define KP_ROW_SCAN(T)                                     \
  KP_KERNEL row_scan_##T(KP_PLAN(3) plan, FoldPass pass) { \
    scan(plan, RowFold<T>{{FoldOperation::sum}}, pass);    \
  }

KP_FOR_REAL_TYPES(KP_ROW_SCAN)

#else

#include "dense_scan.cuh"

#define KP_DENSE_SCAN(Stored, T)                                                               \
  KP_KERNEL __launch_bounds__(dense_scan_threads, sizeof(T) == 4 ? 4 : 2) dense_scan_##Stored( \
      void* out, const Stored* in, Index size, void* bulletins, FoldPass pass) {               \
    scan_dense(static_cast<T*>(out), in, size, static_cast<Bulletin<T>*>(bulletins), pass);    \
  }

// Integers are summed without a sign, so that they wrap.
KP_DENSE_SCAN(int32, uint64)
KP_DENSE_SCAN(int64, uint64)
KP_DENSE_SCAN(float32, float)
KP_DENSE_SCAN(float64, double)

#endif
