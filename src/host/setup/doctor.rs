//! Checks each link from Claude Code to the daemon, and says how to mend the broken ones.

use super::{
    backup::Backup,
    overrides::{self, Loss, Override},
    reaches_us_indirectly, read_settings,
    settings::{Settings, StatusLine},
    versions::{Clients, OLDEST_SUPPORTED},
};
use crate::{
    agents::claude::host::{dir as claude_dir, session_files},
    base::{text::Text, time::Millis},
    host::{
        config::Remote,
        ipc::{
            client, request,
            wire::{About, Build},
        },
        log,
        os::{self, service::Service},
        outputs::boards::{
            Action, Outcome, direct,
            status::{BoardStatus, Condition},
        },
        panics,
        paths::Paths,
        sources::remotes::{
            Failure,
            check::{self, Reached},
        },
        store::{journal, set_aside},
    },
    model::{input::Input, monitor::Monitor, problem::Problem, self_report::SelfReport, view::View},
};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, UNIX_EPOCH},
};

/// andon answers `--version` at once, unless a virus scanner reads it first.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Enough to log in to a distant host. One that is switched off may not answer at all.
const LINK_TIMEOUT: Duration = Duration::from_secs(4);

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
    let (clients, config) = (Clients::find(paths), crate::agents::config(paths));
    let mut findings = vec![("client", check_client(&clients))];
    let about = client::ask(paths, &request::About);
    // A daemon that has not answered once would only keep us waiting again.
    let (boards, view) = if about.is_ok() { ask_daemon(paths) } else { Default::default() };
    let only_watches = clients.oldest().is_none() && !config.remotes.is_empty();
    match read_settings(claude_dir(paths)) {
        Ok((_, settings)) if only_watches && !settings.has_our_entries() && !settings.enables_plugin() => {
            findings
                .push(("hooks", note("none here", "Run `andon setup` if you also use Claude Code on this machine.")));
        }
        Ok((_, settings)) => findings.extend(check_settings(&settings, &clients, &view, paths)),
        Err(error) => findings.push(("hooks", fault(format!("{error:#}"), "Mend the file, then run `andon setup`."))),
    }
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

/// The hooks and the status line: what `settings` say of them, what outranks that, and what the sessions show.
fn check_settings(settings: &Settings, clients: &Clients, view: &View, paths: &Paths) -> Vec<(&'static str, Finding)> {
    let scanned = session_files::scan(&[claude_dir(paths).into()], &Monitor::default()).into_iter();
    let files: Vec<_> =
        scanned.filter_map(|input| if let Input::SelfReport(_, file) = input { Some(file) } else { None }).collect();
    let own = view.sessions.iter().filter(|session| {
        session.host.is_none() && session.account.as_ref().is_none_or(|account| claude_dir(paths) == Path::new(account))
    });
    let roots = files.iter().filter_map(|file| file.cwd.as_ref()).chain(own.map(|session| &session.root));
    let overrides = overrides::find(paths, settings, roots.map(PathBuf::from).filter(|root| root.is_absolute()));
    let (line_overrides, hook_overrides): (Vec<_>, Vec<_>) =
        overrides.iter().partition(|found| found.loss == Loss::StatusLine);

    let mut hooks = vec![check_hooks(settings, clients, paths)];
    if hooks[0].health != Health::Fault {
        let is_explained = |file: &SelfReport| {
            let is_in = |project: &PathBuf| file.cwd.as_ref().is_some_and(|cwd| project == Path::new(cwd));
            hook_overrides.iter().any(|found| found.project.as_ref().is_none_or(is_in))
        };
        let since = set_up_at(paths);
        hooks.extend(files.iter().filter(|file| !is_explained(file)).filter_map(|file| check_heard(file, view, since)));
    }
    hooks.extend(hook_overrides.iter().map(|found| fault(found.to_string(), remedy_for(found))));
    let mut line = vec![check_status_line(settings)];
    line.extend(line_overrides.iter().map(|found| note(found.to_string(), remedy_for(found))));
    if settings.disables_all_hooks() || hook_overrides.iter().any(|found| found.loss == Loss::Both) {
        line.push(note("off wherever the hooks are switched off", ""));
    }

    let mut findings = Vec::new();
    for (part, all) in [("hooks", hooks), ("status line", line)] {
        let is_alone = all.len() == 1;
        findings.extend(all.into_iter().filter(|one| is_alone || one.health != Health::Ok).map(|one| (part, one)));
    }
    findings
}

