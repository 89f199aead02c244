// The first set of ordinary kernels in C++ with OpenMP.

KERNEL void black_scholes(int n, float r, float v, IN(float) spot, IN(float) strike,
                          IN(float) years, OUT(float) call, OUT(float) put) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float s = spot[i], k = strike[i], t = years[i];
        float vt = v * sqrtf(t);
        float d1 = (logf(s / k) + (r + 0.5f * v * v) * t) / vt;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - vt);
        float discounted = k * expf(-r * t);
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
    }
}

KERNEL void mandelbrot(int height, int width, float scale, int limit, OUT(int) steps) {
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++) {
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
}

KERNEL void stencil(int n, IN(double) u, OUT(double) out) {
#pragma omp parallel for collapse(2)
    for (int z = 1; z < n - 1; z++)
        for (int y = 1; y < n - 1; y++) {
#pragma omp simd
            for (int x = 1; x < n - 1; x++) {
                int c = (z * n + y) * n + x;
                double around = u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - n * n] + u[c + n * n];
                out[c] = 0.4 * u[c] + 0.1 * around;
            }
        }
}

KERNEL void csr_product(int n, IN(int) starts, IN(int) columns, IN(double) values, IN(double) x,
                        OUT(double) y) {
#pragma omp parallel for
    for (int row = 0; row < n; row++) {
        double sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}

KERNEL void nbody(int n, IN(Body) bodies, OUT(Body) out) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float x = bodies[i].x, y = bodies[i].y, z = bodies[i].z;
        float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
        for (int j = 0; j < n; j++) {
            float dx = bodies[j].x - x, dy = bodies[j].y - y, dz = bodies[j].z - z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float strength = bodies[j].mass * inverse * inverse * inverse;
            ax += dx * strength, ay += dy * strength, az += dz * strength;
        }
        out[i] = {ax, ay, az, 0};
    }
}

// A CPU's cache does the work of the tiles.
void nbody_tiled(int n, const Body* bodies, Body* out) { nbody(n, bodies, out); }

KERNEL void transpose(int n, IN(float) from, OUT(float) to) {
#pragma omp parallel for collapse(2)
    for (int top = 0; top < n; top += 32)
        for (int left = 0; left < n; left += 32)
            for (int x = left; x < std::min(left + 32, n); x++)
                for (int y = top; y < std::min(top + 32, n); y++) to[x * n + y] = from[y * n + x];
}

KERNEL void histogram(int n, IN(uint8_t) data, OUT(unsigned) bins) {
#pragma omp parallel for reduction(+ : bins[:256])
    for (int i = 0; i < n; i++) bins[data[i]]++;
}

KERNEL void cross_sections(int n, int nuclides, int points, IN(double) energies, IN(int) index,
                           IN(GridPoint) grid, OUT(double) out) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) out[i] = look_up(i, nuclides, points, energies, index, grid);
}

KERNEL void pair_mass(int n, IN(float) pt1, IN(float) eta1, IN(float) phi1, IN(int) charge1,
                      IN(float) pt2, IN(float) eta2, IN(float) phi2, IN(int) charge2,
                      OUT(float) mass, OUT(float) pt, OUT(float) pz, OUT(int) charge) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float cosine = cosf(phi1[i] - phi2[i]);
        float product = 2.0f * pt1[i] * pt2[i];
        mass[i] = sqrtf(std::max(product * (coshf(eta1[i] - eta2[i]) - cosine), 0.0f));
        pt[i] = sqrtf(std::max(pt1[i] * pt1[i] + pt2[i] * pt2[i] + product * cosine, 0.0f));
        pz[i] = pt1[i] * sinhf(eta1[i]) + pt2[i] * sinhf(eta2[i]);
        charge[i] = charge1[i] + charge2[i];
    }
}

KERNEL void rejection(int n, uint64_t seed, int samples, OUT(float) out) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        Philox rng(seed, i);
        float sum = 0;
        for (int accepted = 0; accepted < samples;) {
            float x = 2.0f * rng.uniform() - 1.0f;
            float y = 2.0f * rng.uniform() - 1.0f;
            float z = 2.0f * rng.uniform() - 1.0f;
            float r2 = x * x + y * y + z * z;
            // g++ keeps an `if` here as a branch, which is mispredicted and doubles the time.
            int is_inside = r2 < 1.0f;
            sum += sqrtf(r2) * float(is_inside);
            accepted += is_inside;
        }
        out[i] = sum;
    }
}

KERNEL void laplacian(int n, IN(double) p, OUT(double) q) {
#pragma omp parallel for
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) q[y * n + x] = laplacian_at(y, x, n, p);
}

// The last parameter is room for the sum, which only a GPU needs.
KERNEL double dot_on_host(int n, const double* a, const double* b, Array<double>&) {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

KERNEL void axpy(int n, double a, IN(double) x, OUT(double) y) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) y[i] += a * x[i];
}

KERNEL void xpay(int n, double a, IN(double) x, OUT(double) y) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) y[i] = x[i] + a * y[i];
}
