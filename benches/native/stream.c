// BabelStream's operations with OpenMP. Each line printed is a name and the seconds of one run.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define TIMED(name, ...)                                        \
  {                                                             \
    double start = omp_get_wtime();                             \
    __VA_ARGS__;                                                \
    printf("%s %.9f\n", name, omp_get_wtime() - start);         \
  }
#define EACH _Pragma("omp parallel for simd schedule(static)") for (size_t i = 0; i < LEN; i++)

// An array in huge pages, as Vicugna's large buffers are.
static T* array(void) {
  size_t page = 1 << 21, bytes = (LEN * sizeof(T) + page - 1) / page * page;
  T* values = aligned_alloc(page, bytes);
  if (!values) exit(2);
#ifdef MADV_HUGEPAGE
  madvise(values, bytes, MADV_HUGEPAGE);
#endif
  return values;
}

int main(void) {
  omp_set_num_threads(THREADS);
  T *restrict a = array(), *restrict b = array(), *restrict c = array();
  T scalar = 0.4, gold = 0.1, sum = 0;
  EACH a[i] = 0.1, b[i] = 0.2, c[i] = 0;
  for (int run = 0; run < TIMES; run++) {
    TIMED("Copy", EACH c[i] = a[i]);
    TIMED("Mul", EACH b[i] = scalar * c[i]);
    TIMED("Add", EACH c[i] = a[i] + b[i]);
    TIMED("Triad", EACH a[i] = b[i] + scalar * c[i]);
    sum = 0;
    TIMED("Dot", _Pragma("omp parallel for simd simdlen(32) schedule(static) reduction(+ : sum)")
                     for (size_t i = 0; i < LEN; i++) sum += a[i] * b[i]);
    gold *= 0.96;
  }
  int is_right = fabs(a[LEN - 1] / gold - 1) < 1e-4 && fabs(sum / (a[0] * b[0] * LEN) - 1) < 0.05;
  for (int run = 0; run < TIMES; run++) TIMED("Nstream", EACH a[i] += b[i] + scalar * c[i]);
  return !(is_right && fabs(a[LEN - 1] / (gold * (TIMES + 1)) - 1) < 1e-4);
}
