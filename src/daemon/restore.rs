//! The state of things without a daemon: the same inputs, folded once through the same monitor.

use super::catch_up::{self, Fold};
use crate::{
    agents::AGENTS,
    base::time::Millis,
    host::{
        clock,
        ipc::{
            client::{self, Failure},
            request,
        },
        os,
        paths::Paths,
        sources::{projects, pulses},
        store::{
            inbox::{Inbox, Stamp},
            journal::Journal,
        },
    },
    model::{
        input::Input,
        monitor::{Effect, Monitor},
        problem::Problem,
        turns::{Absence, Entry},
        view::View,
    },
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
    trace(paths, None, |monitor, at, input| drop(monitor.handle(at, input)))
}

/// Has the daemon bring the log of turns up to date. Failing that, returns the entries that it would have written.
pub fn unlogged(paths: &Paths) -> Vec<Entry> {
    if is_written(paths) {
        return Vec::new();
    }
    let (mut entries, mut absence, until) = (Vec::new(), None, clock::now());
    trace(paths, None, |monitor, at, input| {
        let from = monitor.now();
        // A replay makes no entries, so the first comes with the first input that the journal lacks.
        for effect in monitor.handle(at, input) {
            if let Effect::Logged(mut entry) = effect {
                absence.get_or_insert(Absence { from, until }).account_for(&mut entry);
                entries.push(entry);
            }
        }
    });
    entries
}

/// Has `step` handle all that bears on one session, up to now. See [`Journal::replay`].
pub fn history(
    paths: &Paths,
    session: &str,
    mut step: impl FnMut(&mut Monitor, Millis, &Input),
) -> anyhow::Result<Monitor> {
    let is_whole = is_written(paths);
    let mut journal = Journal::read(paths)?;
    if !is_whole {
        return Ok(trace(paths, Some(session), step));
    }
    let mut monitor = journal.replay(&AGENTS.config(paths).settings(), Some(session), &mut step)?;
    step(&mut monitor, clock::now(), &Input::Tick);
    Ok(monitor)
}

/// Has the daemon write all that it knows, and says whether it has.
fn is_written(paths: &Paths) -> bool {
    client::ask(paths, &request::Edit(Input::Tick)).is_ok()
}

/// Like [`fold`], with each input handled by `step`. See [`Journal::replay`] for `session`.
fn trace(paths: &Paths, session: Option<&str>, mut step: impl FnMut(&mut Monitor, Millis, &Input)) -> Monitor {
    let (config, inbox) = (AGENTS.config(paths), Inbox::of(paths));
    let mut waiting: Vec<_> =
        inbox.waiting().into_iter().filter_map(|stamp| Some((stamp, inbox.read(stamp)?))).collect();
    let restore = |mut journal: Journal| {
        Ok((journal.replay(&config.settings(), session, &mut step)?, journal.latest_stamps(waiting.len())?))
    };
    let (mut monitor, journalled) = Journal::read(paths).and_then(restore).unwrap_or_default();
    monitor.configure(config.settings());
    waiting.retain(|(stamp, _)| !journalled.contains(stamp));

    let mut fold = Unjournalled { monitor, step };
    catch_up::inherit(&mut fold, paths);
    // The inbox may name new accounts, which take a second scan.
    for waiting in (!waiting.is_empty()).then_some(waiting).into_iter().chain([Vec::new()]) {
        let scan =
            |agent| catch_up::scan(agent, &catch_up::accounts(agent, paths, &config, &fold.monitor), &fold.monitor);
        let reports = AGENTS.all.iter().copied().flat_map(scan).collect();
        catch_up::missed(&mut fold, AGENTS, waiting, reports);
    }
    // What the daemon would watch for is looked at once.
    let exits = fold.monitor.processes().filter(|process| !os::process::is_alive(*process)).map(Input::Exit);
    for exit in exits.collect::<Vec<_>>() {
        fold.enter(None, &exit);
    }
    for (agent, mut lookout) in AGENTS.all.iter().filter_map(|agent| Some((agent.dialect(), agent.lookout(paths)?))) {
        for input in lookout.look(fold.monitor.known(agent), clock::now()).inputs {
            catch_up::enter(&mut fold, AGENTS, None, input);
        }
    }
    let roots = fold.monitor.session_ids().filter_map(|id| fold.monitor.root_of(id));
    let inputs: Vec<_> = [Input::Tick].into_iter().chain(projects::locate(roots, os::bounded::TIMEOUT, drop)).collect();
    inputs.iter().for_each(|input| drop(fold.enter(None, input)));
    pulses::take(fold.monitor.pulses(clock::now()).collect()).iter().for_each(|input| drop(fold.enter(None, input)));
    fold.monitor
}

struct Unjournalled<Step> {
    monitor: Monitor,
    step: Step,
}

impl<Step: FnMut(&mut Monitor, Millis, &Input)> Fold for Unjournalled<Step> {
    fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// Nobody waits to hear which sessions ended.
    fn enter(&mut self, stamp: Option<Stamp>, input: &Input) -> Vec<String> {
        if self.monitor.is_news(input) {
            (self.step)(&mut self.monitor, stamp.map_or_else(clock::now, Stamp::at), input);
        }
        Vec::new()
    }

    fn amend(&mut self, input: &Input) {
        let now = self.monitor.now();
        (self.step)(&mut self.monitor, now, input);
    }
}
