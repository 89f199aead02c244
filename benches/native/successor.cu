// One of the small kernels of an event, by hand.

extern "C" __global__ void native(const unsigned* __restrict__ from, unsigned* __restrict__ to) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 1000) to[i] = from[i] + 1;
}
