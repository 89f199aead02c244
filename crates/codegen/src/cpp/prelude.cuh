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

extern __shared__ __align__(16) u8 dynamic_shared[];

template <class T, int N> struct alignas(N * sizeof(T)) Pack { T at[N]; };

// A value in memory that is also accessed as other types.
template <class T> struct __attribute__((may_alias)) Aliased { T value; };

// Rust's cast from a float to an integer.
template <class Int, class Float> __device__ inline Int saturate(Float x, Int least, Int most) {
  return x != x ? (Int)0 : x <= (Float)least ? least : x >= (Float)most ? most : (Int)x;
}

template <class Int> __device__ inline Int lesser(Int a, Int b) { return a < b ? a : b; }
template <class Int> __device__ inline Int greater(Int a, Int b) { return a < b ? b : a; }

template <class Int> __device__ inline bool add_overflows(Int a, Int b) {
  const Int sum = (Int)((u64)a + (u64)b);
  return (Int)-1 < (Int)1 ? (Int)((sum ^ a) & (sum ^ b)) >> (8 * sizeof(Int) - 1) : sum < a;
}
template <class Int> __device__ inline bool sub_overflows(Int a, Int b) {
  const Int rest = (Int)((u64)a - (u64)b);
  return (Int)-1 < (Int)1 ? (Int)((a ^ b) & (a ^ rest)) >> (8 * sizeof(Int) - 1) : a < b;
}
template <class Int> __device__ inline bool mul_overflows(Int a, Int b) {
  const u64 product = (u64)a * (u64)b;
  return (u64)(Int)product != product;
}
__device__ inline bool mul_overflows(u64 a, u64 b) { return __umul64hi(a, b) != 0; }
__device__ inline bool mul_overflows(i64 a, i64 b) { return __mul64hi(a, b) != (i64)((u64)a * (u64)b) >> 63; }

template <class T> __device__ inline T atomic_store(T* at, T value) {
  *(volatile T*)at = value;
  return value;
}
template <class Bits, class Update> __device__ inline Bits atomic_update(Bits* at, Update update) {
  for (Bits old = *(volatile Bits*)at;;) {
    const Bits next = update(old), found = next == old ? old : atomicCAS(at, old, next);
    if (found == old) return old;
    old = found;
  }
}

