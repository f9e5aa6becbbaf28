//! How a command reaches the daemon, starting or replacing it on demand. Blocking, with no runtime.

use super::{
    request::{self, Request},
    wire::{Build, Refusal},
};
use crate::{
    host::{
        os::{self, channel::Connection},
        paths::Paths,
        program_copy,
        store::inbox::{Inbox, Stamp},
        uninstalled,
    },
    model::{input::Input, view::View},
};
use std::{
    fmt,
    io::{self, BufRead, BufReader, Write},
    marker::PhantomData,
    process::Command,
    thread,
    time::{Duration, Instant},
};

/// A daemon that has not answered a command in this long is taken to be hung.
const TIMEOUT: Duration = Duration::from_secs(2);

/// A daemon starts in a few milliseconds.
const RETRY_INTERVAL: Duration = Duration::from_millis(2);

/// A daemon that was just starting or dying when we tried may need another try.
const RESTART_INTERVAL: Duration = Duration::from_millis(700);

/// How often a follower asks a silent daemon whether it is still there.
const CHECK_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub enum Failure {
    /// No daemon is running, or only one that this binary should replace.
    Absent,
    /// No daemon is running, and none is started on demand after `uninstall`.
    Uninstalled,
    Unresponsive(io::Error),
    Refused(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => {
                formatter.write_str("the daemon is not running; `andon daemon` starts it, or says why it can't")
            }
            Self::Uninstalled => formatter
                .write_str("andon was uninstalled, so its daemon is off; run `andon setup`, or `andon daemon` for now"),
            Self::Unresponsive(error) => write!(formatter, "the daemon does not answer ({error}); try `andon doctor`"),
            Self::Refused(reason) => formatter.write_str(reason),
        }
    }
}

impl std::error::Error for Failure {}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            NotFound | NotADirectory | ConnectionRefused | ConnectionReset | BrokenPipe | UnexpectedEof => Self::Absent,
            _ => Self::Unresponsive(error),
        }
    }
}

/// The daemon's replies to one request.
struct Replies<R>(BufReader<Connection>, PhantomData<R>);

impl<R: Request> Replies<R> {
    /// Sends `request` to a running daemon. `timeout` bounds each step.
    fn to(paths: &Paths, request: &R, timeout: Duration) -> Result<Self, Failure> {
        let mut connection = os::channel::connect(&paths.state_dir, timeout)?;
        let boxed = !connection.sees_daemon();
        connection.write_all(&request.line(Build::OWN, boxed))?;
        Ok(Self(BufReader::new(connection), PhantomData))
    }

    fn read(&mut self) -> Result<R::Reply, Failure> {
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        match serde_json::from_str(&line).map_err(io::Error::from)? {
            Ok(reply) => Ok(reply),
            Err(Refusal::Outdated) => Err(Failure::Absent),
            Err(Refusal::Failed(reason)) => Err(Failure::Refused(reason)),
        }
    }

    /// `None` waits for ever.
    fn set_timeout(&mut self, timeout: Option<Duration>) -> Result<(), Failure> {
        Ok(self.0.get_mut().set_timeout(timeout)?)
    }
}

/// Asks a running daemon, and starts none.
pub fn ask_running<R: Request>(paths: &Paths, request: &R, timeout: Duration) -> Result<R::Reply, Failure> {
    Replies::to(paths, request, timeout)?.read()
}

/// Asks the daemon, starting it if need be.
pub fn ask<R: Request>(paths: &Paths, request: &R) -> Result<R::Reply, Failure> {
    with_daemon(paths, || ask_running(paths, request, TIMEOUT))
}

/// Passes on what the user has done. If no daemon can be had, it waits in the inbox, where commands find it too.
pub fn tell(paths: &Paths, input: Input) -> Result<(), Failure> {
    let edit = request::Edit(input);
    match ask(paths, &edit) {
        Ok(_) => Ok(()),
        Err(Failure::Uninstalled) => Err(Failure::Uninstalled),
        Err(failure) => Inbox::of(paths).leave(Stamp::now(), &edit.0).map_err(|_| failure),
    }
}

/// Tries `attempt` until a daemon is there for it, starting one if the first try finds none.
pub fn with_daemon<T>(paths: &Paths, attempt: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
    let (began, mut next_start) = (Instant::now(), Duration::ZERO);
    loop {
        // One that we have started takes its lock before it replaces a socket that root has left.
        let is_starting = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied && !next_start.is_zero();
        match attempt() {
            Err(Failure::Absent) if began.elapsed() < TIMEOUT => {}
            Err(Failure::Unresponsive(error)) if is_starting(&error) && began.elapsed() < TIMEOUT => {}
            outcome => return outcome,
        }
        if began.elapsed() >= next_start {
            if uninstalled::is_marked(paths) {
                return Err(Failure::Uninstalled);
            }
            start_daemon(paths).map_err(|error| Failure::Refused(format!("can't start the daemon: {error}")))?;
            next_start += RESTART_INTERVAL;
        }
        thread::sleep(RETRY_INTERVAL);
    }
}

