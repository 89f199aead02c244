// Memory and launches of the baselines in CUDA.

#define CHECK(call) check(call, __FILE__, __LINE__)

void check(cudaError_t error, const char* file, int line) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(error));
        exit(1);
    }
}

// The launches for each wait.
constexpr int BATCH = 10;
// The threads in a block, unless a kernel says otherwise.
constexpr int THREADS = 256;

void start(int device) { CHECK(cudaSetDevice(device)); }

void finish() {
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

// The blocks that give each of `n` items a thread.
int blocks(int n, int threads = THREADS) { return (n + threads - 1) / threads; }

// The blocks of 32 by 8 threads that cover a grid.
dim3 tiles(int width, int height, int depth = 1) {
    return dim3(blocks(width, 32), blocks(height, 8), depth);
}

__device__ inline int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

// Adds the sum over a block of THREADS to `total`.
__device__ inline void add_block_sum(double sum, double* total) {
    __shared__ double of_warps[THREADS / 32];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < THREADS / 32; warp++) sum += of_warps[warp];
        atomicAdd(total, sum);
    }
}

template <class T> class Array {
    size_t len;
    T* items;

public:
    explicit Array(size_t len) : len(len) {
        CHECK(cudaMalloc(&items, len * sizeof(T)));
        zero();
    }
    explicit Array(const vector<T>& values) : Array(values.size()) {
        CHECK(cudaMemcpy(items, values.data(), len * sizeof(T), cudaMemcpyHostToDevice));
    }
    Array(const Array&) = delete;
    ~Array() { cudaFree(items); }

    T* data() const { return items; }
    void zero() { CHECK(cudaMemsetAsync(items, 0, len * sizeof(T))); }
    void copy_from(const Array& other) {
        CHECK(cudaMemcpyAsync(items, other.items, len * sizeof(T), cudaMemcpyDeviceToDevice));
    }
    vector<T> download() const {
        vector<T> values(len);
        CHECK(cudaMemcpy(values.data(), items, len * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }
};
