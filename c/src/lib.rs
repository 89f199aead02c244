//! The C interface. Its documentation comments go into `include/vicugna.h`, and `docs/cpp.md` explains it.

mod boundary;
mod finding;
mod fits;
mod pixels;
mod queue;
mod tracking;
