// Times one baseline as `src/ordinary/timing.rs` does, and prints its best time in ms and a checksum.
//
// The arguments are its name, its size, the number of threads or of the GPU, and the seconds of the
// warm-up and of the timed runs.

struct Outcome {
    double ms, checksum;
};

double warm_up_seconds, timed_seconds;

template <class Launch> double phase(double seconds, int batch, Launch& launch) {
    int fewest = seconds > 0 ? 2 : 1;
    double best = DBL_MAX, spent = 0;
    for (int runs = 0; runs < fewest || spent < seconds; runs++) {
        auto begin = std::chrono::steady_clock::now();
        for (int i = 0; i < batch; i++) launch();
        finish();
        double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
        best = std::min(best, elapsed);
        spent += elapsed;
    }
    return 1e3 * best / batch;
}

// The best time of `launch` in milliseconds, with a wait after each `batch` of them.
template <class Launch> double best(Launch launch, int batch = BATCH) {
    finish();
    if (warm_up_seconds > 0) phase(warm_up_seconds, batch, launch);
    return phase(timed_seconds, batch, launch);
}

Outcome measure_black_scholes(int n) {
    Array<float> spot(uniform(1, n, 16, 32)), strike(uniform(2, n, 16, 32));
    Array<float> years(uniform(3, n, 0.25f, 4)), call(n), put(n);
    double ms = best([&] {
        black_scholes(n, 0.02f, 0.3f, spot.data(), strike.data(), years.data(), call.data(), put.data());
    });
    return {ms, checksum(call) + 2 * checksum(put)};
}

Outcome measure_mandelbrot(int width) {
    int height = width / 4 * 3;
    Array<int> steps(height * width);
    double ms = best([&] { mandelbrot(height, width, 3.0f / width, 200, steps.data()); });
    return {ms, checksum(steps)};
}

Outcome measure_stencil(int side) {
    int cells = side * side * side;
    Array<double> u(doubles(4, cells)), out(cells);
    double ms = best([&] { stencil(side, u.data(), out.data()); });
    return {ms, checksum(out)};
}

Outcome measure_csr_product(int n) {
    Lists lists = banded_columns(n);
    Array<int> starts(lists.starts), columns(lists.indices);
    Array<double> values(doubles(7, lists.indices.size())), x(doubles(8, n)), y(n);
    double ms = best([&] {
        csr_product(n, starts.data(), columns.data(), values.data(), x.data(), y.data());
    });
    return {ms, checksum(y)};
}

Outcome measure_nbody(int n) {
    Array<Body> bodies(random_bodies(n)), out(n);
    double ms = best([&] { nbody(n, bodies.data(), out.data()); });
    return {ms, checksum_as<float>(out)};
}

Outcome measure_nbody_tiled(int n) {
    Array<Body> bodies(random_bodies(n)), out(n);
    double ms = best([&] { nbody_tiled(n, bodies.data(), out.data()); });
    return {ms, checksum_as<float>(out)};
}

Outcome measure_transpose(int side) {
    Array<float> from(uniform(13, side * side, 0, 1)), to(side * side);
    double ms = best([&] { transpose(side, from.data(), to.data()); });
    return {ms, checksum(to)};
}

Outcome measure_histogram(int n) {
    Array<uint8_t> data(table<uint8_t>(n, [](int i) { return uint8_t(hash32(14, i)); }));
    Array<unsigned> bins(256);
    double ms = best([&] {
        bins.zero();
        histogram(n, data.data(), bins.data());
    });
    return {ms, checksum(bins)};
}

Outcome measure_cross_sections(int n) {
    int nuclides = 32, points = n / 128;
    CrossSectionTables tables(nuclides, points);
    Array<double> energies(tables.energies), out(n);
    Array<int> index(tables.index);
    Array<GridPoint> grid(tables.grid);
    double ms = best([&] {
        cross_sections(n, nuclides, points, energies.data(), index.data(), grid.data(), out.data());
    });
    return {ms, checksum(out)};
}

Outcome measure_pair_mass(int n) {
    Array<float> pt1(uniform(18, n, 8, 64)), eta1(uniform(19, n, -2, 4)), phi1(uniform(20, n, -4, 8));
    Array<float> pt2(uniform(22, n, 8, 64)), eta2(uniform(23, n, -2, 4)), phi2(uniform(24, n, -4, 8));
    Array<int> charge1(charges(21, n)), charge2(charges(25, n)), charge(n);
    Array<float> mass(n), pt(n), pz(n);
    double ms = best([&] {
        pair_mass(n, pt1.data(), eta1.data(), phi1.data(), charge1.data(), pt2.data(), eta2.data(),
                  phi2.data(), charge2.data(), mass.data(), pt.data(), pz.data(), charge.data());
    });
    return {ms, checksum(mass) + checksum(pt) + checksum(pz) + checksum(charge)};
}

Outcome measure_rejection(int n) {
    Array<float> out(n);
    double ms = best([&] { rejection(n, uint64_t(2718), 16, out.data()); });
    return {ms, checksum(out)};
}

Outcome measure_conjugate_gradients(int side) {
    int n = side * side;
    Array<double> b(doubles(26, n)), x(n), r(n), p(n), ap(n), total(1);
    auto solve = [&] {
        x.zero();
        r.copy_from(b);
        p.copy_from(b);
        double residual = dot_on_host(n, r.data(), r.data(), total);
        for (int step = 0; step < std::min(200, side); step++) {
            laplacian(side, p.data(), ap.data());
            double alpha = residual / dot_on_host(n, p.data(), ap.data(), total);
            axpy(n, alpha, p.data(), x.data());
            axpy(n, -alpha, ap.data(), r.data());
            double next = dot_on_host(n, r.data(), r.data(), total);
            xpay(n, next / residual, r.data(), p.data());
            residual = next;
        }
    };
    double ms = best(solve, 1);
    return {ms, checksum(x)};
}

