//! The doctor's checks of Codex: whether its files still have the form that andon reads, and whether our hooks run.

use super::{
    Codex, dir, directory, process, rollouts, setup,
    trust::{self, Trust},
};
use crate::{
    agents::codex::DIALECT,
    host::{
        agent::Agent,
        agent_setup::{Finding, Findings, RUN_SETUP, fault, note, ok},
        paths::Paths,
        setup::doctor::check_location,
    },
    model::view::View,
};
use std::path::Path;

const UPDATE: &str = "Update Codex and andon. Until then only the hooks say what a session is doing.";

pub fn examine(paths: &Paths, view: &View) -> Findings {
    vec![("codex", check_files(paths)), ("codex hooks", check_hooks(dir(paths), view))]
}

fn check_files(paths: &Paths) -> Finding {
    let account = dir(paths);
    let latest: Vec<_> = rollouts::latest(account).collect();
    if let Some((path, _)) = latest.first().filter(|(_, rollout)| rollout.is_strange) {
        return fault(format!("{} is not in the format that andon knows", path.display()), UPDATE);
    }
    let locks = directory::lock_folder(account);
    let running = process::all().into_iter().filter(|(it, _)| process::uses(*it, account)).count();
    match Codex.program(paths) {
        _ if running > 0 && !latest.is_empty() && !locks.is_dir() => {
            fault(format!("Codex is running, but keeps no {}", locks.display()), UPDATE)
        }
        None if running == 0 => note("Codex is not on the PATH, and is not running", "Install it, or start a session."),
        _ => ok(format!("watching {}", account.display())),
    }
}

fn check_hooks(account: &Path, view: &View) -> Finding {
    let hooks = match setup::read(account) {
        Ok((_, hooks)) => hooks,
        Err(error) => return fault(format!("{error:#}"), "Mend the file, then run `andon setup`."),
    };
    let ours = hooks.ours();
    let is_missing = |event: &&str| !ours.iter().any(|(handler, _)| handler.event == *event);
    let missing: Vec<_> = DIALECT.events.iter().copied().filter(is_missing).collect();
    let Some((_, program)) = ours.first() else {
        return note("none, so permission dialogs are seen only in tmux or WezTerm", RUN_SETUP);
    };
    if !missing.is_empty() {
        return fault(format!("missing for {}", missing.join(", ")), RUN_SETUP);
    }
    let is_heard =
        view.iter().any(|it| it.host.is_none() && it.agent.as_str() == DIALECT.name && !it.events.is_empty());
    let answer = "Start Codex and answer its review of the hooks, or type /hooks in it.";
    let trust = match trust::of(account, &hooks) {
        Trust::Given => {
            return check_location(program).unwrap_or_else(|| ok(format!("{} events, trusted", ours.len())));
        }
        // Trust can be bypassed for one run, or be noted in a way that is new to us.
        Trust::Awaited if is_heard => note("they have run, but config.toml does not show them as trusted", answer),
        Trust::Awaited => note("not trusted yet, so Codex does not run them", answer),
        Trust::SwitchedOff => fault("switched off in Codex's config.toml", "Switch them on with /hooks in Codex."),
        Trust::Unknown => note("whether they are trusted is unknown, as Codex's config.toml can't be read", answer),
    };
    check_location(program).unwrap_or(trust)
}
