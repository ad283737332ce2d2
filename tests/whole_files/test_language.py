"""A source means the same to NVRTC, nvcc and Clang."""

import pytest

# Each stores 42, and NVRTC takes it with no help from nvcc.
FOR_NVRTC = {
    "int64_t is long": """
        #include <cstdint>
        __device__ int which(long) { return 21; }
        __device__ int which(long long) { return 0; }
        static_assert(sizeof(int_fast16_t) == 8, "");
        __global__ void k(int* out) { *out = which(int64_t(0)) + which(INT64_MAX); }""",
    "also in the toolkit's headers": """
        #include <cuda/std/cstdint>
        #include <cuda/std/type_traits>
        #include <cuda_pipeline.h>
        __global__ void k(int* out) {
          *out = 42 * cuda::std::is_same<cuda::std::uint64_t, unsigned long>::value;
        }""",
    "implicit names": """
        #ifndef M_PI
        #define M_PI 3.f
        #endif
        __global__ void k(int* out) {
          const uint size = sizeof(M_PI) + sizeof(ulong) + sizeof(ushort);
          *out = size + 23 * (INT_MAX == RAND_MAX) + (INFINITY > 1e38f);
        }""",
    "implicit macros that are defined again": """
        #define M_PI 42
        __global__ void k(int* out) { *out = M_PI; }""",
    "implicit names put to other uses": """
        typedef unsigned long long ulong;
        constexpr int M_E = 34;
        __global__ void k(int* out) { *out = M_E + sizeof(ulong); }""",
    "long double": """
        struct Padded { char c; long double x; };
        __global__ void k(int* out) { *out = sizeof(Padded) + alignof(long double) - 6; }""",
    "headers in extern C": """
        extern "C" {
        #include <math.h>
        #include <stdint.h>
        __global__ void k(int* out) { *out = uint8_t(298); }
        }""",
    "unannotated functions": """
        int twice(int x) { return 2 * x; }
        template <class T> struct Box { T get() const { return twice(value); } T value; };
        __global__ void k(int* out) { *out = Box<int>{21 + *out}.get(); }""",
    "annotations on only one declaration": """
        struct Counter { __device__ int next(int) const; };
        __device__ int half_of(int);
        int Counter::next(int x) const { return x + 1; }
        int half_of(int x) { return x / 2; }
        __global__ void k(int* out) { *out = Counter().next(half_of(82 + *out)); }""",
    "a free function's annotation on only one declaration": """
        __device__ int half_of(int);
        int half_of(int x) { return x / 2; }
        __global__ void k(int* out) { *out = half_of(84 + *out); }""",
    "from one 16-bit format to the other": """
        #include <cuda_bf16.h>
        __global__ void k(int* out) {
          *out = __half2float(static_cast<__half>(__float2bfloat16(42.1f + *out)));
        }""",
    "the least and most of a list": """
        #include <algorithm>
        __global__ void k(int* out) { *out = std::max({*out, 40, 3}) + std::min({7, 2, 9}); }""",
    "a shared instance of a template in a template": """
        template <int N> struct Cells { int at[N]; };
        template <int Value> __device__ int share() {
          __shared__ Cells<4> cells;
          return cells.at[1] = Value;
        }
        __global__ void k(int* out) { *out = share<42>(); }""",
}

FOR_NVCC = {
    "nvcc's macros and spacing": """
        #if __CUDACC__
        extern "C"__global__ void k(int* out) { *out = 42; }
        #endif""",
    "templates without their keywords": """
        #define PLUS(object, n) object.plus<n>(0)
        template <class T> struct Base { __device__ T flip(T x) { return -x; } };
        struct Adder { template <int N> __device__ int plus(int x) const { return x + N; } };
        template <class T, class A> struct Derived : Base<T> {
          __device__ T go(A a, A* b) { return flip(a.plus<-4>(b->plus<-8>(0))) + PLUS(a, 30); }
        };
        __global__ void k(int* out) { Adder a; *out = Derived<int, Adder>().go(a, &a); }""",
    "annotated lambdas": """
        __global__ void k(int* out) { *out = [] __device__ (int x) { return 2 * x; }(21); }""",
    "the implicit headers": """
        __global__ void k(int* out) { *out = std::abs(int64_t(-40)) + std::sqrt(4.f + *out); }""",
    "the host's standard library": """
        #include <limits>
        #include <vector>
        struct Fixed {};
        template <> struct std::numeric_limits<Fixed> { static constexpr int digits = 42; };
        __global__ void k(int* out) { *out = std::numeric_limits<Fixed>::digits; }""",
    "Thrust's complex numbers": """
        #include <thrust/complex.h>
        __global__ void k(int* out) {
          *out = (thrust::complex<float>(6 + *out, 0) * thrust::complex<float>(7, 1)).real();
        }""",
    "the driver's types": """
        #include <cuda.h>
        __global__ void k(int* out) { *out = sizeof(CUtensorMap) - 94 + sizeof(CUdeviceptr); }""",
}


