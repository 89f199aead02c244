// What the baselines of the ordinary kernels share between C++ and CUDA.
//
// A program is these files, one after another:
//
//   C++:   common.h openmp.h first_set.cpp second_set.cpp inputs.h main.cpp
//   CUDA:  common.h cuda.h   first_set.cu  second_set.cu  inputs.h main.cpp

#include <algorithm>
#include <cfloat>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__ inline
#define KEEP_BRANCH()
#else
#define ANYWHERE inline
// Keeps g++ from making an `if` a conditional move. In a search of a table that the cache does not
// hold, a branch is faster: the CPU guesses it and starts the next load early.
#define KEEP_BRANCH() asm volatile("")
#endif

using std::vector;

// Pointers to input and to output, which do not overlap.
#define IN(T) const T* __restrict__
#define OUT(T) T* __restrict__

ANYWHERE uint32_t hash32(uint32_t seed, uint32_t i) {
    uint32_t x = i + seed * 0x9E3779B9u;
    x = (x ^ (x >> 16)) * 0x7FEB352Du;
    x = (x ^ (x >> 15)) * 0x846CA68Bu;
    return x ^ (x >> 16);
}

ANYWHERE float unit(uint32_t seed, uint32_t i) {
    return (hash32(seed, i) >> 8) * (1.0f / 16777216.0f);
}

ANYWHERE float normal_cdf(float x) { return 0.5f * (1.0f + erff(x * 0.70710678f)); }

ANYWHERE int clamped(int value, int last) { return value < 0 ? 0 : value > last ? last : value; }

struct alignas(16) Body {
    float x, y, z, mass;
};

struct GridPoint {
    double energy, sections[5];
};

struct Point {
    float x, y, z;
};

struct Vector {
    double x, y, z;

    ANYWHERE Vector operator+(Vector other) const { return {x + other.x, y + other.y, z + other.z}; }
    ANYWHERE Vector operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
    ANYWHERE double dot(Vector other) const { return x * other.x + y * other.y + z * other.z; }
    ANYWHERE Vector cross(Vector other) const {
        return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
    }
};

struct Particle {
    Vector position, momentum;
};

ANYWHERE Particle boris_step(double dt, double trap, Vector field, Particle particle) {
    Vector kick = particle.position * (-0.5 * dt * trap);
    Vector before = particle.momentum + kick;
    Vector t = field * (0.5 * dt / sqrt(1.0 + before.dot(before)));
    Vector s = t * (2.0 / (1.0 + t.dot(t)));
    Vector after = before + (before + before.cross(t)).cross(s);
    Vector momentum = after + kick;
    return {particle.position + momentum * (dt / sqrt(1.0 + momentum.dot(momentum))), momentum};
}

struct Model {
    double signal_fraction, mean, sigma, slope;

    ANYWHERE double density(double mass) const {
        double pull = (mass - mean) / sigma;
        double signal = exp(-0.5 * pull * pull) / (sigma * 2.5066282746310002);
        double background = slope * exp(-slope * mass);
        return signal_fraction * signal + (1.0 - signal_fraction) * background;
    }
};

// Philox4x32-10.
struct Philox {
    uint64_t seed, stream;
    uint64_t position = 0;
    uint32_t a = 0, b = 0, c = 0, d = 0;
    int left = 0;

    ANYWHERE Philox(uint64_t seed, uint64_t stream) : seed(seed), stream(stream) {}

    ANYWHERE uint32_t next() {
        if (left == 0) {
            a = position, b = position >> 32, c = stream, d = stream >> 32;
            uint32_t key0 = seed, key1 = seed >> 32;
            for (int round = 0; round < 10; round++) {
                uint64_t p = 0xD2511F53ull * a, q = 0xCD9E8D57ull * c;
                a = uint32_t(q >> 32) ^ b ^ key0, b = q, c = uint32_t(p >> 32) ^ d ^ key1, d = p;
                key0 += 0x9E3779B9u, key1 += 0xBB67AE85u;
            }
            position++;
            left = 4;
        }
        uint32_t word = a;
        a = b, b = c, c = d;
        left--;
        return word;
    }

    ANYWHERE float uniform() { return (next() >> 8) * (1.0f / 16777216.0f); }
};

