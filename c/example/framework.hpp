// What a framework gives its modules: a stream, and arrays on the device. Without CUDA, the device is the host.
#pragma once

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

#ifdef WITH_CUDA
#include <cuda_runtime.h>

inline void check_cuda(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

class Stream {
 public:
  static constexpr const char* backend = "cuda";

  Stream() { check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
  Stream(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  cudaStream_t handle() const { return stream_; }
  void synchronize() const { check_cuda(cudaStreamSynchronize(stream_)); }
  void release(void* memory) const { cudaFreeAsync(memory, stream_); }

  void* allocate(std::size_t bytes) const {
    void* memory;
    check_cuda(cudaMallocAsync(&memory, bytes, stream_));
    return memory;
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  }

 private:
  cudaStream_t stream_;
};
#else
class Stream {
 public:
  static constexpr const char* backend = "rayon";

  void* handle() const { return nullptr; }
  void synchronize() const {}
  void release(void* memory) const { std::free(memory); }
  void* allocate(std::size_t bytes) const { return std::calloc(bytes, 1); }
  void copy(void* to, const void* from, std::size_t bytes) const { std::memcpy(to, from, bytes); }
};
#endif

// An array that is allocated, copied and freed in the order of a stream.
template <class T>
class DeviceArray {
 public:
  DeviceArray(const Stream& stream, std::size_t size)
      : stream_(stream), size_(size), data_(static_cast<T*>(stream.allocate(size * sizeof(T)))) {}

  DeviceArray(const Stream& stream, const std::vector<T>& values) : DeviceArray(stream, values.size()) {
    stream.copy(data_, values.data(), size_ * sizeof(T));
  }

  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { stream_.release(data_); }

  T* data() const { return data_; }

  std::vector<T> download() const {
    std::vector<T> values(size_);
    stream_.copy(values.data(), data_, size_ * sizeof(T));
    stream_.synchronize();
    return values;
  }

 private:
  const Stream& stream_;
  std::size_t size_;
  T* data_;
};
