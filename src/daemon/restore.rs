//! The state of things without a daemon: the same inputs, folded once through the same monitor.

use crate::{
    agents::claude::host::session_files,
    host::{
        clock,
        ipc::client::{self, Failure},
        os,
        paths::Paths,
        sources::{pids, projects},
        store::{inbox::Inbox, journal::Journal},
    },
    model::{input::Input, monitor::Monitor, problem::Problem, view::View},
};

/// The present view: the daemon's, or failing that, one folded from the journal here.
pub fn view(paths: &Paths, events: bool) -> View {
    client::view(paths, events).unwrap_or_else(|failure| {
        let mut view = folded_view(paths);
        if !matches!(failure, Failure::Uninstalled) {
            view.problems.push(Problem::Other(failure.to_string().into()));
        }
        view
    })
}

pub fn folded_view(paths: &Paths) -> View {
    fold(paths).view()
}

/// Writes nothing and fires no effect. A source that can't be read is left out.
pub fn fold(paths: &Paths) -> Monitor {
    let config = crate::agents::config(paths);
    let inbox = Inbox::of(paths);
    let waiting: Vec<_> = inbox.waiting().into_iter().filter_map(|stamp| Some((stamp, inbox.read(stamp)?))).collect();
    let restore =
        |mut journal: Journal| Ok((journal.restore(&config.settings())?, journal.latest_stamps(waiting.len())?));
    let (mut monitor, journalled) = Journal::read(paths).and_then(restore).unwrap_or_default();
    monitor.configure(config.settings());
    if let Some(renumbered) = pids::inherit(paths, &monitor) {
        monitor.handle(monitor.now(), &renumbered);
    }
    let scan = |monitor: &Monitor| {
        session_files::scan(&crate::agents::claude::host::config::accounts(&config, paths, monitor.accounts()), monitor)
    };
    for input in scan(&monitor) {
        if let Some(outdated) = monitor.outdated_by(&input) {
            monitor.handle(monitor.now(), &outdated);
        }
    }
    for (stamp, mut input) in waiting.into_iter().filter(|(stamp, _)| !journalled.contains(stamp)) {
        pids::localise(&mut input, stamp.at());
        monitor.handle(stamp.at(), &input);
    }
    let now = clock::now();
    let mut inputs = scan(&monitor);
    inputs.extend(monitor.processes().filter(|process| !os::process::is_alive(*process)).map(Input::Exit));
    for input in inputs.iter().chain([&Input::Tick]) {
        monitor.handle(now, input);
    }
    let roots = monitor.session_ids().filter_map(|id| monitor.root_of(id));
    for input in &projects::locate(roots, os::bounded::TIMEOUT, drop) {
        monitor.handle(now, input);
    }
    monitor
}
