//! Takes our hooks and status line out of Claude Code's `settings.json`.

use super::{backup, original_status_line, others_set_up, read_settings, scripts, settings::Settings};
use crate::{
    agents::claude::host::dir as claude_dir,
    host::{
        agent_setup::{Leftovers, Steps},
        paths::Paths,
        setup::document::Document,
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
        report.push(remove_entries(&file, &settings, &left, backup.load())?);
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

fn remove_entries(
    file: &Document,
    settings: &Settings,
    cleaned: &Settings,
    backup: Option<Document>,
) -> Result<String> {
    let path = file.path.display();
    match backup.filter(|backup| settings.differs_only_by_our_entries(backup.text())) {
        // A link leads to a file that the user keeps elsewhere, which is theirs even if set-up wrote all of it.
        Some(backup) if backup.content().is_none() && !file.path.is_symlink() => {
            file.remove().map(|()| format!("Removed {path}, which held only andon's entries."))
        }
        Some(backup) if backup.content().is_some() => {
            file.replace(backup.text()).map(|()| format!("Restored {path} to what it was before set-up."))
        }
        _ => file.replace(cleaned.text()).map(|()| format!("Removed andon's entries from {path}.")),
    }
}
