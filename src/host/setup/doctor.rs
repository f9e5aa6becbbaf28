//! Checks each link from Claude Code to the daemon, and says how to mend the broken ones.

use super::{
    read_settings,
    settings::{Settings, StatusLine},
    versions::{Clients, OLDEST_SUPPORTED},
};
use crate::{
    device::text::Text,
    host::{
        client,
        config::{Config, Remote},
        journal::{self, set_aside},
        log,
        os::{self, service::Service},
        outputs::boards::{
            Action, Outcome, direct,
            report::{Condition, Report},
        },
        paths::Paths,
        sources::remotes::{
            Failure, UNTRIED,
            check::{self, Reached},
        },
        wire::{About, Build, Request},
    },
    model::{feed::OUT_OF_REACH, view::View},
};
use std::{collections::BTreeSet, process::Command, time::Duration};

/// andon answers `--version` at once, unless a virus scanner reads it first.
const PATIENCE: Duration = Duration::from_secs(10);

/// Enough to log in to a distant host. One that is switched off may not answer at all.
const LINK_PATIENCE: Duration = Duration::from_secs(4);

const RUN_SETUP: &str = "Run `andon setup`.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Ok,
    /// andon works, with less detail than it could.
    Note,
    Fault,
}

#[derive(Debug)]
pub struct Finding {
    pub health: Health,
    pub fact: Text,
    /// Empty when there is nothing to do.
    pub remedy: Text,
}

fn ok(fact: impl Into<Text>) -> Finding {
    Finding { health: Health::Ok, fact: fact.into(), remedy: Text::default() }
}

fn note(fact: impl Into<Text>, remedy: impl Into<Text>) -> Finding {
    Finding { health: Health::Note, fact: fact.into(), remedy: remedy.into() }
}

fn fault(fact: impl Into<Text>, remedy: impl Into<Text>) -> Finding {
    Finding { health: Health::Fault, ..note(fact, remedy) }
}

/// Each finding, with the name of the part that it is about.
pub fn examine(paths: &Paths) -> anyhow::Result<Vec<(&'static str, Finding)>> {
    let (clients, config) = (Clients::find(paths), Config::load(paths));
    let mut findings = vec![("client", check_client(&clients))];
    let only_watches = clients.oldest().is_none() && !config.remotes.is_empty();
    match read_settings(&paths.claude_dir) {
        Ok((_, settings)) if only_watches && !settings.has_our_entries() && !settings.enables_plugin() => {
            findings
                .push(("hooks", note("none here", "Run `andon setup` if you also use Claude Code on this machine.")));
        }
        Ok((_, settings)) => {
            findings.push(("hooks", check_hooks(&settings, &clients, paths)));
            findings.push(("status line", check_status_line(&settings)));
        }
        Err(error) => findings.push(("hooks", fault(format!("{error:#}"), "Mend the file, then run `andon setup`."))),
    }
    let about = client::ask::<About>(paths, &Request::About);
    findings.push(("daemon", check_daemon(&about, paths)));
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

    let links = check::all(&config.remotes, Some(LINK_PATIENCE))?;
    // A daemon that has not answered once would only keep us waiting again.
    let (boards, mut problems) = if about.is_ok() { ask_daemon(paths) } else { Default::default() };
    findings.extend(boards.iter().map(|board| ("board", check_board(&board.report))));
    for (remote, link) in config.remotes.iter().zip(links) {
        let lost = format!("{}{OUT_OF_REACH}", remote.name);
        let lost = problems.extract_if(.., |problem| problem.starts_with(&lost)).next();
        findings.push(("remote", check_remote(remote, link, lost.filter(|lost| !lost.ends_with(UNTRIED)))));
    }

    // Whatever else the daemon has met, such as a full disk.
    let others = problems.into_iter().filter(|problem| !config.problems.contains(problem) && !aside.contains(problem));
    findings.extend(others.map(|problem| ("daemon", fault(problem, format!("See {}.", log::path(paths).display())))));
    Ok(findings)
}

/// Its boards and its problems.
fn ask_daemon(paths: &Paths) -> (Vec<Outcome>, Vec<Text>) {
    let boards = direct::ask_running(paths, None, Action::Look).unwrap_or_default();
    let view = client::ask_running::<View>(paths, &Request::View { events: false }, super::DAEMON_PATIENCE);
    (boards, view.unwrap_or_default().problems)
}

/// `link` was tried from here just now, and `lost` is what the daemon says of its own.
fn check_remote(remote: &Remote, link: Result<Reached, Failure>, lost: Option<Text>) -> Finding {
    match (link, lost) {
        (Ok(reached), None) => ok(format!("{}: {reached}", remote.name)),
        (Ok(_), Some(lost)) => note(
            format!("this shell reaches it, but for the daemon {lost}"),
            "It tries again. If this lasts, the daemon lacks a variable such as SSH_AUTH_SOCK; \
             name your agent with IdentityAgent in ~/.ssh/config.",
        ),
        (Err(failure), _) => {
            let fact = format!("{}{OUT_OF_REACH}{failure}", remote.name);
            if failure.may_be_off() { note(fact, "The daemon connects once it is back.") } else { fault(fact, "") }
        }
    }
}

