//! `andon wait`, for scripts.

use super::print;
use crate::{
    daemon::restore,
    host::{
        config::parse_duration,
        ipc::client::{self, Watch},
        paths::Paths,
    },
    model::{state::State, view::SessionView},
};
use anyhow::{Context, anyhow};
use std::{sync::mpsc, thread, time::Duration};

#[derive(clap::Args)]
pub struct Args {
    /// A session's label, its project, or the start of its id
    name: String,
    /// States such as working, permission or done, or needs_you or ended, separated by commas
    #[arg(long, value_name = "STATE", value_delimiter = ',', default_value = "done,idle", value_parser = goal)]
    until: Vec<String>,
    /// Give up after this long, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = timeout)]
    timeout: Option<Duration>,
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
    // Labels are renumbered as sessions come and go, so the name is resolved only once.
    let view = Watch::start(paths)?.view;
    let session = print::one_named(&view, &args.name)?;
    let reached = reached(Some(session), &args.until).unwrap_or_else(|| follow(paths, session, args))?;
    Ok(print::out(&format!("{reached}\n"))?)
}

fn follow(paths: &Paths, session: &SessionView, args: &Args) -> anyhow::Result<&'static str> {
    let (sender, outcome) = mpsc::channel();
    let (paths, key, goals) = (paths.clone(), session.key.clone(), args.until.clone());
    thread::spawn(move || {
        sender.send(client::follow(&paths, restore::folded_view, |view| reached(view.ok()?.session(&key), &goals)))
    });
    outcome.recv_timeout(args.timeout.unwrap_or(Duration::MAX)).ok().context("timed out")?
}

/// `None` while there is more to wait for.
fn reached(session: Option<&SessionView>, goals: &[String]) -> Option<anyhow::Result<&'static str>> {
    let wants = |word: &str| goals.iter().any(|goal| goal == word);
    let Some(session) = session else {
        return Some(if wants("ended") { Ok("ended") } else { Err(anyhow!("the session ended first")) });
    };
    let wanted =
        wants(session.state.name()) || wants(session.state_label()) || (session.needs_you && wants("needs_you"));
    (wanted && !session.lost).then(|| Ok(session.state.name()))
}
