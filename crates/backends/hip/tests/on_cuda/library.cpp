// HIP's entry points over CUDA's, so that the HIP backend can be tested on an NVIDIA GPU.
// ci/hip-on-cuda builds it against HIP's own headers. Each call refuses what HIP would.

#include <cuda.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <nvrtc.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

// The codes that the backend tells apart are the same in both.
static_assert(int(hipErrorOutOfMemory) == CUDA_ERROR_OUT_OF_MEMORY && int(hipErrorNotReady) == CUDA_ERROR_NOT_READY);
static hipError_t hip(CUresult result) { return hipError_t(result); }
static hiprtcResult rtc(nvrtcResult result) { return hiprtcResult(result); }

// The intrinsics of AMD's compiler.
static const char* const DIALECT = R"(
struct _Float16 {
  unsigned short bits;
  __device__ _Float16() {}
  __device__ _Float16(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
  __device__ operator float() const { float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits)); return x; }
};
template <class To, class From> __device__ To same_bits(From from) { To to; memcpy(&to, &from, sizeof to); return to; }
#define __builtin_bit_cast(To, from) same_bits<To>(from)
#define __builtin_amdgcn_fence(order, scope)
#define __builtin_amdgcn_wave_barrier() __syncwarp()
#define __ballot(vote) __ballot_sync(~0u, vote)
#define __shfl(x, lane) __shfl_sync(~0u, x, lane)
#line 1
)";

const char* hipGetErrorString(hipError_t error) {
  const char* text = nullptr;
  return cuGetErrorString(CUresult(error), &text) ? "unknown error" : text;
}
hipError_t hipRuntimeGetVersion(int* version) { return hip(cuDriverGetVersion(version)); }
hipError_t hipGetDeviceCount(int* count) {
  if (CUresult failed = cuInit(0)) return hip(failed);
  return hip(cuDeviceGetCount(count));
}
hipError_t hipGetDevice(int* device) {
  // A thread that has no context is on device 0.
  if (cuCtxGetDevice(device)) *device = 0;
  return hipSuccess;
}
hipError_t hipDeviceSynchronize() { return hip(cuCtxSynchronize()); }
hipError_t hipSetDevice(int device) {
  CUcontext context;
  if (CUresult failed = cuDevicePrimaryCtxRetain(&context, device)) return hip(failed);
  return hip(cuCtxSetCurrent(context));
}
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* all, int device) {
  const auto get = [=](int which) {
    int value = 0;
    cuDeviceGetAttribute(&value, CUdevice_attribute(which), device);
    return value;
  };
  memset(all, 0x55, sizeof *all);
  cuDeviceGetName(all->name, sizeof all->name, device);
  snprintf(all->gcnArchName, sizeof all->gcnArchName, "sm_%d%d", get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
           get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  all->sharedMemPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  all->warpSize = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  all->maxThreadsPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  all->multiProcessorCount = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  for (int axis = 0; axis < 3; axis++) {
    all->maxThreadsDim[axis] = get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis);
    all->maxGridSize[axis] = get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis);
  }
  return hip(cuDeviceTotalMem(&all->totalGlobalMem, device));
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) { return hip(cuMemGetInfo(free, total)); }
hipError_t hipMalloc(void** start, size_t bytes) { return hip(cuMemAlloc((CUdeviceptr*)start, bytes)); }
hipError_t hipHostMalloc(void** start, size_t bytes, unsigned flags) {
  if (flags != (hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent)) return hipErrorInvalidValue;
  return hip(cuMemHostAlloc(start, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
}
hipError_t hipFree(void* start) { return hip(cuMemFree(CUdeviceptr(start))); }
hipError_t hipHostFree(void* start) { return hip(cuMemFreeHost(start)); }
hipError_t hipDeviceEnablePeerAccess(int, unsigned) { return hipErrorNotSupported; }

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  if (kind != hipMemcpyDefault) return hipErrorInvalidValue;
  return hip(cuMemcpyAsync(CUdeviceptr(to), CUdeviceptr(from), bytes, CUstream(stream)));
}
hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t bytes, size_t rows,
                            hipMemcpyKind kind, hipStream_t stream) {
  if (kind != hipMemcpyDefault || bytes > to_pitch || bytes > from_pitch) return hipErrorInvalidValue;
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = CUdeviceptr(from), copy.srcPitch = from_pitch;
  copy.dstDevice = CUdeviceptr(to), copy.dstPitch = to_pitch;
  copy.WidthInBytes = bytes, copy.Height = rows;
  return hip(cuMemcpy2DAsync(&copy, CUstream(stream)));
}
hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return hip(cuMemsetD8Async(CUdeviceptr(to), value, bytes, CUstream(stream)));
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return hip(cuStreamCreate((CUstream*)stream, flags == hipStreamNonBlocking ? CU_STREAM_NON_BLOCKING : 0));
}
hipError_t hipStreamDestroy(hipStream_t stream) { return hip(cuStreamDestroy(CUstream(stream))); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return flags ? hipErrorInvalidValue : hip(cuStreamWaitEvent(CUstream(stream), CUevent(event), 0));
}
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return hip(cuEventCreate((CUevent*)event, flags & hipEventDisableTiming ? CU_EVENT_DISABLE_TIMING : 0));
}
hipError_t hipEventDestroy(hipEvent_t event) { return hip(cuEventDestroy(CUevent(event))); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return hip(cuEventRecord(CUevent(event), CUstream(stream)));
}
hipError_t hipEventSynchronize(hipEvent_t event) { return hip(cuEventSynchronize(CUevent(event))); }
hipError_t hipEventQuery(hipEvent_t event) { return hip(cuEventQuery(CUevent(event))); }
hipError_t hipEventElapsedTime(float* time, hipEvent_t start, hipEvent_t end) {
  return hip(cuEventElapsedTime(time, CUevent(start), CUevent(end)));
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return hip(cuModuleLoadData((CUmodule*)module, image));
}
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return hip(cuModuleGetFunction((CUfunction*)function, CUmodule(module), name));
}
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute which, hipFunction_t function) {
  if (which != HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) return hipErrorInvalidValue;
  return hip(cuFuncGetAttribute(value, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, CUfunction(function)));
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned bx, unsigned by, unsigned bz, unsigned tx, unsigned ty,
                                 unsigned tz, unsigned shared, hipStream_t stream, void** params, void** extra) {
  if ((size_t(bx) * tx | size_t(by) * ty | size_t(bz) * tz) >> 32 || extra) return hipErrorInvalidValue;
  return hip(cuLaunchKernel(CUfunction(function), bx, by, bz, tx, ty, tz, shared, CUstream(stream), params, nullptr));
}

