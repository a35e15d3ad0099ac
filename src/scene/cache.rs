use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

/// Values that threads share. It forgets what has not been used while a whole generation filled up.
pub(super) struct Cache<K, V> {
    generation: usize,
    generations: Mutex<Generations<K, V>>,
}

struct Generations<K, V> {
    young: HashMap<K, Slot<V>>,
    old: HashMap<K, Slot<V>>,
}

type Slot<V> = Arc<Mutex<Option<V>>>;

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    /// It holds at most twice `generation` values.
    pub fn new(generation: usize) -> Self {
        let generations = Generations { young: HashMap::new(), old: HashMap::new() };
        Self { generation, generations: generations.into() }
    }

    /// Threads that want the same value wait for the one that loads it. Failures are not kept.
    pub fn get_or_load<E>(&self, key: K, load: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let slot = self.slot(key);
        let mut slot = slot.lock().unwrap_or_else(|failed_load| failed_load.into_inner());
        match &*slot {
            Some(value) => Ok(value.clone()),
            None => Ok(slot.insert(load()?).clone()),
        }
    }

    fn slot(&self, key: K) -> Slot<V> {
        let Generations { young, old } =
            &mut *self.generations.lock().expect("the cache does not panic");
        if let Some(slot) = young.get(&key) {
            return slot.clone();
        }
        let slot = old.remove(&key).unwrap_or_default();
        if young.len() >= self.generation {
            *old = std::mem::take(young);
        }
        young.insert(key, slot.clone());
        slot
    }
}
