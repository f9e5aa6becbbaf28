//! Timing and reporting, shared by the benchmarks.

use std::{
    fs,
    time::{Duration, Instant},
};

pub fn time(work: impl FnOnce()) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}

pub fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort_unstable();
    samples[samples.len() / 2]
}

/// The median time of each piece of work. They take turns, so that the machine's noise falls on all alike.
pub fn compare<const N: usize>(rounds: usize, mut works: [&mut dyn FnMut(); N]) -> [Duration; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (work, samples) in works.iter_mut().zip(&mut samples) {
            samples.push(time(work));
        }
    }
    samples.map(median)
}

pub fn millis(span: Duration) -> f64 {
    span.as_secs_f64() * 1000.0
}

/// One line of the report. A budget is a ceiling.
pub fn report(what: &str, value: f64, unit: &str, budget: Option<f64>) {
    let verdict = budget.map(|budget| format!("budget {budget}{}", if value <= budget { "" } else { "  MISSED" }));
    println!("{what:62} {value:10.3} {unit:6} {}", verdict.unwrap_or_default());
}

/// A process's resident memory in MiB. Linux only.
pub fn resident_mib(pid: u32) -> f64 {
    memory_mib(pid, "VmRSS:").unwrap()
}

/// The part of that which is no file's, so that no other process shares it. Linux only.
pub fn private_mib(pid: u32) -> f64 {
    memory_mib(pid, "RssAnon:").unwrap()
}

/// One of the memory figures of a process that is still running. Linux only.
pub fn memory_mib(pid: u32, figure: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(figure))?;
    Some(line.trim_end_matches("kB").trim().parse::<f64>().ok()? / 1024.0)
}

/// The processor time that a process's threads have used. Linux only.
pub fn cpu_time(pid: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let nanos = threads.filter_map(|thread| {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    });
    Duration::from_nanos(nanos.sum())
}
