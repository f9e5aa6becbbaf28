//! Adds our hooks and status line to Claude Code's `settings.json`.

use super::{
    backup, overrides, reaches_us_indirectly, read_settings,
    settings::{Settings, StatusLine},
    versions::{Clients, OLDEST_SUPPORTED},
};
use crate::{
    agents::claude::host::dir as claude_dir,
    host::{
        agent_setup::{Plan, Steps},
        paths::Paths,
    },
};
use anyhow::{Context, Result, bail};

pub fn plan(paths: &Paths, program: &str) -> Result<Plan> {
    let ((file, before), clients) = (read_settings(claude_dir(paths))?, Clients::find(paths));
    if let Some(version) = clients.oldest().filter(|&version| version < OLDEST_SUPPORTED) {
        bail!("Claude Code {version} is too old for andon's hooks; run `claude update`, and end its older sessions");
    }
    let (mut after, events) = (before.clone(), clients.events());
    // Wrapping a line that leads back to us would have the two call each other.
    let add = if reaches_us_indirectly(&before) { Settings::install_hooks } else { Settings::install };
    add(&mut after, program, &events).with_context(|| file.untouched())?;

    let mut warnings = Vec::new();
    if after.disables_all_hooks() {
        warnings.push(format!("No hook will run until you remove `disableAllHooks` from {}.", file.path.display()));
    }
    warnings.extend(overrides::find(paths, &after, []).iter().map(|found| format!("But {found}.")));
    let (backup, is_first, changes) = (backup(paths), !before.has_our_entries(), describe(&before, &after));
    let change = move |dry_run: bool, report: &mut Steps| {
        backup.change(&file, after.text(), is_first, &changes, dry_run, report)
    };
    Ok(Plan { change: Box::new(change), warnings })
}

fn describe(before: &Settings, after: &Settings) -> [String; 2] {
    let hooks = format!("hooks        {} events, for running sessions too", after.hooks().len());
    let status_line = match before.status_line() {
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
