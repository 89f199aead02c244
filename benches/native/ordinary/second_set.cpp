// The second set of ordinary kernels in C++ with OpenMP.

// Each element gets the same sum in the same order as on a GPU, but the inner loop runs along a row.
KERNEL void matrix_product(int n, IN(float) a, IN(float) b, OUT(float) out) {
#pragma omp parallel for
    for (int row = 0; row < n; row++) {
        std::fill_n(out + row * n, n, 0.0f);
        for (int k = 0; k < n; k++)
            for (int column = 0; column < n; column++)
                out[row * n + column] += a[row * n + k] * b[k * n + column];
    }
}

KERNEL void convolution(int height, int width, int radius, IN(float) weights, IN(float) image,
                        OUT(float) out) {
#pragma omp parallel for
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            out[y * width + x] = convolution_at(y, x, height, width, radius, weights, image);
}

KERNEL void life(int height, int width, IN(uint8_t) cells, OUT(uint8_t) next) {
#pragma omp parallel for
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) next[y * width + x] = life_at(y, x, height, width, cells);
}

KERNEL void k_means(int n, int dimensions, int clusters, IN(float) points, IN(float) centres,
                    OUT(int) labels) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) labels[i] = nearest_centre(i, dimensions, clusters, points, centres);
}

KERNEL void dot(int n, IN(double) a, IN(double) b, OUT(double) total) {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    *total += sum;
}

KERNEL void lennard_jones(int n, float cutoff, IN(Point) positions, IN(int) starts,
                          IN(int) neighbours, OUT(Point) forces) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) forces[i] = force_on(i, cutoff, positions, starts, neighbours);
}

KERNEL void boris(int n, double dt, double trap, Vector field, OUT(Particle) particles) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) particles[i] = boris_step(dt, trap, field, particles[i]);
}

KERNEL void weighted_histogram(int n, int side, float low, float high, IN(float) x, IN(float) y,
                               IN(float) weights, OUT(float) bins) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int bin = bin_of(x[i], y[i], side, low, high);
        if (bin < 0) continue;
#pragma omp atomic
        bins[bin] += weights[i];
    }
}

KERNEL void likelihood(int n, Model model, IN(double) masses, OUT(double) total) {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++) sum -= log(model.density(masses[i]));
    *total += sum;
}

KERNEL void lattice_boltzmann(int width, int height, float omega, IN(float) from, OUT(float) to) {
#pragma omp parallel for
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) stream_and_collide(y, x, width, height, omega, from, to);
}
