// The first set of ordinary kernels in CUDA, and the functions that launch them.

namespace kernel {

__global__ void black_scholes(int n, float r, float v, IN(float) spot, IN(float) strike,
                              IN(float) years, OUT(float) call, OUT(float) put) {
    int i = global_x();
    if (i >= n) return;
    float s = spot[i], k = strike[i], t = years[i];
    float vt = v * sqrtf(t);
    float d1 = (logf(s / k) + (r + 0.5f * v * v) * t) / vt;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - vt);
    float discounted = k * expf(-r * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}

__global__ void mandelbrot(int height, int width, float scale, int limit, OUT(int) steps) {
    int column = global_x(), row = global_y();
    if (column >= width || row >= height) return;
    float re = column * scale - 2.25f, im = row * scale - 1.125f;
    float x = 0, y = 0;
    int n = 0;
    for (; n < limit && x * x + y * y <= 4.0f; n++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
    }
    steps[row * width + column] = n;
}

__global__ void stencil(int n, IN(double) u, OUT(double) out) {
    int x = global_x(), y = global_y(), z = blockIdx.z;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1) {
        int c = (z * n + y) * n + x;
        double around = u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - n * n] + u[c + n * n];
        out[c] = 0.4 * u[c] + 0.1 * around;
    }
}

__global__ void csr_product(int n, IN(int) starts, IN(int) columns, IN(double) values,
                            IN(double) x, OUT(double) y) {
    int row = global_x();
    if (row >= n) return;
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

__device__ inline void pull(Body me, Body other, Body& a) {
    float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float strength = other.mass * inverse * inverse * inverse;
    a.x += dx * strength, a.y += dy * strength, a.z += dz * strength;
}

__global__ void nbody(int n, IN(Body) bodies, OUT(Body) out) {
    int i = global_x();
    if (i >= n) return;
    Body me = bodies[i], a = {0, 0, 0, 0};
    for (int j = 0; j < n; j++) pull(me, bodies[j], a);
    out[i] = a;
}

__global__ void nbody_tiled(int n, IN(Body) bodies, OUT(Body) out) {
    __shared__ Body tile[THREADS];
    int i = global_x();
    Body me = bodies[i], a = {0, 0, 0, 0};
    for (int first = 0; first < n; first += THREADS) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < THREADS; j++) pull(me, tile[j], a);
        __syncthreads();
    }
    out[i] = a;
}

__global__ void transpose(int n, IN(float) from, OUT(float) to) {
    __shared__ float tile[32][33];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * 32 + tx, y = blockIdx.y * 32 + ty;
    for (int j = 0; j < 32; j += 8)
        if (x < n && y + j < n) tile[ty + j][tx] = from[(y + j) * n + x];
    __syncthreads();
    x = blockIdx.y * 32 + tx, y = blockIdx.x * 32 + ty;
    for (int j = 0; j < 32; j += 8)
        if (x < n && y + j < n) to[(y + j) * n + x] = tile[tx][ty + j];
}

__global__ void histogram(int n, IN(uint8_t) data, OUT(unsigned) bins) {
    __shared__ unsigned local[256];
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) local[bin] = 0;
    __syncthreads();
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&local[data[i]], 1u);
    __syncthreads();
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], local[bin]);
}

__global__ void cross_sections(int n, int nuclides, int points, IN(double) energies, IN(int) index,
                               IN(GridPoint) grid, OUT(double) out) {
    int i = global_x();
    if (i < n) out[i] = look_up(i, nuclides, points, energies, index, grid);
}

__global__ void pair_mass(int n, IN(float) pt1, IN(float) eta1, IN(float) phi1, IN(int) charge1,
                          IN(float) pt2, IN(float) eta2, IN(float) phi2, IN(int) charge2,
                          OUT(float) mass, OUT(float) pt, OUT(float) pz, OUT(int) charge) {
    int i = global_x();
    if (i >= n) return;
    float cosine = cosf(phi1[i] - phi2[i]);
    float product = 2.0f * pt1[i] * pt2[i];
    mass[i] = sqrtf(fmaxf(product * (coshf(eta1[i] - eta2[i]) - cosine), 0.0f));
    pt[i] = sqrtf(fmaxf(pt1[i] * pt1[i] + pt2[i] * pt2[i] + product * cosine, 0.0f));
    pz[i] = pt1[i] * sinhf(eta1[i]) + pt2[i] * sinhf(eta2[i]);
    charge[i] = charge1[i] + charge2[i];
}

