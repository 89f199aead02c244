//! A map that threads read without a lock, as each launch does twice.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::OnceLock;

use vicugna_runtime::Error;

/// Values that are each made once, and kept for the rest of the process. While one is being made, the others can be used.
///
/// With one bucket it is a list, which is faster than hashing if there are few keys.
pub struct Once<K, V: 'static, const BUCKETS: usize = 1> {
    hasher: RandomState,
    buckets: [List<K, V>; BUCKETS],
}

type List<K, V> = OnceLock<Box<Entry<K, V>>>;

struct Entry<K, V: 'static> {
    key: K,
    value: OnceLock<Result<&'static V, Error>>,
    rest: List<K, V>,
}

impl<K, V, const BUCKETS: usize> Default for Once<K, V, BUCKETS> {
    fn default() -> Self {
        Self { hasher: RandomState::new(), buckets: [const { OnceLock::new() }; BUCKETS] }
    }
}

impl<K: Copy + Hash + Eq, V, const BUCKETS: usize> Once<K, V, BUCKETS> {
    pub fn get(
        &self,
        key: K,
        make: impl FnOnce() -> Result<V, Error>,
    ) -> Result<&'static V, Error> {
        let new_entry = || Box::new(Entry { key, value: OnceLock::new(), rest: OnceLock::new() });
        let bucket = if BUCKETS == 1 { 0 } else { self.hasher.hash_one(key) as usize % BUCKETS };
        let mut entry = self.buckets[bucket].get_or_init(new_entry);
        while entry.key != key {
            entry = entry.rest.get_or_init(new_entry);
        }
        entry.value.get_or_init(|| make().map(|value| &*Box::leak(Box::new(value)))).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_keeps_its_first_value() {
        let once = Once::<_, _, 8>::default();
        for round in 0..2 {
            for key in 0..100 {
                assert_eq!(once.get(key, || Ok((key, round))).unwrap(), &(key, 0));
            }
        }
    }
}
