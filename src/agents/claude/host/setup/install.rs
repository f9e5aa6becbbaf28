//! Adds our hooks and status line to Claude Code's `settings.json`.

use super::{
    backup, overrides, reaches_us_indirectly, read_settings,
    settings::{Settings, StatusLine},
    versions::{Clients, OLDEST_SUPPORTED},
    windows,
};
use crate::{
    agents::claude::host::dir as claude_dir,
    host::{
        agent_setup::{Plan, Steps, Wanted},
        paths::Paths,
        setup::sharing,
        shell::Shell,
    },
};
use anyhow::{Context, Result, bail};

pub fn plan(paths: &Paths, wanted: &Wanted) -> Result<Plan> {
    let ((file, before), clients) = (read_settings(claude_dir(paths))?, Clients::find(paths));
    if let Some(version) = clients.oldest().filter(|&version| version < OLDEST_SUPPORTED) {
        bail!("Claude Code {version} is too old for andon's hooks; run `claude update`, and end its older sessions");
    }
    let (backup, has_posix_shell) = (backup(paths), windows::has_posix_shell(&before));
    let earlier: Vec<_> = before.hooks().into_iter().map(|hook| hook.program).collect();
    // A hook with `args` can't search, and no line that does would run in PowerShell as well.
    let program = if has_posix_shell {
        sharing::locate(wanted, Shell::Posix, &file.path, &earlier, &backup)
    } else {
        wanted.program.as_str().into()
    };
    let (mut after, mut warnings) = (before.clone(), Vec::new());
    after.install_hooks(&program, &clients.events()).with_context(|| file.untouched())?;
    match windows::status_line_form(&program, has_posix_shell) {
        // Wrapping a line that leads back to us would have the two call each other.
        _ if reaches_us_indirectly(&before) => {}
        Some((program, wrap)) => after.install_status_line(&program, wrap),
        None => {
            after.uninstall_status_line();
            warnings.push(format!(
                "The status line does not go through andon, so context use and plan limits are unknown: PowerShell and \
                 Git Bash have no common way to name {}. Install Git for Windows, and run `andon setup` again.",
                wanted.program
            ));
        }
    }

    if after.disables_all_hooks() {
        warnings.push(format!("No hook will run until you remove `disableAllHooks` from {}.", file.path.display()));
    }
    warnings.extend(overrides::find(paths, &after, []).iter().map(|found| format!("But {found}.")));
    let changes: Vec<_> = describe(&before, &after).into_iter().chain(sharing::describe(&program)).collect();
    let is_first = !before.has_our_entries();
    let change = move |dry_run: bool, report: &mut Steps| {
        backup.change(&file, after.text(), is_first, &changes, dry_run, report)
    };
    Ok(Plan { change: Box::new(change), warnings })
}

fn describe(before: &Settings, after: &Settings) -> [String; 2] {
    let hooks = format!("hooks        {} events, for running sessions too", after.hooks().len());
    let status_line = match before.status_line() {
        _ if !matches!(after.status_line(), StatusLine::Ours { .. }) && !reaches_us_indirectly(after) => {
            "status line  left as it is"
        }
        StatusLine::Missing => {
            "status line  new: a row under the prompt shows the model, context use and plan limits,\n               \
             and Claude Code hides its \"? for shortcuts\" hint"
        }
        StatusLine::Foreign { .. } if before.status_line() == after.status_line() => {
            "status line  left as it is, since it already runs andon's"
        }
        StatusLine::Foreign { .. } => "status line  yours now runs through andon, and prints what it did before",
        StatusLine::Ours { .. } => "status line  already andon's",
        StatusLine::Custom => "status line  left as it is",
    };
    [hooks, status_line.into()]
}
