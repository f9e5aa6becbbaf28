//! `andon setup`. Everything that could refuse is tried before anything is written, and each step says what it changed.

use super::{
    DAEMON_TIMEOUT,
    program::{self, Program},
};
use crate::host::{
    agent::Agent,
    agent_setup::{Steps, Wanted},
    ipc::{client, request},
    os::{
        self, dirs,
        service::{Definition, Service},
    },
    paths::Paths,
    ssh_agents, uninstalled,
};
use anyhow::Result;
use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

/// How long a service that has been started has to answer. A virus scanner may read the program first.
const START_TIMEOUT: Duration = Duration::from_secs(5);

const RETRY_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Options {
    /// Don't start the daemon at login; it still starts on demand
    #[arg(long)]
    pub no_service: bool,
    /// Write entries that suit any machine or container that reads these settings; done anyway among dotfiles
    #[arg(long)]
    pub shared: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// Sets up those `chosen` among the `agents`. `more_hints` are printed among the closing ones.
pub fn install(
    paths: &Paths,
    agents: &[&dyn Agent],
    chosen: &[&dyn Agent],
    options: Options,
    more_hints: Vec<String>,
    report: &mut Steps,
) -> Result<()> {
    let (program, mut plans) = (Program::find(paths)?, Vec::new());
    let wanted = Wanted { program: program.as_text()?, is_shared: options.shared };
    for setup in chosen.iter().filter_map(|agent| agent.setup()) {
        plans.push(setup.plan(paths, &wanted)?);
    }

    if let Some(source) = &program.source {
        if !options.dry_run {
            program.copy_from(source)?;
        }
        let copied = if options.dry_run { "Would copy" } else { "Copied" };
        report.push(format!("{copied} andon to {}, where the hooks can rely on it.", program.path.display()));
    }
    let mut warnings = Vec::new();
    for plan in plans {
        (plan.change)(options.dry_run, report)?;
        warnings.extend(plan.warnings);
    }
    let service = Service::locate(&paths.state_dir)?;
    let definition = Definition::of(&program.path, service_dirs(paths, agents)?)?;
    let wants_service = !options.no_service && (program.source.is_some() || !service.is_current(&definition)?);
    let can_serve = wants_service && os::service::is_available();
    if can_serve {
        report.push(install_service(paths, &service, &definition, options));
    }

    if report.is_empty() {
        report.push("andon is already set up. Nothing changed.".into());
    } else if wants_service && !can_serve {
        report.push(format!("No {} can run here, so the daemon will start on demand.", os::service::KIND));
    }
    report.extend(warnings);
    if !options.dry_run {
        uninstalled::clear(paths)?;
        ssh_agents::note(paths);
        report.extend(hints(&program, more_hints));
    }
    Ok(())
}

/// The agents' directories that variables name here, which the service must be told of.
fn service_dirs(paths: &Paths, agents: &[&dyn Agent]) -> Result<Vec<(&'static str, PathBuf)>> {
    let mut named = Vec::new();
    for (agent, home) in agents.iter().filter_map(|agent| Some((agent, agent.home()?))) {
        // A second account does not take the service over from the usual one.
        if !agent.setup().map(|setup| setup.other_dirs(paths)).unwrap_or_default().contains(&home.usual()?) {
            named.extend(dirs::named_dir(home.variable)?.map(|dir| (home.variable, dir)));
        }
    }
    Ok(named)
}

/// A service that can't be installed is no failure, because the daemon also starts on demand.
fn install_service(paths: &Paths, service: &Service, definition: &Definition, options: Options) -> String {
    let (kind, file) = (os::service::KIND, service.file.display());
    if options.dry_run {
        return format!("Would install and start a {kind}: {file}");
    }
    let foreground_daemon = || {
        let about = client::ask_running(paths, &request::About, DAEMON_TIMEOUT).ok()?;
        about.foreground.then_some(about.pid)
    };
    let earlier = foreground_daemon();
    if let Err(error) = service.install(definition) {
        return format!("Couldn't install a {kind}, so the daemon will start on demand: {error:#}");
    }
    // Each system's manager reports success before the program has run.
    let began = Instant::now();
    while foreground_daemon().is_none_or(|pid| Some(pid) == earlier) {
        if began.elapsed() > START_TIMEOUT {
            return format!(
                "Installed a {kind}, but its daemon has not answered: {file}\n  {} Until it runs, the daemon starts on demand.",
                os::service::WHERE_IT_COMPLAINS
            );
        }
        thread::sleep(RETRY_INTERVAL);
    }
    format!("Installed and started a {kind}, which runs the daemon from login on: {file}")
}

fn hints(program: &Program, more: Vec<String>) -> Vec<String> {
    let mut hints = vec![String::new()];
    if let Some(folder) = program.path.parent().filter(|_| !program::is_on_path()) {
        hints.push(format!("To run it as `andon`, add {} to your PATH.", folder.display()));
    }
    hints.extend(more);
    hints.push("`andon` shows your sessions. To pair a desk display, plug it in and run `andon board add`.".into());
    hints
}
