//! Which daemon runs. A lock file keeps it to one; a newer binary replaces an older daemon, a better placed
//! daemon a worse, and a foreground daemon one that was started on demand.

use super::{
    Options,
    lock::Lock,
    main_loop::{Order, Orders},
};
use crate::host::{
    ipc::{
        client::{self, Failure},
        request,
        wire::{Build, Refusal},
    },
    log,
    machine::claim::Claim,
    os::{self, channel::Peer},
    paths::Paths,
};
use anyhow::{Context, bail, ensure};
use std::{
    cmp::Ordering,
    path::PathBuf,
    process::Command,
    thread,
    time::{Duration, Instant},
};

/// How long the running daemon has to answer and leave.
const TIMEOUT: Duration = Duration::from_secs(3);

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
    ensure!(Claim::stake(&paths.state_dir), "another machine has just taken {}; try again", paths.state_dir.display());
    let request = request::Yield { foreground: !options.on_demand, program: client::own_program()? };
    let began = Instant::now();
    while began.elapsed() < TIMEOUT {
        if lock.try_take()? {
            return Ok(Some(lock));
        }
        match client::ask_running(paths, &request, TIMEOUT) {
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

/// How a caller compares with the running daemon.
#[derive(Clone, Copy, Debug)]
pub struct Rival {
    build: Build,
    /// Outside a box is better than inside, since more can be seen from there. Next, the home's owner is better than root.
    place: Ordering,
}

impl Rival {
    pub fn new(own: &Options, build: Build, peer: Peer, is_boxed: bool) -> Self {
        // Root may have been chosen for a daemon in the foreground, to reach a board.
        let by_user = (peer.is_owner && own.on_demand).cmp(&peer.is_guest);
        Self { build, place: (!is_boxed).cmp(&peer.is_visible).then(by_user) }
    }

    /// Whether it should start a daemon of its own, rather than be served.
    pub fn should_take_over(self) -> bool {
        self.build >= Build::OWN && self.place.then(self.build.cmp(&Build::OWN)).is_gt()
    }
}

/// Whether the running daemon leaves for a newcomer, and what it tells it.
pub fn answer(
    own: &Options,
    Rival { build, place }: Rival,
    foreground: bool,
    program: PathBuf,
) -> (Option<Departure>, Result<(), Refusal>) {
    let stay = |reason: &str| Err(Refusal::Failed(format!("{reason} (pid {})", std::process::id())));
    if build < Build::OWN {
        (None, stay("a newer andon is already running as the daemon"))
    } else if place.is_gt() {
        (Some(Departure::Exit), Ok(()))
    } else if place.is_lt() {
        (None, stay("the daemon is already running, outside this container or as the home's owner"))
    } else if !own.on_demand && build > Build::OWN && !foreground {
        (Some(Departure::Become(program)), stay("the daemon is upgrading itself"))
    } else if build > Build::OWN || (own.on_demand && foreground) {
        (Some(Departure::Exit), Ok(()))
    } else {
        (None, stay("the daemon is already running"))
    }
}

/// Leaves on a signal, or with its demo.
pub async fn leave_when_asked(demo: Option<u32>, orders: Orders) {
    let demo_ended = async {
        if let Some(demo) = demo.and_then(os::process::identify) {
            os::process::exited(demo).await;
        }
    };
    tokio::select! {
        () = os::spawn::termination() => {}
        () = demo_ended, if demo.is_some() => {}
    }
    orders.send(Order::Leave(Departure::Exit)).ok();
}
