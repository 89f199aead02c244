// The tiled matrix product of the example, by hand.
// Macros: THREADS_Y, THREADS_X, PATCH_Y, PATCH_X (multiples of 4), DEPTH and MIN_BLOCKS.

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
#pragma unroll
    for (int i = 0; i < TILE_Y * DEPTH / THREADS; ++i) {
      const int row = thread / DEPTH + i * (THREADS / DEPTH), k = thread % DEPTH;
      const bool inside = top + row < rows && start + k < inner;
      a_tile[k][row] = inside ? a[(top + row) * inner + start + k] : 0.0f;
    }
#pragma unroll
    for (int i = 0; i < TILE_X * DEPTH / THREADS; ++i) {
      const int k = thread / TILE_X + i * (THREADS / TILE_X), column = thread % TILE_X;
      const bool inside = start + k < inner && left + column < columns;
      b_tile[k][column] = inside ? b[(start + k) * columns + left + column] : 0.0f;
    }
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
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < PATCH_Y; ++i)
#pragma unroll
    for (int j = 0; j < PATCH_X; ++j) {
      const int row = top + place<THREADS_Y>(y, i), column = left + place<THREADS_X>(x, j);
      if (row < rows && column < columns) c[row * columns + column] = sums[i][j];
    }
}