fn remedy_for(found: &Override) -> &'static str {
    match (&found.project, found.key) {
        (None, "strictPluginOnlyCustomization") => "Use andon's plugin, or ask whoever manages Claude Code for you.",
        (None, _) => "Ask whoever manages Claude Code for you.",
        (Some(_), "statusLine") => "For context use and plan limits there, run it through `andon statusline --wrap`.",
        (Some(_), _) => "Remove it, or set it to false in that project's .claude/settings.local.json.",
    }
}

/// Since when the hooks have been in the settings. `None` if that is unknown.
fn set_up_at(paths: &Paths) -> Option<Millis> {
    let edited = || fs::metadata(claude_dir(paths).join("settings.json")).and_then(|file| file.modified()).ok();
    Some(Millis(0) + Backup::of(paths).saved_at().or_else(edited)?.duration_since(UNIX_EPOCH).ok()?)
}

/// A session that has worked since set-up has sent hooks, unless something that we can't read has switched them off.
fn check_heard(file: &SelfReport, view: &View, since: Option<Millis>) -> Option<Finding> {
    let session = view.session(&file.session)?;
    let has_worked = session.unseen || !file.status?.is_resting();
    (has_worked && file.status_at? >= since? && session.events.is_empty()).then(|| {
        fault(
            format!("{} has worked since set-up, and has sent no hook", session.label),
            "Run /status and /hooks in it. Look for `disableAllHooks`, `allowManagedHooksOnly` or \
             `strictPluginOnlyCustomization`, or for a flag such as --bare or --settings.",
        )
    })
}

/// `link` was tried from here just now, and `lost` is what the daemon says of its own.
fn check_remote(remote: &Remote, link: Result<Reached, Failure>, lost: Option<&Problem>) -> Finding {
    match (link, lost) {
        (Ok(reached), None) => ok(format!("{}: {reached}", remote.name)),
        (Ok(_), Some(lost)) => note(
            format!("this shell reaches it, but for the daemon {lost}"),
            "It tries again. If this lasts, the daemon lacks a variable such as SSH_AUTH_SOCK; \
             name your agent with IdentityAgent in ~/.ssh/config.",
        ),
        (Err(failure), _) => {
            let fact = Problem::out_of_reach(&remote.name, &failure).to_string();
            if failure.may_be_off() { note(fact, "The daemon connects once it is back.") } else { fault(fact, "") }
        }
    }
}

fn check_board(board: &BoardStatus) -> Finding {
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
    let file = claude_dir(paths).join("settings.json").display().to_string();
    let (hooks, wanted) = (settings.hooks(), clients.events());
    let has_events = |event: &str| hooks.iter().any(|hook| hook.event == event);
    let missing: Vec<&str> = wanted.iter().copied().filter(|event| !has_events(event)).collect();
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
    } else if clients.oldest().is_some() && has_events("Interrupt") && !wanted.contains(&"Interrupt") {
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
    match os::spawn::output_within(Command::new(program).arg("--version"), TIMEOUT) {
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
        StatusLine::Foreign { .. } if reaches_us_indirectly(settings) => ok("a script that runs andon's"),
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
        Err(client::Failure::Uninstalled) => note("off since `andon uninstall`", RUN_SETUP),
        Err(client::Failure::Absent) => fault("it doesn't start", "Run `andon daemon`, which says why."),
        Err(failure) => fault(failure.to_string(), "Run `andon daemon`, which says more."),
    }
}

fn check_panics(paths: &Paths) -> Option<Finding> {
    let file = panics::path(paths);
    let remedy = format!("Please report this bug. Then end the daemon's process, and delete {}.", file.display());
    panics::latest(paths).map(|panic| fault(panic, remedy))
}

fn check_service(paths: &Paths, daemon: Option<&About>) -> Finding {
    let Some(service) = Service::locate(&paths.state_dir).ok().filter(Service::is_installed) else {
        return ok("none; the daemon starts on demand");
    };
    let fact = format!("{} {}", os::service::KIND, service.file.display());
    if daemon.is_some_and(|daemon| !daemon.foreground) {
        note(format!("{fact} is not running"), "It starts at your next login, unless you have disabled it.")
    } else {
        ok(fact)
    }
}
