// Written by Vicugna. Each row of blocks does one small copy, or one fill with zeros if its source is 0.
typedef unsigned long long u64;
struct Transfers { struct { u64 to, from, bytes; } all[MOST_TRANSFERS]; };
struct alignas(16) Wide { u64 low, high; };

template <class T> __device__ inline void move(u64 to, u64 from, u64 first, u64 end) {
  const u64 threads = (u64)gridDim.x * blockDim.x;
  for (u64 i = first + (u64)blockIdx.x * blockDim.x + threadIdx.x; i < end; i += threads)
    ((T*)to)[i] = from ? ((const T*)from)[i] : T{};
}

extern "C" __global__ void vicugna_transfer(const Transfers transfers) {
  u64 to = 0, from = 0, bytes = 0;
  // With constant indices, the parameter is not copied to each thread's stack.
#pragma unroll
  for (unsigned row = 0; row < MOST_TRANSFERS; ++row)
    if (row == blockIdx.y) to = transfers.all[row].to, from = transfers.all[row].from, bytes = transfers.all[row].bytes;
  const u64 wide = (to | from) % sizeof(Wide) ? 0 : bytes / sizeof(Wide);
  move<Wide>(to, from, 0, wide);
  move<unsigned char>(to, from, wide * sizeof(Wide), bytes);
}
