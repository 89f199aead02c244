// CUB's algorithms on the values that algorithms.rs makes. Each line printed is a name and the
// seconds of one run, as the mean of 20 in a row.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cub/cub.cuh>
#include <numeric>
#include <vector>

constexpr int LEN = 1 << 26;

unsigned value(unsigned i) {
  unsigned x = i * 0x9e3779b1;
  return (x ^ x >> 15) * 0x85ebca6b;
}

struct IsLow {
  __host__ __device__ bool operator()(unsigned x) const { return x < 1u << 31; }
};

template <class F> void timed(const char* name, F run) {
  void* scratch = nullptr;
  size_t bytes = 0;
  run(scratch, bytes);
  cudaMalloc(&scratch, bytes);
  run(scratch, bytes);
  cudaDeviceSynchronize();
  for (int sample = 0; sample < 10; sample++) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 20; i++) run(scratch, bytes);
    cudaDeviceSynchronize();
    std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    printf("%s %.9f\n", name, time.count() / 20);
  }
}

int main() {
  std::vector<unsigned> host(LEN);
  for (int i = 0; i < LEN; i++) host[i] = value(i);
  unsigned *in, *out, *count, sum = std::accumulate(host.begin(), host.end(), 0u);
  cudaMalloc(&in, 4 * LEN), cudaMalloc(&out, 4 * LEN), cudaMalloc(&count, 4);
  cudaMemcpy(in, host.data(), 4 * LEN, cudaMemcpyHostToDevice);
  auto holds = [](unsigned* place, unsigned expected) {
    unsigned found;
    return cudaMemcpy(&found, place, 4, cudaMemcpyDeviceToHost) == cudaSuccess && found == expected;
  };
  timed("reduce", [&](void* s, size_t& n) { cub::DeviceReduce::Sum(s, n, in, out, LEN); });
  if (!holds(out, sum)) return 1;
  timed("scan", [&](void* s, size_t& n) { cub::DeviceScan::InclusiveSum(s, n, in, out, LEN); });
  if (!holds(out + LEN - 1, sum)) return 2;
  timed("filter", [&](void* s, size_t& n) { cub::DeviceSelect::If(s, n, in, out, count, LEN, IsLow()); });
  if (!holds(count, std::count_if(host.begin(), host.end(), IsLow()))) return 3;
  timed("sort", [&](void* s, size_t& n) { cub::DeviceRadixSort::SortKeys(s, n, in, out, LEN); });
  return holds(out + LEN - 1, *std::max_element(host.begin(), host.end())) ? 0 : 4;
}
