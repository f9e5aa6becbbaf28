//! A session file's `procStart`: when its process began, as each system's client writes it.

use jiff::{Timestamp, fmt::strtime};

/// Thirty years of Linux's clock ticks. A larger number is in some other unit.
const MOST_TICKS: u64 = 100_000_000_000;

/// Windows' file times from 1970 to 2200. Some clients wrote .NET's ticks, which are far larger, and in local time.
const FILE_TIMES: core::ops::Range<u64> = 116_444_736_000_000_000..189_000_000_000_000_000;

/// A millisecond in file time, since some ways of asking Windows round the value.
const FILE_TIME_GRAIN: u64 = 10_000;

/// In seconds: every time zone differs from UTC by a number of quarter hours, and by at most 14 hours.
const ZONE_STEP: u64 = 15 * 60;
const WIDEST_ZONE: u64 = 14 * 60 * 60;

/// Whether `text` is the `start` of a process on `system`, as Rust names it. `None` if it does not tell. `start` is in
/// clock ticks on Linux, in microseconds since 1970 on macOS, and a file time on Windows.
///
/// Elsewhere than on Linux, a number of ticks is from a container, whose pids are not ours.
pub fn matches(text: &str, system: &str, start: u64) -> Option<bool> {
    match (system, text.parse::<u64>()) {
        ("macos", Ok(number @ ..MOST_TICKS)) => Some(number == start / 1_000_000),
        (_, Ok(ticks @ ..MOST_TICKS)) => Some(ticks == start),
        ("windows", Ok(time)) if FILE_TIMES.contains(&time) => Some(time.abs_diff(start) < FILE_TIME_GRAIN),
        ("macos", Err(_)) => {
            let apart = u64::try_from(as_ps_prints(text)?.as_second()).ok()?.abs_diff(start / 1_000_000);
            // If a client were to write local time, refusing that would hide all of its sessions.
            let may_be_local = apart > 0 && apart <= WIDEST_ZONE && apart.is_multiple_of(ZONE_STEP);
            (!may_be_local).then_some(apart == 0)
        }
        _ => None,
    }
}

/// What `LC_ALL=C TZ=UTC ps -o lstart=` prints, such as `Mon Jan  1 00:00:00 2001`.
fn as_ps_prints(text: &str) -> Option<Timestamp> {
    strtime::parse("%a %b %e %H:%M:%S %Y %z", alloc::format!("{} +0000", text.trim())).ok()?.to_timestamp().ok()
}
