//! Connects Claude Code to andon and disconnects it again. Each step says what it changed.
//!
//! Everything that could refuse is tried before anything is written.

mod backup;
pub mod doctor;
pub mod document;
pub mod import;
mod json;
mod overrides;
mod program;
mod scripts;
pub mod settings;
mod shell;
pub mod uninstalled;
mod versions;

use super::{
    ipc::{client, request},
    log,
    machine::claim::Claim,
    os::{
        self, dirs,
        service::{Definition, Service},
    },
    paths::Paths,
};
use crate::{agents::claude::host::dir as claude_dir, model::secrets};
use anyhow::{Context, Result, bail};
use backup::Backup;
use document::Document;
use program::Program;
use settings::{Settings, StatusLine};
use std::{
    fs,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};
use versions::{Clients, OLDEST_SUPPORTED};

/// How long a daemon has to answer, and then to exit.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Options {
    /// Don't start the daemon at login; it still starts on demand
    #[arg(long)]
    pub no_service: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// The lines to print. They are worth printing even after a failure, since they say what was done before it.
pub type Steps = Vec<String>;

pub fn install(paths: &Paths, options: Options, report: &mut Steps) -> Result<()> {
    let (file, before) = read_settings(claude_dir(paths))?;
    let (program, clients) = (Program::find(paths)?, Clients::find(paths));
    if let Some(version) = clients.oldest().filter(|&version| version < OLDEST_SUPPORTED) {
        bail!("Claude Code {version} is too old for andon's hooks; run `claude update`, and end its older sessions");
    }
    let (mut after, events) = (before.clone(), clients.events());
    // Wrapping a line that leads back to us would have the two call each other.
    let add = if reaches_us_indirectly(&before) { Settings::install_hooks } else { Settings::install };
    add(&mut after, &program.as_text()?, &events).with_context(|| file.untouched())?;

    let did = |done: &'static str, planned: &'static str| if options.dry_run { planned } else { done };
    if let Some(source) = &program.source {
        if !options.dry_run {
            program.copy_from(source)?;
        }
        let copied = did("Copied", "Would copy");
        report.push(format!("{copied} andon to {}, where the hooks can rely on it.", program.path.display()));
    }
    let backup = Backup::of(paths);
    // Even if nothing changes, as with settings copied from another account, the directory now relies on andon.
    if !options.dry_run && (!before.has_our_entries() || backup.load().is_none()) {
        backup.save(&file)?;
    }
    if after.text() != before.text() {
        if options.dry_run {
            report.push(file.diff(after.text()));
        } else {
            file.replace(after.text())?;
        }
        report.push(format!("{} {}:", did("Changed", "Would change"), file.path.display()));
        report.extend(describe(&before, &after).map(|change| format!("  {change}")));
        if !options.dry_run && backup.file().exists() {
            report.push(format!("  backup       {}", backup.file().display()));
        }
    }
    // A second account does not take the service over from the usual one.
    let usual = crate::agents::claude::host::HOME.usual()?;
    let account = dirs::named_dir("CLAUDE_CONFIG_DIR")?.filter(|_| !others_set_up(&backup).contains(&usual));
    let (service, definition) = (
        Service::locate(&paths.state_dir)?,
        Definition::of(&program.path, account.map(|dir| ("CLAUDE_CONFIG_DIR", dir)).into_iter().collect())?,
    );
    let wants_service = !options.no_service && (program.source.is_some() || !service.is_current(&definition)?);
    let can_serve = wants_service && os::service::is_available();
    if can_serve {
        report.push(install_service(&service, &definition, options));
    }

    if report.is_empty() {
        report.push("andon is already set up. Nothing changed.".into());
    } else if wants_service && !can_serve {
        report.push(format!("No {} can run here, so the daemon will start on demand.", os::service::KIND));
    }
    if after.disables_all_hooks() {
        report.push(format!("No hook will run until you remove `disableAllHooks` from {}.", file.path.display()));
    }
    report.extend(overrides::find(paths, &after, []).iter().map(|found| format!("But {found}.")));
    if !options.dry_run {
        uninstalled::clear(paths)?;
        report.extend(hints(paths, &program));
    }
    Ok(())
}

pub fn uninstall(paths: &Paths, report: &mut Steps) -> Result<()> {
    let (file, settings) = read_settings(claude_dir(paths))?;
    let backup = Backup::of(paths);
    let (others, mut left) = (others_set_up(&backup), settings.clone());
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

    match others.first() {
        Some(other) => report.push(format!("The rest of andon stays, because {} still uses it.", other.display())),
        None => {
            // With no state directory there is no daemon to keep away.
            uninstalled::mark(paths).ok();
            remove_service_and_daemon(paths, report)?;
            report.extend(remove_program(paths, line_left.is_some()));
        }
    }

    if report.is_empty() {
        report.push("andon was not set up. Nothing changed.".into());
    } else if paths.state_dir.exists() {
        report.push(format!("The journal and logs in {} stay, as does your config.", paths.state_dir.display()));
    }
    if settings.enables_plugin() {
        report.push("The plugin still reports to andon. `/plugin uninstall andon` in Claude Code removes it.".into());
    }
    Ok(())
}

