//! String literals. Device code holds one as its bytes, and a number by which the host prints it.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, PoisonError};

use vicugna_ir::trace::Value;

use super::Lift;

/// Each text that a traced kernel has, by its number.
static TEXTS: Mutex<BTreeMap<u64, &'static str>> = Mutex::new(BTreeMap::new());

pub fn find(number: u64) -> Option<&'static str> {
    TEXTS.lock().unwrap_or_else(PoisonError::into_inner).get(&number).copied()
}

// SAFETY: the twins of its methods expect just this shape, in which only equal texts share a number.
unsafe impl Lift for str {
    fn lift(&self) -> Value {
        let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
        // A hash is the same in each run, so that the compiled kernel is found in the cache.
        let mut number = BuildHasherDefault::<DefaultHasher>::new().hash_one(self);
        while *texts.entry(number).or_insert_with(|| self.to_owned().leak()) != self {
            number = number.wrapping_add(1);
        }
        let parts = [self.as_bytes().lift().reference(), number.lift()];
        Value::structure(Value::TEXT_FIELDS.into_iter().zip(parts))
    }
}
