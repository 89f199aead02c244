// The functions of src/lib.rs. Each tells whether it has succeeded.
#pragma once

#include <cstddef>

extern "C" {
struct Alignment;

Alignment* alignment_create(const char* backend, std::size_t device);
bool alignment_shift(const Alignment*, void* stream, const float by[3], float* positions, std::size_t count);
bool alignment_wait(const Alignment*);
void alignment_destroy(Alignment*);
}
