//! The doctor's checks of the daemon and its service.

use crate::host::{
    agent_setup::{Finding, RUN_SETUP, fault, note, ok},
    ipc::{client, wire::About},
    log,
    os::{self, service::Service},
    panics,
    paths::Paths,
};

pub fn check_daemon(about: &Result<About, client::Failure>, paths: &Paths) -> Finding {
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

pub fn check_panics(paths: &Paths) -> Option<Finding> {
    let file = panics::path(paths);
    let remedy = format!("Please report this bug. Then end the daemon's process, and delete {}.", file.display());
    panics::latest(paths).map(|panic| fault(panic, remedy))
}

pub fn check_service(paths: &Paths, daemon: Option<&About>) -> Finding {
    let Some(service) = Service::locate(&paths.state_dir).ok().filter(Service::is_installed) else {
        return ok("none; the daemon starts on demand");
    };
    let fact = format!("{} {}", os::service::KIND, service.file.display());
    if daemon.is_some_and(|daemon| !daemon.foreground) {
        note(
            format!("{fact} is not running"),
            format!("It starts at your next login. If not: {}", os::service::WHERE_IT_COMPLAINS),
        )
    } else {
        ok(fact)
    }
}
