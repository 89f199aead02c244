// One step of the example's heat equation, by hand. A thread updates STRIP cells of a column.
// Macros: THREADS_Y, THREADS_X, STRIP and RATE.

extern "C" __global__ void __launch_bounds__(THREADS_Y * THREADS_X)
native(int rows, int columns, const float* __restrict__ u, float* __restrict__ next) {
  const int top = (blockIdx.y * THREADS_Y + threadIdx.y) * STRIP;
  const int x = blockIdx.x * THREADS_X + threadIdx.x;
  if (top >= rows || x >= columns) return;
  const int first = top * columns + x;

  // All loads come first, so that they are in flight together.
  float column[STRIP + 2], left[STRIP], right[STRIP];
#pragma unroll
  for (int i = -1; i <= STRIP; ++i)
    column[i + 1] = (unsigned)(top + i) < (unsigned)rows ? u[first + i * columns] : 0.0f;
#pragma unroll
  for (int i = 0; i < STRIP; ++i) {
    const float* cell = u + (first + i * columns);
    left[i] = top + i < rows && x > 0 ? cell[-1] : 0.0f;
    right[i] = top + i < rows && x + 1 < columns ? cell[1] : 0.0f;
  }
#pragma unroll
  for (int i = 0; i < STRIP; ++i) {
    const float here = column[i + 1];
    const float laplacian = column[i] + column[i + 2] + left[i] + right[i] - 4.0f * here;
    if (top + i < rows) next[first + i * columns] = here + RATE * laplacian;
  }
}
