//! Writers, which turn a validated module into source code for a device compiler.
//!
//! A kernel that fails or prints writes a *record* of [`RECORD_WORDS`] 64-bit words: the index of
//! its site plus one, and the message's values. Its last word may be the thread's element.
//! A failure does not trap, since a trap destroys the
//! device's context.
#![forbid(unsafe_code)]

pub mod cpp;
mod names;
mod source;
mod taint;
mod variant;
pub mod wgsl;
mod wide;

pub use names::entry_name;
pub use variant::Variant;

/// The 64-bit words in a record.
pub const RECORD_WORDS: usize = 1 + vicugna_ir::MAX_SENT_WORDS;
/// The messages that one launch can print.
pub const LOG_RECORDS: usize = 16_384;
