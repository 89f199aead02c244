//! The stages, each with its kernels.

pub mod ambiguity;
mod branches;
pub mod candidate;
pub mod fit;
pub mod follow;
pub mod measurements;
mod pairs;
pub mod scene;
pub mod seeds;
