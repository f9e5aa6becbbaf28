//! `andon uninstall`. Each step says what it changed.

use super::DAEMON_TIMEOUT;
use crate::{
    host::{
        agent::Agent,
        agent_setup::Steps,
        ipc::{client, request},
        log,
        machine::claim::Claim,
        os::{self, service::Service},
        paths::Paths,
        program_copy,
        store::inbox::{Inbox, Stamp},
        uninstalled,
    },
    model::input::Input,
};
use anyhow::Result;
use std::{
    fs, thread,
    time::{Duration, Instant},
};

/// Disconnects those `chosen` among the `agents`. The rest of andon goes with the last that uses it.
pub fn uninstall(paths: &Paths, agents: &[&dyn Agent], chosen: &[&dyn Agent], report: &mut Steps) -> Result<()> {
    let setups = chosen.iter().filter_map(|agent| agent.setup());
    let leftovers = setups.map(|setup| setup.uninstall(paths, report)).collect::<Result<Vec<_>>>()?;
    let is_chosen = |name: &str| chosen.iter().any(|agent| agent.dialect().name == name);
    let kept = paths.agent_dirs.iter().filter(|(home, dir)| !is_chosen(home.agent) && (home.is_set_up)(dir));
    let others = agents.iter().filter_map(|agent| agent.setup()).flat_map(|setup| setup.other_dirs(paths));
    match kept.map(|(_, dir)| dir.clone()).chain(others).next() {
        Some(other) => {
            report.push(format!("The rest of andon stays, because {} still uses it.", other.display()));
            for account in chosen.iter().filter_map(|agent| paths.account(agent.dialect().name)) {
                let retired = request::Edit(Input::Retired { account, is_watched: false });
                if client::ask_running(paths, &retired, DAEMON_TIMEOUT).is_err() && paths.state_dir.exists() {
                    Inbox::of(paths).leave(Stamp::now(), &retired.0).ok();
                }
            }
        }
        None => {
            // With no state directory there is no daemon to keep away.
            uninstalled::mark(paths).ok();
            remove_service_and_daemon(paths, report)?;
            report.extend(remove_program(paths, leftovers.iter().find_map(|left| left.needs_program)));
        }
    }

    if report.is_empty() {
        report.push("andon was not set up. Nothing changed.".into());
    } else if paths.state_dir.exists() {
        report.push(format!("The journal and logs in {} stay, as does your config.", paths.state_dir.display()));
    }
    report.extend(leftovers.into_iter().filter_map(|left| left.warning));
    Ok(())
}

/// These, like the copied program, serve every agent and account.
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
fn remove_program(paths: &Paths, needed_by: Option<&str>) -> Option<String> {
    let copy = program_copy::path(paths);
    os::draft::remove_replaced(&copy);
    if !copy.exists() {
        return None;
    }
    if let Some(user) = needed_by {
        return Some(format!("Left {} for {user}.", copy.display()));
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
    crate::host::runtime().ok()?.block_on(exit).ok()
}
