//! The doctor's checks of Claude Code: its version, and whether its hooks and status line reach andon.

use super::{
    backup,
    overrides::{self, Loss, Override},
    reaches_us_indirectly, read_settings,
    settings::{Settings, StatusLine},
    versions::{Clients, OLDEST_SUPPORTED},
    windows::has_posix_shell,
};
use crate::{
    agents::claude::host::{dir as claude_dir, session_files},
    base::time::Millis,
    host::{
        agent_setup::{Finding, Findings, Health, RUN_SETUP, fault, note, ok},
        clock,
        os::place,
        paths::Paths,
        setup::{
            call::Location,
            doctor::{check_location, check_program},
        },
    },
    model::{input::Input, self_report::SelfReport, view::View},
};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

pub fn examine(paths: &Paths, view: &View, has_remotes: bool) -> Findings {
    let clients = Clients::find(paths);
    let mut findings = vec![("client", check_client(&clients))];
    match read_settings(claude_dir(paths)) {
        Ok((_, settings)) if has_remotes && clients.oldest().is_none() && !settings.reports_to_us() => {
            findings
                .push(("hooks", note("none here", "Run `andon setup` if you also use Claude Code on this machine.")));
        }
        Ok((_, settings)) => findings.extend(check_settings(&settings, &clients, view, paths)),
        Err(error) => findings.push(("hooks", fault(format!("{error:#}"), "Mend the file, then run `andon setup`."))),
    }
    findings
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

/// The hooks and the status line: what `settings` say of them, what outranks that, and what the sessions show.
fn check_settings(settings: &Settings, clients: &Clients, view: &View, paths: &Paths) -> Findings {
    let scanned = session_files::read_all(&[claude_dir(paths).into()]).into_iter();
    let files: Vec<_> =
        scanned.filter_map(|input| if let Input::SelfReport(_, file) = input { Some(file) } else { None }).collect();
    let own = view.sessions.iter().filter(|session| {
        session.host.is_none()
            && session.account.as_ref().is_none_or(|account| place::is_same(claude_dir(paths), account.as_ref()))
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
    backup(paths).saved_at().or_else(|| clock::written_at(&claude_dir(paths).join("settings.json")))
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

fn check_hooks(settings: &Settings, clients: &Clients, paths: &Paths) -> Finding {
    let file = claude_dir(paths).join("settings.json").display().to_string();
    let (hooks, wanted) = (settings.hooks(), clients.events());
    let has_events = |event: &str| hooks.iter().any(|hook| hook.event == event);
    let missing: Vec<&str> = wanted.iter().copied().filter(|event| !has_events(event)).collect();
    let programs: BTreeSet<_> = hooks.iter().map(|hook| (&hook.program, hook.is_standard)).collect();
    let check = |(program, is_standard): (&Location, bool)| match program {
        // With `args` there is no shell to expand anything.
        Location::Path(path) if is_standard => check_program(path),
        _ => check_location(program),
    };

    if settings.disables_all_hooks() {
        fault("all hooks are switched off", format!("Remove `disableAllHooks` from {file}."))
    } else if settings.enables_plugin() && !has_posix_shell(settings) {
        fault(
            "the plugin's hooks need Git Bash, and without it each event shows an error",
            "Run `/plugin uninstall andon` in Claude Code, and then `andon setup`.",
        )
    } else if hooks.is_empty() && settings.enables_plugin() {
        ok("from the plugin")
    } else if hooks.is_empty() {
        fault(format!("none in {file}, so andon can't say what a session waits for"), RUN_SETUP)
    } else if let Some(broken) = programs.into_iter().find_map(check) {
        broken
    } else if !missing.is_empty() {
        fault(format!("none for {}", missing.join(", ")), RUN_SETUP)
    } else if clients.oldest().is_some() && has_events("Interrupt") && !wanted.contains(&"Interrupt") {
        fault("this Claude Code doesn't know the Interrupt event, and warns of it at each start", RUN_SETUP)
    } else {
        ok(format!("{} events in {file}", hooks.len()))
    }
}

fn check_status_line(settings: &Settings) -> Finding {
    match settings.status_line() {
        _ if settings.status_line_needs_posix_shell() && !has_posix_shell(settings) => {
            fault("it is written for Git Bash, and PowerShell can't run it", RUN_SETUP)
        }
        StatusLine::Ours { program, wrapped } => check_location(&program)
            .unwrap_or_else(|| ok(if wrapped.is_some() { "yours, run through andon" } else { "andon's" })),
        StatusLine::Custom => ok("your own, which `andon setup` leaves alone"),
        StatusLine::Foreign { .. } if reaches_us_indirectly(settings) => ok("a script that runs andon's"),
        StatusLine::Missing | StatusLine::Foreign { .. } => {
            note("doesn't go through andon, so context use and plan limits are unknown", RUN_SETUP)
        }
    }
}
