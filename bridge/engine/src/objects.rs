//! The objects that JavaScript holds handles to.

use std::{
    any::Any,
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize};
use tavern_engine::{EngineError, Result};
use tavern_kit::portable::{MaybeSend, MaybeSync};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Handle {
    handle: u64,
}

pub(crate) trait Object: Any + MaybeSend + MaybeSync {}
impl<T: Any + MaybeSend + MaybeSync> Object for T {}

#[derive(Default)]
pub(crate) struct Objects(Mutex<Table>);

#[derive(Default)]
struct Table {
    last: u64,
    held: HashMap<u64, Box<dyn Object>>,
}

impl Objects {
    pub fn keep(&self, object: impl Object) -> Handle {
        let table = &mut *self.table();
        table.last += 1;
        table.held.insert(table.last, Box::new(object));
        Handle { handle: table.last }
    }

    pub fn get<T: Object + Clone>(&self, Handle { handle }: Handle) -> Result<T> {
        let found =
            self.table().held.get(&handle).and_then(|object| (&**object as &dyn Any).downcast_ref().cloned());
        found.ok_or_else(|| {
            EngineError::invalid_options("An argument is not the kind of object that is needed")
        })
    }

    pub fn free(&self, Handle { handle }: Handle) {
        // Dropping can wait for the disk, so it is not done under the lock.
        let object = self.table().held.remove(&handle);
        drop(object);
    }

    pub fn clear(&self) {
        let all = std::mem::take(&mut self.table().held);
        drop(all);
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        lock(&self.0)
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