static CUDA_KERNEL_NODE_PARAMS for_cuda(const hipKernelNodeParams* node) {
  return {CUfunction(node->func), node->gridDim.x,  node->gridDim.y,      node->gridDim.z,    node->blockDim.x,
          node->blockDim.y,       node->blockDim.z, node->sharedMemBytes, node->kernelParams, node->extra};
}
hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) { return hip(cuGraphCreate((CUgraph*)graph, flags)); }
hipError_t hipGraphAddKernelNode(hipGraphNode_t* added, hipGraph_t graph, const hipGraphNode_t* earlier, size_t count,
                                 const hipKernelNodeParams* node) {
  const CUDA_KERNEL_NODE_PARAMS params = for_cuda(node);
  return hip(cuGraphAddKernelNode((CUgraphNode*)added, CUgraph(graph), (const CUgraphNode*)earlier, count, &params));
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags) {
  return hip(cuGraphInstantiateWithFlags((CUgraphExec*)executable, CUgraph(graph), flags));
}
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t which, const hipKernelNodeParams* node) {
  const CUDA_KERNEL_NODE_PARAMS params = for_cuda(node);
  return hip(cuGraphExecKernelNodeSetParams(CUgraphExec(executable), CUgraphNode(which), &params));
}
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return hip(cuGraphLaunch(CUgraphExec(executable), CUstream(stream)));
}
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) { return hip(cuGraphExecDestroy(CUgraphExec(executable))); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return hip(cuGraphDestroy(CUgraph(graph))); }

// ROCm 7 adds a `const` to these lists.
template <class R, class P, class N, class L> L list_of(R (*)(P, N, L));
using List = decltype(list_of(hiprtcCompileProgram));

const char* hiprtcGetErrorString(hiprtcResult result) { return nvrtcGetErrorString(nvrtcResult(result)); }
hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name, int count, List headers,
                                 List names) {
  const std::string whole = DIALECT + std::string(source);
  return rtc(nvrtcCreateProgram((nvrtcProgram*)program, whole.c_str(), name, count, headers, names));
}
hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) { return rtc(nvrtcDestroyProgram((nvrtcProgram*)program)); }
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, List options) {
  std::string target;
  std::vector<const char*> flags = {"--std=c++17", "--disable-warnings"};
  for (const std::string& option : std::vector<std::string>(options, options + count)) {
    if (option.rfind("--offload-arch=", 0) == 0) target = "-arch" + option.substr(option.find('='));
    if (option == "-fgpu-approx-transcendentals") flags.push_back("--use_fast_math");
    if (option == "-ffp-contract=off") flags.push_back("--fmad=false");
  }
  flags.push_back(target.c_str());
  return rtc(nvrtcCompileProgram(nvrtcProgram(program), flags.size(), flags.data()));
}
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes) {
  return rtc(nvrtcGetProgramLogSize(nvrtcProgram(program), bytes));
}
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return rtc(nvrtcGetProgramLog(nvrtcProgram(program), log));
}
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes) {
  return rtc(nvrtcGetCUBINSize(nvrtcProgram(program), bytes));
}
hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) { return rtc(nvrtcGetCUBIN(nvrtcProgram(program), code)); }
