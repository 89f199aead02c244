// Inputs and checksums of the baselines. They mirror those of `src/ordinary/`.

// The values of `item` at the indices below `len`.
template <class T, class Item> vector<T> table(int len, Item item) {
    vector<T> values(len);
    for (int i = 0; i < len; i++) values[i] = item(i);
    return values;
}

vector<float> uniform(uint32_t seed, int len, float low, float width) {
    return table<float>(len, [=](int i) { return low + width * unit(seed, i); });
}

vector<double> doubles(uint32_t seed, int len) {
    return table<double>(len, [=](int i) { return unit(seed, i); });
}

vector<int> charges(uint32_t seed, int len) {
    return table<int>(len, [=](int i) { return int(hash32(seed, i) & 2) - 1; });
}

vector<Body> random_bodies(int len) {
    return table<Body>(len, [](int i) { return Body{unit(9, i), unit(10, i), unit(11, i), unit(12, i)}; });
}

vector<Particle> random_particles(int len) {
    auto centred = [](uint32_t seed, int i) {
        return Vector{unit(seed, 3 * i) - 0.5, unit(seed, 3 * i + 1) - 0.5, unit(seed, 3 * i + 2) - 0.5};
    };
    return table<Particle>(len, [=](int i) { return Particle{centred(52, i), centred(53, i)}; });
}

// A list of indices for each row.
struct Lists {
    vector<int> starts{0};
    vector<int> indices;
};

// The columns of a sparse matrix, in a band around its diagonal.
Lists banded_columns(uint32_t n) {
    const uint32_t band = 4096;
    Lists lists;
    for (uint32_t row = 0; row < n; row++) {
        for (int k = 8 + hash32(5, row) % 17; k > 0; k--) {
            uint32_t offset = hash32(6, lists.indices.size()) % band;
            lists.indices.push_back((row + n - band / 2 % n + offset) % n);
        }
        lists.starts.push_back(lists.indices.size());
    }
    return lists;
}

vector<Point> jittered_lattice(int side) {
    return table<Point>(side * side * side, [=](int i) {
        auto at = [=](int site, int axis) { return 1.125f * site + 0.125f * unit(49, 3 * i + axis); };
        return Point{at(i % side, 0), at(i / side % side, 1), at(i / side / side, 2)};
    });
}

// For each site of a cube, the others whose squared distance is at most 5.
Lists neighbour_lists(int side) {
    auto is_inside = [=](int coordinate) { return coordinate >= 0 && coordinate < side; };
    Lists lists;
    for (int i = 0; i < side * side * side; i++) {
        for (int offset = 0; offset < 125; offset++) {
            int dx = offset % 5 - 2, dy = offset / 5 % 5 - 2, dz = offset / 25 - 2;
            int x = i % side + dx, y = i / side % side + dy, z = i / side / side + dz;
            int squared = dx * dx + dy * dy + dz * dz;
            if (squared >= 1 && squared <= 5 && is_inside(x) && is_inside(y) && is_inside(z))
                lists.indices.push_back((z * side + y) * side + x);
        }
        lists.starts.push_back(lists.indices.size());
    }
    return lists;
}

struct CrossSectionTables {
    vector<double> energies;
    vector<GridPoint> grid;
    vector<int> index;

    CrossSectionTables(int nuclides, int points) {
        int all = nuclides * points;
        energies = table<double>(all, [=](int i) { return (i + 0.5 * unit(15, i)) / all; });
        grid.resize(all);
        for (int i = 0; i < all; i++) {
            grid[i].energy = (i % points + 0.5 * unit(16, i)) / points;
            for (int k = 0; k < 5; k++) grid[i].sections[k] = unit(17, i * 5 + k);
        }
        vector<int> below(nuclides);
        for (double energy : energies)
            for (int nuclide = 0; nuclide < nuclides; nuclide++) {
                int& at = below[nuclide];
                while (at < points - 2 && grid[nuclide * points + at + 1].energy <= energy) at++;
                index.push_back(at);
            }
    }
};

// The weighted sum of the magnitudes of an array whose items consist of `Number`s.
template <class Number, class T> double checksum_as(const Array<T>& array) {
    vector<T> items = array.download();
    vector<Number> numbers(items.size() * sizeof(T) / sizeof(Number));
    memcpy(numbers.data(), items.data(), items.size() * sizeof(T));
    double sum = 0;
    for (size_t i = 0; i < numbers.size(); i++) sum += fabs(double(numbers[i])) * double(1 + i % 13);
    return sum;
}

template <class T> double checksum(const Array<T>& array) { return checksum_as<T>(array); }