__global__ void rejection(int n, uint64_t seed, int samples, OUT(float) out) {
    int i = global_x();
    if (i >= n) return;
    Philox rng(seed, i);
    float sum = 0;
    for (int accepted = 0; accepted < samples;) {
        float x = 2.0f * rng.uniform() - 1.0f;
        float y = 2.0f * rng.uniform() - 1.0f;
        float z = 2.0f * rng.uniform() - 1.0f;
        float r2 = x * x + y * y + z * z;
        if (r2 < 1.0f) sum += sqrtf(r2), accepted++;
    }
    out[i] = sum;
}

__global__ void laplacian(int n, IN(double) p, OUT(double) q) {
    int x = global_x(), y = global_y();
    if (x < n && y < n) q[y * n + x] = laplacian_at(y, x, n, p);
}

__global__ void short_dot(int n, IN(double) a, IN(double) b, OUT(double) total) {
    int i = global_x();
    add_block_sum(i < n ? a[i] * b[i] : 0.0, total);
}

__global__ void axpy(int n, double a, IN(double) x, OUT(double) y) {
    int i = global_x();
    if (i < n) y[i] += a * x[i];
}

__global__ void xpay(int n, double a, IN(double) x, OUT(double) y) {
    int i = global_x();
    if (i < n) y[i] = x[i] + a * y[i];
}

}  // namespace kernel

template <class... Rest> void black_scholes(int n, Rest... rest) {
    kernel::black_scholes<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void mandelbrot(int height, int width, Rest... rest) {
    kernel::mandelbrot<<<tiles(width, height), dim3(32, 8)>>>(height, width, rest...);
}

template <class... Rest> void stencil(int n, Rest... rest) {
    kernel::stencil<<<tiles(n, n, n), dim3(32, 8)>>>(n, rest...);
}

template <class... Rest> void csr_product(int n, Rest... rest) {
    kernel::csr_product<<<blocks(n), THREADS>>>(n, rest...);
}

// There are few bodies, so only small blocks reach every multiprocessor.
template <class... Rest> void nbody(int n, Rest... rest) {
    kernel::nbody<<<blocks(n, 64), 64>>>(n, rest...);
}

template <class... Rest> void nbody_tiled(int n, Rest... rest) {
    kernel::nbody_tiled<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void transpose(int n, Rest... rest) {
    kernel::transpose<<<dim3(blocks(n, 32), blocks(n, 32)), dim3(32, 8)>>>(n, rest...);
}

template <class... Rest> void histogram(int n, Rest... rest) {
    kernel::histogram<<<std::min(blocks(n), 1056), THREADS>>>(n, rest...);
}

template <class... Rest> void cross_sections(int n, Rest... rest) {
    kernel::cross_sections<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void pair_mass(int n, Rest... rest) {
    kernel::pair_mass<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void rejection(int n, Rest... rest) {
    kernel::rejection<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void laplacian(int n, Rest... rest) {
    kernel::laplacian<<<tiles(n, n), dim3(32, 8)>>>(n, rest...);
}

double dot_on_host(int n, const double* a, const double* b, Array<double>& total) {
    total.zero();
    kernel::short_dot<<<blocks(n), THREADS>>>(n, a, b, total.data());
    double sum;
    CHECK(cudaMemcpy(&sum, total.data(), sizeof sum, cudaMemcpyDeviceToHost));
    return sum;
}

template <class... Rest> void axpy(int n, Rest... rest) {
    kernel::axpy<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void xpay(int n, Rest... rest) {
    kernel::xpay<<<blocks(n), THREADS>>>(n, rest...);
}