/// Does not wait for it.
pub fn start_daemon(paths: &Paths) -> io::Result<()> {
    // A daemon finds its files by our environment, so one started for the demo's would be the user's own.
    if !Paths::from_env([]).is_ok_and(|own| own.state_dir == paths.state_dir) {
        return Err(io::Error::other("its files are not the ones that this environment names"));
    }
    paths.create_state_dir()?;
    let mut program = own_program()?;
    if program_copy::IS_ALWAYS_USED {
        program = program_copy::standing_in_for(program, program_copy::path(paths));
    }
    let mut daemon = Command::new(program);
    daemon.envs(paths.kept_variables.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    // These may be relative to a working directory that the daemon won't share.
    for variable in paths.agent_dirs.iter().map(|(home, _)| home.variable).chain(["ANDON_HOME"]) {
        daemon.envs(os::dirs::named_dir(variable)?.map(|dir| (variable, dir)));
    }
    os::spawn::detached(daemon.args(["daemon", "--on-demand"]))
}

/// The path of this binary, or of the one that has replaced it on disk.
pub fn own_program() -> io::Result<std::path::PathBuf> {
    let program = std::env::current_exe()?;
    Ok(program.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map_or_else(|| program.clone(), Into::into))
}

/// The daemon may have been started with another directory for the agent than this command.
fn name_account(paths: &Paths) -> Result<(), Failure> {
    let Some(account) = paths.account("").map(Input::Account) else { return Ok(()) };
    ask_running(paths, &request::Edit(account), TIMEOUT).map(drop)
}

/// The daemon's present view. Starts it if need be.
pub fn view(paths: &Paths, events: bool) -> Result<View, Failure> {
    with_daemon(paths, || name_account(paths).and_then(|()| ask_running(paths, &request::View { events }, TIMEOUT)))
}

/// The view, kept up to date by the daemon.
pub struct Watch {
    replies: Replies<request::Watch>,
    pub view: View,
}

impl Watch {
    /// Starts the daemon if need be, and returns with the present view.
    pub fn start(paths: &Paths) -> Result<Self, Failure> {
        with_daemon(paths, || {
            name_account(paths)?;
            let mut watch = Self { replies: Replies::to(paths, &request::Watch, TIMEOUT)?, view: View::default() };
            watch.wait()?;
            watch.replies.set_timeout(None)?;
            Ok(watch)
        })
    }

    /// Blocks until the view changes. After an error, start a new watch.
    pub fn wait(&mut self) -> Result<&View, Failure> {
        self.view.apply(self.replies.read()?);
        Ok(&self.view)
    }

    /// Like [`Self::wait`], but also fails if the daemon hangs or is suspended, which closes nothing.
    fn wait_while_it_answers(&mut self, paths: &Paths) -> Result<(), Failure> {
        self.replies.set_timeout(Some(CHECK_INTERVAL))?;
        while self.replies.0.fill_buf().is_err() {
            ask_running(paths, &request::About, TIMEOUT)?;
        }
        self.wait().map(drop)
    }

    /// Like [`Self::wait`], but carries on with a new daemon if this one goes.
    pub fn wait_or_reconnect(&mut self, paths: &Paths) -> Result<(), Failure> {
        if self.wait().is_err() {
            *self = Self::start(paths)?;
        }
        Ok(())
    }
}

/// Gives `listener` the view at each change, from one daemon after another, and the reason whenever there is no live
/// view to give. After `uninstall` the view comes from `without_daemon`, at intervals. Ends when `listener` returns something.
pub fn follow<T>(
    paths: &Paths,
    without_daemon: fn(&Paths) -> View,
    mut listener: impl FnMut(Result<&View, Failure>) -> Option<T>,
) -> T {
    loop {
        match Watch::start(paths) {
            Ok(mut watch) => loop {
                if let Some(end) = listener(Ok(&watch.view)) {
                    return end;
                }
                if watch.wait_while_it_answers(paths).is_err() {
                    break;
                }
            },
            Err(failure) => {
                let folded = matches!(failure, Failure::Uninstalled).then(|| without_daemon(paths));
                match listener(folded.as_ref().ok_or(failure)) {
                    Some(end) => return end,
                    None => thread::sleep(TIMEOUT),
                }
            }
        }
    }
}
