
#define assume(holds) if (!(holds)) __builtin_unreachable()
#define LANES_IN_STEP true

__device__ inline u32 in_32_bits(u32 x) { return x; }
__device__ inline f32 from_f16(u16 bits) { return (f32)__builtin_bit_cast(_Float16, bits); }
__device__ inline u16 to_f16(f32 x) { return __builtin_bit_cast(u16, (_Float16)x); }
__device__ inline void prefetch(const u8*) {}

// HIP's own count relies on the first thread of each wavefront, which may have returned.
__device__ inline u32 barrier_count(bool vote) {
  __shared__ u32 total;
  total = 0;
  __syncthreads();
  if (vote) atomicAdd(&total, 1u);
  __syncthreads();
  const u32 count = total;
  __syncthreads();
  return count;
}

// A wavefront runs in step, so only the order of its accesses is at stake.
__device__ inline void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
__device__ inline u64 warp_ballot(bool vote) { return __ballot(vote); }
template <class T> __device__ inline T warp_shuffle(T x, u32 lane) { return (T)__shfl(+x, (int)lane); }
