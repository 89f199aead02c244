// BabelStream's operations in CUDA, in several tunings. Each line printed is a name and the seconds
// of one run, with the wait for it.
#include <chrono>
#include <cmath>
#include <cstdio>

constexpr T SCALAR = 0.4;

template <int N> struct alignas(N * sizeof(T)) Pack { T at[N]; };

template <int N, class F>
__global__ void each(Pack<N>* out, const Pack<N>* __restrict__ x, const Pack<N>* __restrict__ y, F f) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  Pack<N> old = out[i], first = x[i], second = y[i];
  for (int k = 0; k < N; k++) old.at[k] = f(old.at[k], first.at[k], second.at[k]);
  out[i] = old;
}

// The blocks' sums go straight to pinned memory, where the host adds them.
template <int N> __global__ void dot(const Pack<N>* a, const Pack<N>* b, T* sums) {
  __shared__ T warps[32];
  T sum = 0;
#pragma unroll 4
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < LEN / N; i += gridDim.x * blockDim.x) {
    Pack<N> x = a[i], y = b[i];
    for (int k = 0; k < N; k++) sum += x.at[k] * y.at[k];
  }
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < blockDim.x / 32; warp++) sum += warps[warp];
  sums[blockIdx.x] = sum;
}

template <class F> void timed(const char* name, F run) {
  auto start = std::chrono::steady_clock::now();
  run();
  printf("%s %.9f\n", name, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

template <int N> bool tuning(T* memory, T* sums, int threads, int units) {
  auto *a = (Pack<N>*)memory, *b = a + LEN / N, *c = b + LEN / N;
  auto run = [&](auto out, auto x, auto y, auto f) {
    each<N><<<LEN / N / threads, threads>>>(out, x, y, f);
    cudaDeviceSynchronize();
  };
  auto is_near = [&](double expected) {
    T last;
    cudaMemcpy(&last, memory + LEN - 1, sizeof(T), cudaMemcpyDeviceToHost);
    return fabs(last / expected - 1) < 1e-4;
  };
  run(a, b, c, [] __device__(T, T, T) { return T(0.1); });
  double gold = 0.1, sum = 0;
  int blocks = units * 2048 / threads;
  for (int time = 0; time < TIMES; time++, gold *= 0.96) {
    timed("Copy", [&] { run(c, a, b, [] __device__(T, T a, T) { return a; }); });
    timed("Mul", [&] { run(b, c, a, [] __device__(T, T c, T) { return SCALAR * c; }); });
    timed("Add", [&] { run(c, a, b, [] __device__(T, T a, T b) { return a + b; }); });
    timed("Triad", [&] { run(a, b, c, [] __device__(T, T b, T c) { return b + SCALAR * c; }); });
    timed("Dot", [&] {
      dot<N><<<blocks, threads>>>(a, b, sums);
      cudaDeviceSynchronize();
      sum = 0;
      for (int i = 0; i < blocks; i++) sum += sums[i];
    });
  }
  bool is_right = is_near(gold) && fabs(sum / (gold * gold / 2.4 * LEN) - 1) < 1e-3;
  for (int time = 0; time < TIMES; time++)
    timed("Nstream", [&] { run(a, b, c, [] __device__(T a, T b, T c) { return a + b + SCALAR * c; }); });
  return is_right && is_near(gold * (TIMES + 1));
}

int main() {
  T *memory, *sums;
  int units;
  cudaSetDevice(DEVICE);
  if (cudaMalloc(&memory, 3 * LEN * sizeof(T)) != cudaSuccess) return 2;
  cudaMallocHost(&sums, 8192 * sizeof(T));
  cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, DEVICE);
  for (int threads : {128, 256, 512, 1024})
    if (!tuning<1>(memory, sums, threads, units) || !tuning<16 / sizeof(T)>(memory, sums, threads, units)) return 1;
}
