// The second set of ordinary kernels in CUDA, and the functions that launch them.

namespace kernel {

__global__ void matrix_product(int n, IN(float) a, IN(float) b, OUT(float) out) {
    int column = global_x(), row = global_y();
    if (column >= n || row >= n) return;
    out[row * n + column] = 0;
    for (int k = 0; k < n; k++) out[row * n + column] += a[row * n + k] * b[k * n + column];
}

__global__ void convolution(int height, int width, int radius, IN(float) weights, IN(float) image,
                            OUT(float) out) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    out[y * width + x] = convolution_at(y, x, height, width, radius, weights, image);
}

__global__ void life(int height, int width, IN(uint8_t) cells, OUT(uint8_t) next) {
    int x = global_x(), y = global_y();
    if (x < width && y < height) next[y * width + x] = life_at(y, x, height, width, cells);
}

__global__ void k_means(int n, int dimensions, int clusters, IN(float) points, IN(float) centres,
                        OUT(int) labels) {
    int i = global_x();
    if (i < n) labels[i] = nearest_centre(i, dimensions, clusters, points, centres);
}

__global__ void dot(int n, IN(double) a, IN(double) b, OUT(double) total) {
    double sum = 0;
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    add_block_sum(sum, total);
}

__global__ void lennard_jones(int n, float cutoff, IN(Point) positions, IN(int) starts,
                              IN(int) neighbours, OUT(Point) forces) {
    int i = global_x();
    if (i < n) forces[i] = force_on(i, cutoff, positions, starts, neighbours);
}

__global__ void boris(int n, double dt, double trap, Vector field, OUT(Particle) particles) {
    int i = global_x();
    if (i < n) particles[i] = boris_step(dt, trap, field, particles[i]);
}

__global__ void weighted_histogram(int n, int side, float low, float high, IN(float) x, IN(float) y,
                                   IN(float) weights, OUT(float) bins) {
    int i = global_x();
    if (i >= n) return;
    int bin = bin_of(x[i], y[i], side, low, high);
    if (bin >= 0) atomicAdd(&bins[bin], weights[i]);
}

__global__ void likelihood(int n, Model model, IN(double) masses, OUT(double) total) {
    double sum = 0;
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) sum -= log(model.density(masses[i]));
    atomicAdd(total, sum);
}

__global__ void lattice_boltzmann(unsigned width, unsigned height, float omega, IN(float) from,
                                  OUT(float) to) {
    unsigned cell = global_x();
    if (cell >= width * height) return;
    stream_and_collide(cell / width, cell % width, width, height, omega, from, to);
}

}  // namespace kernel

template <class... Rest> void matrix_product(int n, Rest... rest) {
    kernel::matrix_product<<<tiles(n, n), dim3(32, 8)>>>(n, rest...);
}

template <class... Rest> void convolution(int height, int width, Rest... rest) {
    kernel::convolution<<<tiles(width, height), dim3(32, 8)>>>(height, width, rest...);
}

template <class... Rest> void life(int height, int width, Rest... rest) {
    kernel::life<<<tiles(width, height), dim3(32, 8)>>>(height, width, rest...);
}

template <class... Rest> void k_means(int n, Rest... rest) {
    kernel::k_means<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void dot(int n, Rest... rest) {
    kernel::dot<<<std::min(blocks(n), 1024), THREADS>>>(n, rest...);
}

template <class... Rest> void lennard_jones(int n, Rest... rest) {
    kernel::lennard_jones<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void boris(int n, Rest... rest) {
    kernel::boris<<<blocks(n), THREADS>>>(n, rest...);
}

template <class... Rest> void weighted_histogram(int n, Rest... rest) {
    kernel::weighted_histogram<<<blocks(n), THREADS>>>(n, rest...);
}

// Each thread ends with an atomic, so the grid is one that about fills a GPU, and no larger.
template <class... Rest> void likelihood(int n, Rest... rest) {
    kernel::likelihood<<<std::min(blocks(n), 1024), THREADS>>>(n, rest...);
}

template <class... Rest> void lattice_boltzmann(int width, int height, Rest... rest) {
    kernel::lattice_boltzmann<<<blocks(width * height), THREADS>>>(width, height, rest...);
}
