//! Takes our hooks and status line out of Claude Code's `settings.json`.

use super::{backup, original_status_line, others_set_up, read_settings, scripts};
use crate::{
    agents::claude::host::dir as claude_dir,
    host::{
        agent_setup::{Leftovers, Steps},
        paths::Paths,
    },
    model::secrets,
};
use anyhow::Result;

pub fn uninstall(paths: &Paths, report: &mut Steps) -> Result<Leftovers> {
    let (file, settings) = read_settings(claude_dir(paths))?;
    let backup = backup(paths);
    let (others, mut left) = (others_set_up(paths), settings.clone());
    left.uninstall();
    if settings.has_our_entries() {
        report.push(backup.undo(&file, left.text(), |earlier| settings.differs_only_by_our_entries(earlier))?);
    }
    // A line that has taken the place of ours may be a wrapper that keeps ours where we can't see it.
    let original = original_status_line(paths);
    let is_new = |command: &String| backup.load().is_some() && Some(command) != original.as_ref();
    let line_left = left.status_command().filter(|command| {
        scripts::run_our_status_line(command)
            || (settings.status_command().as_ref() == Some(command) && is_new(command))
    });
    if let Some(command) = &line_left {
        report.push(format!(
            "Left the status line, which is not as set-up wrote it and may still run andon: {}",
            secrets::mask(command)
        ));
        let earlier = original.filter(|original| original != command);
        report.extend(earlier.map(|original| format!("Before set-up it was: {}", secrets::mask(&original))));
    }
    if backup.remove_all_but(&others)? {
        report.push("Removed the backup of settings.json.".into());
    }
    let plugin = "The plugin still reports to andon. `/plugin uninstall andon` in Claude Code removes it.";
    Ok(Leftovers {
        needs_program: line_left.map(|_| "that status line"),
        warning: settings.enables_plugin().then(|| plugin.into()),
    })
}
