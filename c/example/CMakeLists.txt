cmake_minimum_required(VERSION 3.20)
project(TrackModule LANGUAGES CXX)

option(WITH_CUDA "Use an NVIDIA GPU, with a stream and device memory" OFF)

find_package(Vicugna 0.1 REQUIRED)
add_cargo_library(alignment "${PROJECT_SOURCE_DIR}/kernel/Cargo.toml")

add_executable(track_module main.cpp)
target_compile_features(track_module PRIVATE cxx_std_17)
target_link_libraries(track_module PRIVATE Vicugna::vicugna alignment)

if(WITH_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_compile_definitions(track_module PRIVATE WITH_CUDA)
  target_link_libraries(track_module PRIVATE CUDA::cudart)
endif()