fn check_board(board: &Report) -> Finding {
    let fact = format!("{board} is {}", board.condition);
    match board.condition {
        Condition::Connected | Condition::Connecting | Condition::Named => ok(fact),
        Condition::Unplugged => note(fact, "Plug it in, with a cable that carries data."),
        Condition::Released(_) => note(fact, "Run `andon board reconnect`."),
        Condition::Unresponsive => fault(fact, "Restart it, or run `andon board flash`."),
        Condition::Unusable(_) => fault(fact, "The daemon tries it again every two seconds."),
    }
}

fn check_client(clients: &Clients) -> Finding {
    match clients.oldest() {
        Some(version) if version < OLDEST_SUPPORTED => fault(
            format!("Claude Code {version} is older than {OLDEST_SUPPORTED}"),
            "Run `claude update`, and end its older sessions.",
        ),
        Some(version) => {
            ok(format!("Claude Code {}, {} running", clients.installed.unwrap_or(version), clients.running.len()))
        }
        None => note("Claude Code is not on the PATH, and no session is running", "Install it, or start a session."),
    }
}

fn check_hooks(settings: &Settings, clients: &Clients, paths: &Paths) -> Finding {
    let file = paths.claude_dir.join("settings.json").display().to_string();
    let (hooks, wanted) = (settings.hooks(), clients.events());
    let is_hooked = |event: &str| hooks.iter().any(|hook| hook.event == event);
    let missing: Vec<&str> = wanted.iter().copied().filter(|event| !is_hooked(event)).collect();
    let literal = hooks.iter().filter(|hook| hook.is_standard || !is_expanded(&hook.program));
    let programs: BTreeSet<&str> = literal.map(|hook| hook.program.as_str()).collect();

    if settings.disables_all_hooks() {
        fault("all hooks are switched off", format!("Remove `disableAllHooks` from {file}."))
    } else if hooks.is_empty() && settings.enables_plugin() {
        ok("from the plugin")
    } else if hooks.is_empty() {
        fault(format!("none in {file}, so andon can't say what a session waits for"), RUN_SETUP)
    } else if let Some(broken) = programs.into_iter().find_map(check_program) {
        broken
    } else if !missing.is_empty() {
        fault(format!("none for {}", missing.join(", ")), RUN_SETUP)
    } else if clients.oldest().is_some() && is_hooked("Interrupt") && !wanted.contains(&"Interrupt") {
        fault("this Claude Code doesn't know the Interrupt event, and warns of it at each start", RUN_SETUP)
    } else {
        ok(format!("{} events in {file}", hooks.len()))
    }
}

/// People who share their settings between machines write such paths, which only the client's shell can follow.
fn is_expanded(program: &str) -> bool {
    program.starts_with(['~', '$'])
}

/// What is wrong with a program that the settings name, if anything.
fn check_program(program: &str) -> Option<Finding> {
    match os::spawn::output_within(Command::new(program).arg("--version"), PATIENCE) {
        Err(error) => Some(fault(format!("{error:#}"), RUN_SETUP)),
        Ok(version) if version.trim() != format!("andon {}", Build::OWN) => {
            Some(note(format!("{program} is {}, and this is {}", version.trim(), Build::OWN), RUN_SETUP))
        }
        Ok(_) => None,
    }
}

fn check_status_line(settings: &Settings) -> Finding {
    match settings.status_line() {
        StatusLine::Ours { program, wrapped } => (!is_expanded(&program))
            .then(|| check_program(&program))
            .flatten()
            .unwrap_or_else(|| ok(if wrapped.is_some() { "yours, run through andon" } else { "andon's" })),
        StatusLine::Custom => ok("your own, which `andon setup` leaves alone"),
        StatusLine::Missing | StatusLine::Foreign { .. } => {
            note("doesn't go through andon, so context use and plan limits are unknown", RUN_SETUP)
        }
    }
}

fn check_daemon(about: &Result<About, client::Failure>, paths: &Paths) -> Finding {
    match about {
        Ok(about) => {
            let started = if about.foreground { "in the foreground or as the service" } else { "on demand" };
            ok(format!("andon {}, pid {}, started {started}", about.build, about.pid))
        }
        Err(client::Failure::Unresponsive(error)) => fault(
            format!("it doesn't answer: {error}"),
            format!("End its process, whose pid is in {}. It starts again on demand.", log::path(paths).display()),
        ),
        Err(client::Failure::Absent) => fault("it doesn't start", "Run `andon daemon`, which says why."),
        Err(failure) => fault(failure.to_string(), "Run `andon daemon`, which says more."),
    }
}

fn check_service(paths: &Paths, daemon: Option<&About>) -> Finding {
    let Some(service) = Service::locate(paths).ok().filter(Service::is_installed) else {
        return ok("none; the daemon starts on demand");
    };
    let fact = format!("{} {}", os::service::KIND, service.file.display());
    if daemon.is_some_and(|daemon| !daemon.foreground) {
        note(format!("{fact} is not running"), "It starts at your next login, unless you have disabled it.")
    } else {
        ok(fact)
    }
}
