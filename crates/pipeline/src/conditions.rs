//! Data that all events share.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use vicugna_runtime::{Backend, Error, Queue, lock};

use crate::{Place, place_of};

/// A value of the host, such as a geometry, with what each device has of it.
pub struct Conditions<T> {
    value: T,
    uploaded: Mutex<HashMap<(Place, TypeId), Arc<dyn Any + Send + Sync>>>,
}

impl<T> Conditions<T> {
    /// Nothing is uploaded yet.
    pub fn new(value: T) -> Self {
        Self { value, uploaded: Mutex::default() }
    }

    /// What `upload` makes of the value on the device of `queue`. It runs once for each device and
    /// type of result, unless it fails, and must not use these conditions.
    pub fn on<B: Backend, U: Send + Sync + 'static>(
        &self,
        queue: &Queue<B>,
        upload: impl FnOnce(&T, &Queue<B>) -> Result<U, Error>,
    ) -> Result<Arc<U>, Error> {
        let (mut uploaded, key) =
            (lock(&self.uploaded), (place_of(queue.device()), TypeId::of::<U>()));
        if let Some(found) = uploaded.get(&key).and_then(|found| found.clone().downcast().ok()) {
            return Ok(found);
        }
        let made = Arc::new(upload(&self.value, queue)?);
        uploaded.insert(key, made.clone());
        Ok(made)
    }
}

impl<T> Deref for Conditions<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Conditions<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Conditions").field(&self.value).finish()
    }
}
