//! Shares work out among the processor's cores.

use std::{
    sync::{Mutex, PoisonError},
    thread,
};

/// Beyond this many, threads wait for memory or the disk and only add their buffers.
const MAX_THREADS: usize = 8;

/// Shares `items` out in order among threads, this one included, each with its own `state`.
pub fn in_parallel<T: Send, S>(items: Vec<T>, state: impl Fn() -> S + Sync, work: impl Fn(&mut S, T) + Sync) {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(items.len());
    let queue = Mutex::new(items.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || {
        let mut state = state();
        while let Some(item) = next() {
            work(&mut state, item);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(drain);
        }
        drain();
    });
}
