// Memory and threads of the baselines in C++ with OpenMP.

#include <omp.h>
#include <sys/mman.h>

// A kernel is compiled apart from its caller, so that sizes stay run-time values as in Vicugna.
#define KERNEL __attribute__((noipa))

// The launches for each wait.
constexpr int BATCH = 1;

void start(int threads) { omp_set_num_threads(threads); }

void finish() {}

// Large arrays get huge pages, as Vicugna's buffers do. Scattered loads miss the TLB without them.
template <class T> class Array {
    static constexpr size_t HUGE_PAGE = 2 << 20;
    size_t len;
    void* allocation;
    T* items;

public:
    explicit Array(size_t len) : len(len) {
        // Arrays that start at the same place in a page would compete for the same sets of a cache.
        static size_t count = 0;
        size_t offset = count++ % 16 * (4096 + 256);
        size_t bytes = (offset + len * sizeof(T) + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
        allocation = aligned_alloc(HUGE_PAGE, bytes);
        if (!allocation) {
            fprintf(stderr, "cannot allocate %zu bytes\n", bytes);
            exit(1);
        }
#ifdef MADV_HUGEPAGE
        if (len * sizeof(T) >= HUGE_PAGE) madvise(allocation, bytes, MADV_HUGEPAGE);
#endif
        items = reinterpret_cast<T*>(static_cast<char*>(allocation) + offset);
        // The thread that first writes a page gets it in the memory nearest to its core.
#pragma omp parallel for
        for (size_t i = 0; i < len; i++) items[i] = T{};
    }
    explicit Array(const vector<T>& values) : Array(values.size()) {
        std::copy(values.begin(), values.end(), items);
    }
    Array(const Array&) = delete;
    ~Array() { free(allocation); }

    T* data() const { return items; }
    void zero() { std::fill_n(items, len, T{}); }
    void copy_from(const Array& other) { std::copy_n(other.items, len, items); }
    vector<T> download() const { return vector<T>(items, items + len); }
};
