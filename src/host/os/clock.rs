//! The wall clock, and a clock that stops while the machine sleeps.

use crate::base::time::Millis;
use std::{
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

pub fn now() -> Millis {
    instant_of(SystemTime::now())
}

pub fn instant_of(time: SystemTime) -> Millis {
    Millis(0) + time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub fn written_at(file: &Path) -> Option<Millis> {
    file.metadata().and_then(|file| file.modified()).ok().map(instant_of)
}

/// How long the machine has been awake, since some fixed moment.
#[cfg(unix)]
pub fn time_awake() -> Duration {
    use std::{sync::LazyLock, time::Instant};

    // An `Instant` is `CLOCK_MONOTONIC` on Linux and `CLOCK_UPTIME_RAW` on macOS. Neither counts sleep.
    static FIRST_ASKED: LazyLock<Instant> = LazyLock::new(Instant::now);
    FIRST_ASKED.elapsed()
}

/// How long the machine has been awake, since some fixed moment.
#[cfg(windows)]
pub fn time_awake() -> Duration {
    let mut ticks = 0_u64;
    // SAFETY: The pointer is to a live value, which is the call's only requirement.
    unsafe { windows_sys::Win32::System::WindowsProgramming::QueryUnbiasedInterruptTime(&mut ticks) };
    Duration::from_micros(ticks / 10)
}