// The sum of the cross sections of a random material at a random energy.
ANYWHERE double look_up(int i, int nuclides, int points, IN(double) energies, IN(int) index,
                        IN(GridPoint) grid) {
    double energy = unit(30, i);
    int material = hash32(31, i) % 12;
    int low = 0, high = nuclides * points - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (energies[middle] > energy) {
            high = middle;
            KEEP_BRANCH();
        } else {
            low = middle;
        }
    }
    double total[5] = {};
    for (int j = 0; j < 4 + material; j++) {
        int nuclide = (material * 7 + j * 5) % nuclides;
        int at = nuclide * points + index[low * nuclides + nuclide];
        const GridPoint &below = grid[at], &above = grid[at + 1];
        double fraction = (above.energy - energy) / (above.energy - below.energy);
        for (int k = 0; k < 5; k++)
            total[k] += above.sections[k] - fraction * (above.sections[k] - below.sections[k]);
    }
    return total[0] + total[1] + total[2] + total[3] + total[4];
}

ANYWHERE double laplacian_at(int y, int x, int n, IN(double) p) {
    int c = y * n + x;
    double sum = 4.0 * p[c];
    if (x > 0) sum -= p[c - 1];
    if (x < n - 1) sum -= p[c + 1];
    if (y > 0) sum -= p[c - n];
    if (y < n - 1) sum -= p[c + n];
    return sum;
}

ANYWHERE float convolution_at(int y, int x, int height, int width, int radius, IN(float) weights,
                              IN(float) image) {
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            int row = clamped(y + dy, height - 1), column = clamped(x + dx, width - 1);
            int tap = (dy + radius) * (2 * radius + 1) + dx + radius;
            sum += weights[tap] * image[row * width + column];
        }
    return sum;
}

ANYWHERE uint8_t life_at(int y, int x, int height, int width, IN(uint8_t) cells) {
    const uint8_t* up = cells + (y + height - 1) % height * width;
    const uint8_t* own = cells + y * width;
    const uint8_t* down = cells + (y + 1) % height * width;
    int left = (x + width - 1) % width, right = (x + 1) % width;
    int neighbours =
        up[left] + up[x] + up[right] + own[left] + own[right] + down[left] + down[x] + down[right];
    // With || and &&, a CPU would mispredict its branches on the random cells.
    return (neighbours == 3) | ((neighbours == 2) & (own[x] == 1));
}

ANYWHERE int nearest_centre(int i, int dimensions, int clusters, IN(float) points,
                            IN(float) centres) {
    int nearest = 0;
    float least = FLT_MAX;
    for (int cluster = 0; cluster < clusters; cluster++) {
        float distance = 0;
        for (int axis = 0; axis < dimensions; axis++) {
            float difference = points[i * dimensions + axis] - centres[cluster * dimensions + axis];
            distance += difference * difference;
        }
        if (distance < least) least = distance, nearest = cluster;
    }
    return nearest;
}

ANYWHERE Point force_on(int i, float cutoff, IN(Point) positions, IN(int) starts,
                        IN(int) neighbours) {
    Point me = positions[i], force = {0, 0, 0};
    for (int k = starts[i]; k < starts[i + 1]; k++) {
        Point other = positions[neighbours[k]];
        float dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z;
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff * cutoff) {
            float inverse2 = 1.0f / r2;
            float inverse6 = inverse2 * inverse2 * inverse2;
            float strength = 24.0f * inverse2 * inverse6 * (2.0f * inverse6 - 1.0f);
            force.x += strength * dx, force.y += strength * dy, force.z += strength * dz;
        }
    }
    return force;
}

// The bin of a point, or -1 if it is outside.
ANYWHERE int bin_of(float x, float y, int side, float low, float high) {
    if (x < low || x >= high || y < low || y >= high) return -1;
    int column = int((x - low) / (high - low) * side), row = int((y - low) / (high - low) * side);
    return row * side + column;
}

ANYWHERE void stream_and_collide(unsigned y, unsigned x, unsigned width, unsigned height,
                                 float omega, IN(float) from, OUT(float) to) {
    const int velocity_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    const int velocity_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const float axis = 1.0f / 9, diagonal = 1.0f / 36;
    const float weights[9] = {4.0f / 9, axis, axis, axis, axis, diagonal, diagonal, diagonal, diagonal};
    unsigned cells = width * height;
    float f[9], density = 0, ux = 0, uy = 0;
    for (int q = 0; q < 9; q++) {
        unsigned column = (x + width - velocity_x[q]) % width;
        unsigned row = (y + height - velocity_y[q]) % height;
        f[q] = from[q * cells + row * width + column];
        density += f[q];
        ux += velocity_x[q] * f[q];
        uy += velocity_y[q] * f[q];
    }
    ux /= density;
    uy /= density;
    for (int q = 0; q < 9; q++) {
        float along = velocity_x[q] * ux + velocity_y[q] * uy;
        float expansion = 1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy);
        float equilibrium = weights[q] * density * expansion;
        to[q * cells + y * width + x] = f[q] + omega * (equilibrium - f[q]);
    }
}
