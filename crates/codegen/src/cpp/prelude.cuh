// Written by Vicugna.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef float f32;
typedef double f64;

struct Failure { u64 site, first, second; };

__device__ inline void report(Failure failure, u64 launch, u64* claim, u64* record) {
  if (atomicMax(claim, launch) < launch) {
    record[0] = failure.site + 1;
    record[1] = failure.first;
    record[2] = failure.second;
  }
}

// Rust's cast from a float to an integer.
template <class Int, class Float> __device__ inline Int saturate(Float x, Int least, Int most) {
  return x != x ? (Int)0 : x <= (Float)least ? least : x >= (Float)most ? most : (Int)x;
}

template <class Int> __device__ inline Int lesser(Int a, Int b) { return a < b ? a : b; }
template <class Int> __device__ inline Int greater(Int a, Int b) { return a < b ? b : a; }
template <class T> __device__ inline T atomic_store(T* at, T value) {
  *(volatile T*)at = value;
  return value;
}
__device__ inline void prefetch(const u8* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }
