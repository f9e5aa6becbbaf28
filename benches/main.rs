//! The budgets, measured against their floors in one run. `cargo bench` runs them all, and
//! `cargo bench -- hook list` those named.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/home.rs"]
mod home;

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/http/caller.rs"]
mod caller;

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/device/desk.rs"]
mod desk;
#[cfg(unix)]
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/remotes/far.rs"]
mod far;
#[path = "../tests/device/screens.rs"]
mod screens;

#[cfg(target_os = "linux")]
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/screen.rs"]
mod screen;
#[cfg(target_os = "linux")]
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/tmux.rs"]
mod tmux;

mod frames;
mod http;
#[cfg(target_os = "linux")]
mod jump;
mod log;
mod measure;
mod queries;
#[cfg(unix)]
mod remotes;
#[cfg(unix)]
mod serial;
mod sessions;
#[cfg(target_os = "linux")]
mod terminal;
mod transcripts;

const BENCHMARKS: &[(&str, fn())] = &[
    ("hook", sessions::hook),
    ("hook-after-pause", sessions::hook_after_pause),
    ("list", sessions::list),
    ("queries", queries::run),
    ("log", log::run),
    ("events", sessions::events),
    ("idle", sessions::idle),
    #[cfg(target_os = "linux")]
    ("terminal", terminal::run),
    #[cfg(target_os = "linux")]
    ("jump", jump::run),
    ("transcripts", transcripts::run),
    #[cfg(unix)]
    ("serial", serial::hook_to_line),
    #[cfg(unix)]
    ("serial-burst", serial::burst),
    #[cfg(unix)]
    ("serial-idle", serial::idle),
    ("frames", frames::run),
    #[cfg(unix)]
    ("remotes", remotes::run),
    ("http", http::hook),
    ("dashboard", http::dashboard),
];

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|word| BENCHMARKS.iter().all(|(name, _)| name != word)) {
        let names: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
        eprintln!("There is no benchmark `{unknown}`. There are: {}", names.join(", "));
        std::process::exit(2);
    }
    for (name, run) in BENCHMARKS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n## {name}\n");
        run();
    }
}
