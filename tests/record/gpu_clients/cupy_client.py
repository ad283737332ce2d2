import cupy as cp
import numpy as np
from reporting import INCLUDE, POSE_AS, X, polynomial, show

if POSE_AS:
    cp.cuda.compiler._get_arch = lambda: POSE_AS

TEMPLATE = """
#include "polynomial.h"
template <class T> __global__ void apply(T* x) { x[threadIdx.x] = polynomial(x[threadIdx.x]); }
"""
NESTED = """
extern "C" __global__ void child(float* x) { x[threadIdx.x] += 1; }
extern "C" __global__ void parent(float* x) { child<<<1, 1024>>>(x); }
"""

print("version cupy", cp.__version__)
x = cp.asarray(X)
show("elementwise", (cp.sin(x) * 2 + 1).get(), np.sin(X) * 2 + 1)
show("half", (x.astype(cp.float16) * 2).get(), X.astype(np.float16) * 2)
show("reduction", x.reshape(32, 32).max(axis=0).get(), X.reshape(32, 32).max(axis=0))
show("scan", cp.cumsum(cp.arange(100)).get(), np.cumsum(np.arange(100)))
show("random", cp.random.RandomState(7).randint(0, 1000, 256).get())
show("gamma", cp.random.RandomState(7).gamma(2.0, size=256).get())

y = x.copy()
module = cp.RawModule(code=TEMPLATE, options=(f"-I{INCLUDE}",), name_expressions=["apply<float>"])
module.get_function("apply<float>")((1,), (len(X),), (y,))
show("raw module", y.get(), polynomial(X))

y = x.copy()
cp.RawKernel(NESTED, "parent", options=("-dc",))((1,), (1,), (y,))
show("relocatable", y.get(), X + 1)

y = x.copy()
cp.RawKernel(NESTED.splitlines()[1], "child", backend="nvcc")((1,), (len(X),), (y,))
show("nvcc", y.get(), X + 1)
