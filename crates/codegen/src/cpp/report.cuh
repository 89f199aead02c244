template <int WORDS> struct Record { u64 words[WORDS]; };

template <int WORDS> __device__ inline bool report(Record<WORDS> record, u64 launch, u64* claim, u64* failure) {
  const bool is_first = atomicMax(claim, launch) < launch;
  if (is_first) *(Record<WORDS>*)failure = record;
  return is_first;
}

template <int WORDS> __device__ inline void print(Record<WORDS> record, u64* count, u64* log) {
  const u64 index = atomicAdd(count, 1ull);
  if (index < LOG_RECORDS) *(Record<WORDS>*)(log + index * RECORD_WORDS) = record;
}
