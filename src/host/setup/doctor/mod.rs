//! Checks each link from the agents to the daemon and beyond, and says how to mend the broken ones.

mod daemon;
mod hooked;
mod links;
mod reach;

pub use hooked::{check_location, check_program};

use crate::{
    host::{
        agent::Agent,
        agent_setup::{Findings, fault, note, ok},
        config::Config,
        ipc::{client, request},
        log,
        outputs::boards::{Action, Outcome, direct},
        paths::Paths,
        sources::remotes::check,
        store::{journal, set_aside},
    },
    model::{problem::Problem, view::View},
};
use daemon::{check_daemon, check_panics, check_service};
use links::{check_board, check_remote};
use std::time::Duration;

/// Enough to log in to a distant host. One that is switched off may not answer at all.
const LINK_TIMEOUT: Duration = Duration::from_secs(4);

pub fn examine(paths: &Paths, agents: &[&dyn Agent], config: &Config) -> anyhow::Result<Findings> {
    let about = client::ask(paths, &request::About);
    // A daemon that has not answered once would only keep us waiting again.
    let (boards, view) = if about.is_ok() { ask_daemon(paths) } else { Default::default() };
    let setups = agents.iter().filter_map(|agent| agent.setup());
    let mut findings: Findings =
        setups.flat_map(|setup| setup.examine(paths, &view, !config.remotes.is_empty())).collect();
    findings.push(("daemon", check_daemon(&about, paths)));
    findings.extend(check_panics(paths).map(|finding| ("daemon", finding)));
    findings.push(("service", check_service(paths, about.as_ref().ok())));

    if config.problems.is_empty() {
        let file = paths.config_file();
        findings.push(("config", ok(format!("{}{}", file.display(), if file.exists() { "" } else { " (none yet)" }))));
    }
    let remedy = "Correct it. It takes effect when you save.";
    findings.extend(config.problems.iter().map(|problem| ("config", fault(problem.clone(), remedy))));
    let aside = set_aside::notices(paths);
    findings.extend(aside.is_empty().then(|| ("journal", ok(journal::path(paths).display().to_string()))));
    let remedy =
        "All else was read. If it happens again, check the disk, and that only one version of andon is in use.";
    findings.extend(aside.iter().map(|notice| ("journal", note(notice.clone(), remedy))));

    findings.extend(reach::check_reach(&view, config.focus_command.is_some()).into_iter().map(|it| ("go", it)));

    let links = check::all(&config.remotes, Some(LINK_TIMEOUT))?;
    findings.extend(boards.iter().map(|board| ("board", check_board(&board.report))));
    for (remote, link) in config.remotes.iter().zip(links) {
        let is_lost = |problem: &&Problem| matches!(problem, Problem::OutOfReach { host, reason: Some(_) } if *host == remote.name);
        findings.push(("remote", check_remote(remote, link, view.problems.iter().find(is_lost))));
    }

    // Whatever else the daemon has met, such as a full disk.
    let others = view.problems.iter().filter(|problem| matches!(problem, Problem::Other(_))).map(Problem::to_string);
    findings.extend(others.map(|problem| ("daemon", fault(problem, format!("See {}.", log::path(paths).display())))));
    Ok(findings)
}

/// Its boards and its view.
fn ask_daemon(paths: &Paths) -> (Vec<Outcome>, View) {
    let boards = direct::ask_running(paths, None, Action::Look).unwrap_or_default();
    let view = client::ask_running(paths, &request::View { events: true }, super::DAEMON_TIMEOUT);
    (boards, view.unwrap_or_default())
}
