//! What generated code and its caller exchange.

use vicugna_ir::MAX_SENT_WORDS;
use vicugna_simd::{Function, Math};

/// The generated function. It runs one gang until that ends, fails or reaches a barrier, and returns
/// [`ENDED`], [`FAILED`] or the barrier's number. The second argument is the gang's own memory.
pub type Entry = unsafe extern "C" fn(*mut Call, *mut u8) -> u32;

pub const ENDED: u32 = 0;
pub const FAILED: u32 = u32::MAX;

/// The function's first argument. Arrays of three are `[z, y, x]`.
#[repr(C)]
pub struct Call {
    /// A word for each parameter of the module.
    pub arguments: *const u64,
    /// The block's static arrays, and then its dynamic shared memory.
    pub shared: *mut u8,
    pub rare_math: extern "C" fn(u32, u32, f64, f64) -> f64,
    pub block: [u64; 3],
    pub blocks: [u64; 3],
    /// The position of the gang's first thread. If the gang spans rows, x holds its flat index.
    pub thread: [u64; 3],
    pub elements: u64,
    pub dynamic_shared_bytes: u64,
    /// The barrier after which to go on, or 0 to start.
    pub resume: u64,
    /// The votes at the barrier that gangs are reaching, and at the one that they are leaving.
    pub votes: u64,
    pub last_votes: u64,
    /// The site of a failure, and the number of its words.
    pub site: u64,
    pub word_count: u64,
    pub words: [u64; MAX_SENT_WORDS],
}

/// A math function for one of the rare arguments that its formula does not serve. `function` indexes
/// [`Function::ALL`], and `bits` is the size of the float.
pub extern "C" fn rare_math(function: u32, bits: u32, first: f64, second: f64) -> f64 {
    let function = Function::ALL[function as usize];
    match bits {
        32 => (first as f32).apply(function, second as f32).into(),
        _ => first.apply(function, second),
    }
}