Outcome measure_matrix_product(int side) {
    int len = side * side;
    Array<float> a(uniform(40, len, -0.5f, 1)), b(uniform(41, len, -0.5f, 1)), out(len);
    double ms = best([&] { matrix_product(side, a.data(), b.data(), out.data()); });
    return {ms, checksum(out)};
}

Outcome measure_convolution(int side) {
    int radius = 3, taps = (2 * radius + 1) * (2 * radius + 1);
    Array<float> weights(uniform(42, taps, -0.5f, 1));
    Array<float> image(uniform(43, side * side, 0, 1)), out(side * side);
    double ms = best([&] { convolution(side, side, radius, weights.data(), image.data(), out.data()); });
    return {ms, checksum(out)};
}

Outcome measure_life(int side) {
    Array<uint8_t> cells(table<uint8_t>(side * side, [](int i) { return (hash32(44, i) & 3) == 0; }));
    Array<uint8_t> next(side * side);
    double ms = best([&] { life(side, side, cells.data(), next.data()); });
    return {ms, checksum(next)};
}

Outcome measure_k_means(int n) {
    int dimensions = 8, clusters = 32;
    Array<float> points(uniform(45, n * dimensions, 0, 1));
    Array<float> centres(uniform(46, clusters * dimensions, 0, 1));
    Array<int> labels(n);
    double ms = best([&] {
        k_means(n, dimensions, clusters, points.data(), centres.data(), labels.data());
    });
    return {ms, checksum(labels)};
}

Outcome measure_dot(int n) {
    Array<double> a(doubles(47, n)), b(doubles(48, n)), total(1);
    double ms = best([&] {
        total.zero();
        dot(n, a.data(), b.data(), total.data());
    });
    return {ms, checksum(total)};
}

Outcome measure_lennard_jones(int side) {
    int n = side * side * side;
    Lists lists = neighbour_lists(side);
    Array<int> starts(lists.starts), neighbours(lists.indices);
    Array<Point> positions(jittered_lattice(side)), forces(n);
    double ms = best([&] {
        lennard_jones(n, 2.5f, positions.data(), starts.data(), neighbours.data(), forces.data());
    });
    return {ms, checksum_as<float>(forces)};
}

Outcome measure_boris(int n) {
    Array<Particle> initial(random_particles(n)), particles(n);
    auto step = [&] { boris(n, 0.1, 0.5, Vector{0.25, 0.5, 2.0}, particles.data()); };
    particles.copy_from(initial);
    double ms = best(step);
    // The number of timed steps varies, so the checksum is that of one step from the start.
    particles.copy_from(initial);
    step();
    return {ms, checksum_as<double>(particles)};
}

Outcome measure_weighted_histogram(int n) {
    int side = 128;
    Array<float> x(uniform(55, n, -1.03125f, 2)), y(uniform(56, n, -0.96875f, 2));
    Array<float> weights(uniform(57, n, 0.5f, 1)), bins(side * side);
    double ms = best([&] {
        bins.zero();
        weighted_histogram(n, side, -1.0f, 1.0f, x.data(), y.data(), weights.data(), bins.data());
    });
    return {ms, checksum(bins)};
}

Outcome measure_likelihood(int n) {
    Array<double> masses(table<double>(n, [](int i) { return 8.0 * unit(58, i); })), total(1);
    double ms = best([&] {
        total.zero();
        likelihood(n, Model{0.2, 3.1, 0.4, 0.5}, masses.data(), total.data());
    });
    return {ms, checksum(total)};
}

Outcome measure_lattice_boltzmann(int side) {
    int len = 9 * side * side;
    Array<float> from(uniform(60, len, 0.0625f, 0.125f)), to(len);
    double ms = best([&] { lattice_boltzmann(side, side, 1.25f, from.data(), to.data()); });
    return {ms, checksum(to)};
}

struct Case {
    const char* name;
    Outcome (*measure)(int size);
};

const Case CASES[] = {
    {"black-scholes", measure_black_scholes},
    {"mandelbrot", measure_mandelbrot},
    {"stencil", measure_stencil},
    {"csr-product", measure_csr_product},
    {"nbody", measure_nbody},
    {"nbody-tiled", measure_nbody_tiled},
    {"transpose", measure_transpose},
    {"histogram", measure_histogram},
    {"cross-sections", measure_cross_sections},
    {"pair-mass", measure_pair_mass},
    {"rejection", measure_rejection},
    {"conjugate-gradients", measure_conjugate_gradients},
    {"matrix-product", measure_matrix_product},
    {"convolution", measure_convolution},
    {"life", measure_life},
    {"k-means", measure_k_means},
    {"dot", measure_dot},
    {"lennard-jones", measure_lennard_jones},
    {"boris", measure_boris},
    {"weighted-histogram", measure_weighted_histogram},
    {"likelihood", measure_likelihood},
    {"lattice-boltzmann", measure_lattice_boltzmann},
};

int main(int count, char** arguments) {
    for (const Case& known : CASES) {
        if (count != 6 || strcmp(arguments[1], known.name) != 0) continue;
        start(atoi(arguments[3]));
        warm_up_seconds = atof(arguments[4]);
        timed_seconds = atof(arguments[5]);
        Outcome outcome = known.measure(atoi(arguments[2]));
        finish();
        printf("%.6e %.15e\n", outcome.ms, outcome.checksum);
        return 0;
    }
    fprintf(stderr, "usage: %s NAME SIZE THREADS_OR_GPU WARM_UP_SECONDS TIMED_SECONDS\n", arguments[0]);
    return 2;
}
