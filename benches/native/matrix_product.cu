// The tiled matrix product of the example, by hand.
// Macros: THREADS_Y, THREADS_X, PATCH_Y, PATCH_X (multiples of 4), DEPTH, MIN_BLOCKS, and
// EARLY_LOADS, which starts the loads before the barrier that frees the tiles.

constexpr int THREADS = THREADS_Y * THREADS_X;
constexpr int TILE_Y = THREADS_Y * PATCH_Y, TILE_X = THREADS_X * PATCH_X;

// A patch is made of fours, so that neighbouring threads read neighbouring float4s.
template <int SIDE> __device__ inline int place(int thread, int i) {
  return i / 4 * (4 * SIDE) + 4 * thread + i % 4;
}

extern "C" __global__ void __launch_bounds__(THREADS, MIN_BLOCKS)
native(int rows, int inner, int columns, const float* __restrict__ a, const float* __restrict__ b,
       float* __restrict__ c) {
  __shared__ __align__(16) float a_tile[DEPTH][TILE_Y + 4], b_tile[DEPTH][TILE_X];
  const unsigned y = threadIdx.y, x = threadIdx.x, thread = y * THREADS_X + x;
  const int top = blockIdx.y * TILE_Y, left = blockIdx.x * TILE_X;

  float sums[PATCH_Y][PATCH_X] = {};
  for (int start = 0; start < inner; start += DEPTH) {
    constexpr int FROM_A = TILE_Y * DEPTH / THREADS, FROM_B = TILE_X * DEPTH / THREADS;
    float next_a[FROM_A], next_b[FROM_B];
#pragma unroll
    for (int i = 0; i < FROM_A; ++i) {
      const int row = top + thread / DEPTH + i * (THREADS / DEPTH), k = start + thread % DEPTH;
      next_a[i] = row < rows && k < inner ? a[row * inner + k] : 0.0f;
    }
#pragma unroll
    for (int i = 0; i < FROM_B; ++i) {
      const int k = start + thread / TILE_X + i * (THREADS / TILE_X), column = left + thread % TILE_X;
      next_b[i] = k < inner && column < columns ? b[k * columns + column] : 0.0f;
    }
    if (EARLY_LOADS) __syncthreads();
#pragma unroll
    for (int i = 0; i < FROM_A; ++i)
      a_tile[thread % DEPTH][thread / DEPTH + i * (THREADS / DEPTH)] = next_a[i];
#pragma unroll
    for (int i = 0; i < FROM_B; ++i)
      b_tile[thread / TILE_X + i * (THREADS / TILE_X)][thread % TILE_X] = next_b[i];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
      __align__(16) float from_a[PATCH_Y], from_b[PATCH_X];
#pragma unroll
      for (int i = 0; i < PATCH_Y; i += 4)
        *(float4*)&from_a[i] = *(const float4*)&a_tile[k][place<THREADS_Y>(y, i)];
#pragma unroll
      for (int j = 0; j < PATCH_X; j += 4)
        *(float4*)&from_b[j] = *(const float4*)&b_tile[k][place<THREADS_X>(x, j)];
#pragma unroll
      for (int i = 0; i < PATCH_Y; ++i)
#pragma unroll
        for (int j = 0; j < PATCH_X; ++j) sums[i][j] = fmaf(from_a[i], from_b[j], sums[i][j]);
    }
    if (!EARLY_LOADS) __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < PATCH_Y; ++i)
#pragma unroll
    for (int j = 0; j < PATCH_X; ++j) {
      const int row = top + place<THREADS_Y>(y, i), column = left + place<THREADS_X>(x, j);
      if (row < rows && column < columns) c[row * columns + column] = sums[i][j];
    }
}
