// C++ that NVRTC accepts and Clang by itself does not, and the less usual ways to use the
// built-ins.
#include "rows.cuh"

struct Counter {
  __device__ Counter() : count(99) {}
  u32 count;
};

template <class Value>
struct Holder {
  Value value = 1;
};

template <class Value>
__device__ Value share(Value value) {
  __shared__ Holder<Value> holder;
  if (threadIdx.x == 0) {
    holder.value = value;
  }
  __syncthreads();
  return [] { return holder.value; }();
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual u32 sides() const = 0;
};

template <u32 Sides>
struct Polygon : Shape {
  __device__ u32 sides() const override { return Sides; }
};

__device__ u32 skip_initialisation(u32 a) {
  u32 result = 1;
  if (a % 3 == 0) {
    goto done;
  }
  u32 doubled = 2 * a;
  switch (a % 4) {
    case 0:
      u32 tripled = 3 * a;
      result = tripled;
      break;
    default:
      result = doubled;
  }
done:
  return result;
}

__device__ u32 sum_of(const uint3& position) {
  return position.x + position.y + position.z;
}

__device__ void add_rows(Rows& rows) {
  u32 a = word(0);
  ROW(skip_initialisation(a));
  ROW(share(a));
  ROW(share(real(1)));

  __device__ __shared__ Counter counters[128];
  counters[threadIdx.x].count = a;
  __syncthreads();
  ROW(counters[127 - threadIdx.x].count);

  __shared__ alignas(64) char bytes[3];
  __shared__ alignas(double) char more_bytes[3];
  ROW(size_t(bytes) % 64 + __alignof__(bytes) + 1000 * __alignof__(more_bytes));

  u32 lane;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  ROW(lane);
  asm volatile(".reg .u32 %kept;");
  asm volatile("mov.u32 %kept, %tid.x; add.u32 %0, %kept, %0;" : "+r"(lane));
  ROW(lane);

  dim3 position = threadIdx;
  ROW(sum_of(blockIdx) + position.x + sum_of(blockDim));
  char narrowed[] = {a, a >> 8};
  ROW(narrowed[a & 1]);
  u32 total = 0;
  for (u32 term : {a, 2u, std::move(lane)}) {
    total += term;
  }
  ROW(total);

  Shape* shape = a & 1 ? static_cast<Shape*>(new Polygon<3>) : new Polygon<5>;
  ROW(shape->sides());
  delete shape;

  ROW(sizeof(float3) + 100 * alignof(char4) + 10000 * alignof(double2) + 1000000 * alignof(short3));
  ROW(sizeof(sqrt(2.f)) + 10 * sizeof(min(1.f, 2.)) + 100 * sizeof(abs(1l)));
  ROW(sizeof(pow(2.f, 2)) + 10 * sizeof(pow(2., 2)));
}