/// Whether Claude Code has our hooks, from `setup` or from the plugin.
pub fn is_done(paths: &Paths) -> bool {
    read_settings(claude_dir(paths)).is_ok_and(|(_, settings)| settings.has_our_entries() || settings.enables_plugin())
}

/// The user's own status line from before set-up.
pub fn original_status_line(paths: &Paths) -> Option<String> {
    let mut settings = Settings::parse(Backup::of(paths).load()?.text()).ok()?;
    settings.uninstall();
    settings.status_command()
}

/// Whether the status line is a script or another program's wrapper that runs ours.
fn reaches_us_indirectly(settings: &Settings) -> bool {
    matches!(settings.status_line(), StatusLine::Foreign { command } if scripts::run_our_status_line(&command))
}

fn read_settings(claude_dir: &Path) -> Result<(Document, Settings)> {
    let file = Document::read(&claude_dir.join("settings.json"))?;
    let settings = Settings::parse(file.text()).with_context(|| file.untouched())?;
    Ok((file, settings))
}

/// The other Claude directories that still have our entries, or may have if they can't be read just now.
fn others_set_up(backup: &Backup) -> Vec<PathBuf> {
    let is_set_up = |dir: &PathBuf| read_settings(dir).map_or(true, |(_, settings)| settings.has_our_entries());
    backup.other_claude_dirs().into_iter().filter(is_set_up).collect()
}

fn describe(before: &Settings, after: &Settings) -> impl Iterator<Item = String> {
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
    [hooks, status_line.into()].into_iter()
}

/// A service that can't be installed is no failure, because the daemon also starts on demand.
fn install_service(service: &Service, definition: &Definition, options: Options) -> String {
    let (kind, file) = (os::service::KIND, service.file.display());
    if options.dry_run {
        return format!("Would install and start a {kind}: {file}");
    }
    match service.install(definition) {
        Ok(()) => format!("Installed and started a {kind}, which runs the daemon from login on: {file}"),
        Err(error) => format!("Couldn't install a {kind}, so the daemon will start on demand: {error:#}"),
    }
}

fn hints(paths: &Paths, program: &Program) -> Vec<String> {
    let mut hints = vec![String::new()];
    if let Some(folder) = program.path.parent().filter(|_| !program::is_on_path()) {
        hints.push(format!("To run it as `andon`, add {} to your PATH.", folder.display()));
    }
    for source in import::usual_sources() {
        if !import::Import::plan(paths, &source).is_ok_and(|import| import.added == 0) {
            hints.push(format!("To bring in {}, run `andon import`.", source.display()));
        }
    }
    hints.push("`andon` shows your sessions. To pair a desk display, plug it in and run `andon board add`.".into());
    hints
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

/// These, like the copied program, serve every Claude directory.
fn remove_service_and_daemon(paths: &Paths, report: &mut Steps) -> Result<()> {
    let service = Service::locate(&paths.state_dir)?;
    if service.is_installed() {
        service.remove()?;
        report.push(format!("Removed the {}: {}", os::service::KIND, service.file.display()));
    }
    match client::ask_running(paths, &request::About, DAEMON_TIMEOUT) {
        Err(client::Failure::Absent) => {}
        Ok(about) if stop_daemon(paths, about.pid).is_some() => report.push("Stopped the daemon.".into()),
        _ => report.push(format!("Couldn't stop the daemon, whose pid is in {}.", log::path(paths).display())),
    }
    Ok(())
}

/// Removes set-up's copy of the binary, if it made one, and says what became of it.
fn remove_program(paths: &Paths, may_be_needed: bool) -> Option<String> {
    let copy = program::copy_path(paths);
    fs::remove_file(os::files::replaced_program(&copy)).ok();
    if !copy.exists() {
        return None;
    }
    if may_be_needed {
        return Some(format!("Left {} for that status line.", copy.display()));
    }
    // Windows won't delete a program that is running, as this one may be.
    Some(match fs::remove_file(&copy) {
        Ok(()) => format!("Removed {}.", copy.display()),
        Err(error) => format!("Couldn't remove {}, which is no longer needed: {error}", copy.display()),
    })
}

fn stop_daemon(paths: &Paths, pid: u32) -> Option<()> {
    // The pid of a daemon in another namespace means nothing here.
    let is_here = Claim::read(&paths.state_dir).is_none_or(|claim| claim.pids_of == os::process::namespace::own());
    let process = os::process::identify(pid).filter(|_| is_here);
    // It may exit before its reply is written, and removing the service may have ended it just now.
    client::ask_running(paths, &request::Quit, DAEMON_TIMEOUT).ok();
    let Some(process) = process else {
        let about = || client::ask_running(paths, &request::About, DAEMON_TIMEOUT);
        let deadline = Instant::now() + DAEMON_TIMEOUT;
        while !matches!(about(), Err(client::Failure::Absent)) {
            thread::sleep(deadline.checked_duration_since(Instant::now())?.min(Duration::from_millis(10)));
        }
        return Some(());
    };
    let exit = async { tokio::time::timeout(DAEMON_TIMEOUT, os::process::exited(process)).await };
    super::runtime().ok()?.block_on(exit).ok()
}