@pytest.mark.parametrize("case", FOR_NVRTC)
def test_nvrtc_and_clang_agree(project, device, target, case):
    done = project.build(FOR_NVRTC[case], "--compiler", "nvrtc", target=target)
    assert "__kp" not in done.stderr
    assert project.values(device) == [42]


@pytest.mark.parametrize("case", FOR_NVCC)
def test_nvcc_and_clang_agree(project, device, target, case, nvcc):
    project.build(FOR_NVCC[case], target=target)
    assert project.values(device) == [42]


def test_extended_lambda_brings_its_header(project, device, target, nvcc):
    source = "__global__ void k(int* out) { *out = std::plus<int>()(*out + 40, 2); }"
    project.build(source, "--extended-lambda", target=target)
    assert project.values(device) == [42]


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
@pytest.mark.parametrize("case", ["int64_t is long", "implicit names", "long double"])
def test_both_gpu_compilers_give_the_same_constant(project, request, compiler, case):
    if compiler == "nvcc":
        request.getfixturevalue("nvcc")
    project.build(FOR_NVRTC[case], "--compiler", compiler, target="sm_90")
    assert project.stored_constant() == 42


def test_a_source_that_counts_on_nvrtcs_own_integers_still_builds(project):
    source = """
        #include <stdint.h>
        __global__ void k(uint64_t* total) { atomicAdd(total, 1); }"""
    assert project.build(source, "--compiler", "nvrtc", target="sm_90").stderr == ""
    assert project.images()["sm_90"]["kernels"][0]["signature"] == "k(unsigned long long* total)"


@pytest.mark.parametrize("name", ["fill<int64_t>", "fill<long>", "fill<long long>"])
def test_either_name_of_a_64_bit_instance_is_found(project, device, target, name):
    source = """
        #include <cstdint>
        template <class T> __global__ void fill(int* out) { *out = sizeof(T); }
        template __global__ void fill<int64_t>(int*);"""
    project.build(source, target=target)
    assert project.names() == ["fill<long>"]
    assert project.values(device, name) == [8]


@pytest.mark.parametrize(
    "name", ["apply<twice<five>>", "apply<&twice<&five> >", "apply<&(int twice<&(five())>())>"]
)
def test_an_instance_for_a_function_is_found_by_any_spelling(project, device, target, name, nvcc):
    source = """
        static __device__ int five() { return 5; }
        template <int (*F)()> static __device__ int twice() { return 2 * F(); }
        template <int (*F)()> __global__ void apply(int* out) { *out = F(); }
        int main() { apply<five><<<1, 1>>>(0); apply<twice<five>><<<1, 1>>>(0); }"""
    project.build(source, target=target)
    assert project.values(device, name) == [10]
    assert project.values(device, "apply<five>") == [5]


def test_a_loop_that_a_switch_never_reaches_does_not_stall_the_compiler(project):
    source = """
        __global__ void k(int* out) {
          const unsigned n = *out;
          if (n >= 3) return;
          switch (n) {
            case 0: *out = 42; break;
            case 1: atomicAdd(out, 1); break;
            case 2: atomicMax(out, 9); break;
            default: for (int* p = out + 1; *p != 0; ++p) *p = n;
          }
        }"""
    project.build(source, "--timeout", 60, target="cpu")
    assert project.values("cpu") == [42]


def test_a_local_array_of_long_doubles_is_cleared_within_its_bounds(project):
    project.build(
        """__global__ void k(int* out) {
             volatile int before = 20, after = 20;
             long double terms[40] = {2};
             *out = before + after + terms[*out] + terms[39 - *out];
           }""",
        "--cpu-checked",
        target="cpu",
    )
    assert project.values("cpu") == [42]


@pytest.mark.parametrize("flags", [(), ("-rdc",)], ids=["whole", "relocatable"])
@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
def test_every_variable_can_be_found(project, request, compiler, flags):
    if compiler == "nvcc":
        request.getfixturevalue("nvcc")
    source = """
        static __constant__ int scale[2];
        namespace { __device__ int total; }
        static __device__ int unused;
        const __device__ int fixed[2] = {1, 2};
        static __global__ void k(int* out) { total += *out = scale[*out] + fixed[*out]; }"""
    project.build(source, "-w", "--compiler", compiler, *flags)
    assert project.names() == ["k"]
    assert project.names("variables") == ["fixed", "scale", "total", "unused"]


def test_launch_bounds_are_enforced(project, device, target):
    source = """
        template <int A, int B> constexpr int product = A * B;
        template <int N> __global__ void __launch_bounds__(product<N, 2>, 2) k(int* out) {
          *out = blockDim.x;
        }"""
    project.build(source, "--name-expr", "k<32>", target=target)
    assert project.values(device, block=64) == [64]
    assert "at most 64" in project.launch(device, block=65, status=1).stderr


def test_a_block_size_is_enforced(project, device, cuda_version):
    if cuda_version < (13, 0):
        pytest.skip("needs CUDA 13")
    source = "__global__ void __block_size__((8, 2, 1)) k(int* out) { *out = blockDim.y; }"
    project.build(source, target="sm_90,cpu")
    assert project.values(device, block="8,2") == [2]
    assert "launch k" in project.launch(device, block=16, status=1).stderr
