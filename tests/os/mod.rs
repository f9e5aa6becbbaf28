//! The per-system layer, against real sockets and processes. These tests run on every system.

#[cfg(unix)]
mod bounded;
mod channel;
mod notifications;
mod peer;
mod process;
mod service;
#[cfg(unix)]
mod spawn;
mod systems;

use std::time::Duration;

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { tokio::time::timeout(TIMEOUT, work).await.expect("timed out") })
}

/// Runs `work` as an unprivileged user. To Linux itself, a user is a property of one thread.
#[cfg(target_os = "linux")]
pub fn as_nobody<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let demoted = || {
        rustix::thread::set_thread_uid(rustix::process::Uid::from_raw(65534)).expect("not root");
        work()
    };
    std::thread::scope(|scope| scope.spawn(demoted).join().unwrap())
}
