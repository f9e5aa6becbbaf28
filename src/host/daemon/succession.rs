//! Which daemon runs. A lock file keeps it to one; a newer binary replaces an older daemon, and a
//! foreground daemon one that was started on demand.

use super::{
    Options,
    handle::{Daemon, Gone, Message},
    lock::Lock,
};
use crate::host::{
    client::{self, Failure},
    log, os,
    paths::Paths,
    wire::{Build, Refusal, Request},
};
use anyhow::{Context, bail};
use std::{
    path::PathBuf,
    process::Command,
    thread,
    time::{Duration, Instant},
};

/// How long the running daemon has to answer and leave.
const PATIENCE: Duration = Duration::from_secs(3);

const RETRY_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Debug)]
pub enum Departure {
    Exit,
    /// Runs this newer binary with our own arguments, so that a service or a `--port` outlives an upgrade.
    Become(PathBuf),
}

impl Departure {
    pub fn finish(self) -> anyhow::Result<()> {
        let Self::Become(program) = self else {
            log::line("stopped");
            return Ok(());
        };
        log::line(format_args!("handing over to {}", program.display()));
        let mut successor = Command::new(&program);
        os::spawn::hand_over(successor.args(std::env::args_os().skip(1)))
            .with_context(|| format!("can't run {}", program.display()))
    }
}

/// Takes the daemon's lock, asking its holder to leave. `None` if an on-demand daemon is not needed.
pub fn claim(paths: &Paths, options: &Options) -> anyhow::Result<Option<Lock>> {
    let lock = Lock::open(paths)?;
    let request = Request::Yield { foreground: !options.on_demand, program: client::own_program()? };
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if lock.try_take()? {
            return Ok(Some(lock));
        }
        match client::ask_running::<()>(paths, &request, PATIENCE) {
            // It is leaving, has only just started, or has lost its socket.
            Ok(()) | Err(Failure::Absent) => {
                lock.knock();
                thread::sleep(RETRY_INTERVAL);
            }
            Err(_) if options.on_demand => return Ok(None),
            Err(failure) => return Err(failure.into()),
        }
    }
    bail!("another daemon holds {} and does not answer", lock.path.display())
}

/// Whether the running daemon leaves for a newcomer, and what it tells it.
pub fn answer(
    own: &Options,
    build: Build,
    foreground: bool,
    program: PathBuf,
) -> (Option<Departure>, Result<(), Refusal>) {
    let stay = |reason: &str| Err(Refusal::Failed(format!("{reason} (pid {})", std::process::id())));
    if build < Build::OWN {
        (None, stay("a newer andon is already running as the daemon"))
    } else if !own.on_demand && build > Build::OWN && !foreground {
        (Some(Departure::Become(program)), stay("the daemon is upgrading itself"))
    } else if build > Build::OWN || (own.on_demand && foreground) {
        (Some(Departure::Exit), Ok(()))
    } else {
        (None, stay("the daemon is already running"))
    }
}

/// Leaves on a signal, or with its demo.
pub async fn leave_when_asked(daemon: Daemon) -> Result<(), Gone> {
    let demo_ended = async {
        if let Some(demo) = daemon.options.leave_with.and_then(os::process::identify) {
            os::process::exited(demo).await;
        }
    };
    tokio::select! {
        () = os::spawn::termination() => {}
        () = demo_ended, if daemon.options.leave_with.is_some() => {}
    }
    daemon.post(Message::Leave(Departure::Exit)).await
}
