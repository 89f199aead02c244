
#define assume __builtin_assume

// Whether the lanes of a warp run in step, as they do before Volta.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define LANES_IN_STEP true
#else
#define LANES_IN_STEP false
#endif

// -1, 0 and 1, which the compiler cannot see. From version 12.6 it merges `min` with a `max` of zero,
// and then gets a comparison of the result wrong.
__constant__ i32 hidden[3] = {-1, 0, 1};

// Keeps the compiler from doing arithmetic in 16 bits, where it takes the negative of -32768 for 32768.
// The result must be in a new register: the compiler packs a second number into the upper half of one
// that it has cut to 16 bits, even if that half is still in use.
__device__ inline u32 in_32_bits(u32 x) {
  u32 copy;
  asm("xor.b32 %0, %1, %2;" : "=r"(copy) : "r"(x), "r"(hidden[1]));
  return copy;
}

__device__ inline f32 from_f16(u16 bits) { f32 x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits)); return x; }
__device__ inline u16 to_f16(f32 x) { u16 bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); return bits; }
__device__ inline void prefetch(const u8* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }
__device__ inline u32 barrier_count(bool vote) { return __syncthreads_count(vote); }

// The lanes that this thread's warp has.
__device__ inline u32 warp_lanes() {
  constexpr u32 threads = THREADS_Z * THREADS_Y * THREADS_X;
  const u32 thread = (threadIdx.z * THREADS_Y + threadIdx.y) * THREADS_X + threadIdx.x;
  return threads % 32 == 0 || thread < threads / 32 * 32 ? ~0u : (1u << threads % 32) - 1;
}
__device__ inline void sync_warp() { __syncwarp(warp_lanes()); }
__device__ inline u64 warp_ballot(bool vote) { return __ballot_sync(warp_lanes(), vote); }
template <class T> __device__ inline T warp_shuffle(T x, u32 lane) { return (T)__shfl_sync(warp_lanes(), x, lane); }
