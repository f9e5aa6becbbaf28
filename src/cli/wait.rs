//! `andon wait`, for scripts.

use super::{name, print};
use crate::{
    daemon::restore,
    host::{
        clock,
        config::parse_duration,
        ipc::{client, request},
        paths::Paths,
    },
    model::{
        state::State,
        view::{SessionView, View},
    },
};
use anyhow::{Context, anyhow, ensure};
use std::{ffi::OsString, process::Command, sync::mpsc, thread, time::Duration};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = name::HELP)]
    name: String,
    /// States such as working, permission or done, or needs_you or ended, separated by commas
    #[arg(long, value_name = "STATE", value_delimiter = ',', default_value = "done,idle", value_parser = goal)]
    until: Vec<String>,
    /// Wait for the end of the turn under way, or else of the next: the state that it is in now does not count
    #[arg(long)]
    next: bool,
    /// Give up after this long, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = timeout)]
    timeout: Option<Duration>,
    /// A command that starts the turn. Like --next, but no turn is too short to be noticed
    #[arg(last = true)]
    command: Vec<OsString>,
}

fn goal(word: &str) -> Result<String, String> {
    match word.parse::<State>() {
        Err(error) if !["needs_you", "ended"].contains(&word) => Err(format!("{error}; or say needs_you or ended")),
        _ => Ok(word.into()),
    }
}

/// A bare number is seconds, as it is to `timeout` and `sleep`.
fn timeout(text: &str) -> Result<Duration, &'static str> {
    parse_duration(text).or_else(|_| parse_duration(&format!("{text}s")))
}

/// Prints the state that was reached.
pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let began = clock::now();
    // Nothing can be followed without a daemon.
    client::ask(paths, &request::About)?;
    // A name may come to mean another session, so it is resolved only once.
    let first = name::look_up(paths, &args.name)?;
    // Starting a daemon takes a while, in which the turn that `--next` means may have ended.
    let is_news = args.command.is_empty() && first.host.is_none() && first.turns_ended > 0 && first.state_since > began;
    let skips_first = (args.next || !args.command.is_empty()) && !is_news;
    let wait = Wait { goals: args.until.clone(), first, skips_first };
    if let [program, arguments @ ..] = &args.command[..] {
        let status = Command::new(program).args(arguments).status();
        let status = status.with_context(|| format!("can't run {}", program.display()))?;
        ensure!(status.success(), "{} failed ({status})", program.display());
    }
    let reached = wait.outcome_of(&wait.first).unwrap_or_else(|| wait.follow(paths.clone(), args.timeout))?;
    Ok(print::out(&format!("{reached}\n"))?)
}

/// The name of the state that was reached, or why none will be. `None` while there is more to wait for.
type Outcome = Option<anyhow::Result<&'static str>>;

struct Wait {
    goals: Vec<String>,
    /// The session as it was when the wait began.
    first: SessionView,
    /// Whether the state that it was then in does not count.
    skips_first: bool,
}

impl Wait {
    fn follow(self, paths: Paths, timeout: Option<Duration>) -> anyhow::Result<&'static str> {
        let (sender, outcome) = mpsc::channel();
        thread::spawn(move || {
            sender.send(client::follow(&paths, restore::folded_view, |view| self.outcome(view.ok()?)))
        });
        outcome.recv_timeout(timeout.unwrap_or(Duration::MAX)).ok().context("timed out")?
    }

    fn outcome(&self, view: &View) -> Outcome {
        match view.session(&self.first.key) {
            Some(session) => self.outcome_of(session),
            None if name::untried_hosts(view).any(|host| Some(host) == self.first.host.as_ref()) => None,
            None if self.wants("ended") => Some(Ok("ended")),
            None if view.died.contains(&self.first.key) => Some(Err(anyhow!("the session died in mid-turn"))),
            None => Some(Err(anyhow!("the session ended first"))),
        }
    }

    fn outcome_of(&self, session: &SessionView) -> Outcome {
        if session.lost || (self.skips_first && !self.has_moved_on(session)) {
            return None;
        }
        let words = [session.state.name(), session.state_label()];
        if words.iter().any(|word| self.wants(word)) || (session.needs_you && self.wants("needs_you")) {
            return Some(Ok(session.state.name()));
        }
        // A turn that has failed will not finish.
        let wants_rest = self.goals.iter().any(|goal| goal.parse() == Ok(State::WaitingInput));
        let reason = if session.detail.is_empty() { String::new() } else { format!(": {}", session.detail) };
        (wants_rest && session.state == State::Error).then(|| Err(anyhow!("{} failed{reason}", session.title())))
    }

    /// Only the end of a turn makes a rest a new one.
    fn has_moved_on(&self, session: &SessionView) -> bool {
        let stay = |session: &SessionView| (session.state, session.state_since);
        session.turns_ended != self.first.turns_ended
            || (session.state != State::WaitingInput && stay(session) != stay(&self.first))
    }

    fn wants(&self, word: &str) -> bool {
        self.goals.iter().any(|goal| goal == word)
    }
}
