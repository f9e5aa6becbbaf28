//! Finds the running clients and their chats, and tells the monitor what it has not heard from hooks.
//!
//! A client that starts takes a lock in its account's directory, so processes are looked for only when that has changed.
//! Titles and commands can't be watched, and are polled during a turn.

use super::{
    accounts,
    folder::{self, Folder, Projects, TIME_GRAIN},
    process::{self, Client},
};
use crate::{
    agents::gemini::{
        DIALECT, HOOKS,
        news::{Seen, Status, Title},
        pairing::{self, Left, Pairing},
    },
    base::{text::Text, time::Millis},
    host::{
        agent::{Lookout, Sighting},
        clock,
        os::process::{is_alive, start_time},
        terminals::Titles,
    },
    model::{
        event::{Event, Origin},
        input::Input,
        monitor::Known,
        pane::Pane,
        process::Process,
        self_report::SelfReport,
        session::Session,
    },
};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

/// One piece of news may lead to the next, as a call does to its dialog.
const AFTER_NEWS: Duration = Duration::from_millis(100);

const BLIND: &str = "Dialogs can't be seen; run `andon setup`, then restart it";

pub struct Sessions {
    own: PathBuf,
    /// Each account's directory, and when it had last changed as processes were looked for. `None` to look again.
    searched: Option<Vec<(PathBuf, Option<Millis>)>>,
    /// With the folder of each one's chats.
    clients: Vec<(Client, PathBuf)>,
    folders: BTreeMap<PathBuf, Folder>,
    titles: Titles,
    polled: Vec<Pane>,
    statuses: BTreeMap<Pane, Title>,
    trouble: Option<Text>,
}

/// A session, and where to read about it.
struct Found {
    id: String,
    folder: Option<PathBuf>,
    /// Made for a client whose process has been found.
    report: Option<SelfReport>,
    process: Option<Process>,
}

/// A client that has exited, and what it had open.
struct Exited {
    process: Process,
    folder: PathBuf,
    left: Option<Left>,
}

impl Lookout for Sessions {
    fn look(&mut self, known: Known, now: Millis) -> Sighting {
        let accounts = accounts(&self.own, known.accounts());
        self.find_clients(&accounts, now);
        self.read_folders(known);
        let (found, exited) = self.find_sessions(known, now);
        self.read_titles(&found, known, now);

        let mut sighting = Sighting { folders: accounts, ..Sighting::default() };
        sighting.folders.extend(self.folders.keys().map(|folder| folder::chats(folder)));
        for found in found {
            self.tell(found, known, now, &mut sighting);
        }
        let changed = self.folders.values().find_map(Folder::changed_shape);
        let trouble = changed.map(|file| {
            format!("Gemini CLI's chat files have changed shape, so only its hooks are believed: {}", file.display())
                .into()
        });
        if trouble != self.trouble {
            self.trouble.clone_from(&trouble);
            sighting.inputs.push(Input::Trouble { source: DIALECT.name.into(), problem: trouble });
        }
        // A client that has exited has now had its last lines read.
        for Exited { process, folder, left } in exited {
            self.clients.retain(|(client, _)| client.process != process);
            self.folders.entry(folder).or_default().left.extend(left);
        }
        sighting
    }

    fn has_last_word(&self) -> bool {
        true
    }
}

impl Sessions {
    pub fn new(own: &Path) -> Self {
        Self {
            own: own.into(),
            searched: None,
            clients: Vec::new(),
            folders: BTreeMap::new(),
            titles: Titles::default(),
            polled: Vec::new(),
            statuses: BTreeMap::new(),
            trouble: None,
        }
    }

    fn find_clients(&mut self, accounts: &[PathBuf], now: Millis) {
        let versions: Vec<_> = accounts.iter().map(|account| (account.clone(), clock::written_at(account))).collect();
        if self.searched.as_ref() == Some(&versions) || versions.iter().all(|(_, at)| at.is_none()) {
            return;
        }
        let is_settled = versions.iter().all(|(_, at)| at.is_none_or(|at| !(at..at + TIME_GRAIN).contains(&now)));
        self.searched = is_settled.then_some(versions);
        let mut projects = BTreeMap::new();
        let running = process::clients(accounts);
        let mut before = std::mem::take(&mut self.clients);
        for client in running {
            let projects = projects.entry(client.account.clone()).or_insert_with(|| Projects::read(&client.account));
            // A start time is worked out from the clock, so the first is kept.
            let known = before.extract_if(.., |(known, _)| known.process == client.process).next();
            let started_at = known.map_or(client.started_at, |(known, _)| known.started_at);
            let folder = projects.folder(&client.account, &client.directory);
            self.clients.extend(folder.map(|folder| (Client { started_at, ..client }, folder)));
        }
        self.clients.extend(before.into_iter().filter(|(client, _)| !is_alive(client.process)));
        self.clients.sort_by_key(|(client, _)| client.process.start);
    }

    /// Where every client has hooks, only the chats that those name are read.
    fn read_folders(&mut self, known: Known) {
        let mut wanted = BTreeMap::<PathBuf, (Option<Millis>, Vec<&str>)>::new();
        for (client, folder) in &self.clients {
            let (since, _) = wanted.entry(folder.clone()).or_default();
            if hooked_session(client.process, known).is_none() {
                since.get_or_insert(client.started_at);
            }
        }
        for (id, folder) in known.sessions().filter_map(|(id, session)| Some((id, hooked_folder(session)?))) {
            wanted.entry(folder).or_default().1.push(id);
        }
        self.folders.retain(|folder, _| wanted.contains_key(folder));
        for (path, (since, hooked)) in wanted {
            let is_hooked = |name: &str| hooked.iter().any(|id| folder::is_named_for(name, id));
            self.folders.entry(path.clone()).or_default().refresh(&path, since, is_hooked);
        }
    }

    fn find_sessions(&self, known: Known, now: Millis) -> (Vec<Found>, Vec<Exited>) {
        let (mut found, mut exited) = (Vec::new(), Vec::new());
        for (path, folder) in &self.folders {
            let clients = || self.clients.iter().filter(|(_, own)| own == path).map(|(client, _)| client);
            let brief = |client: &Client| pairing::Client {
                started_at: client.started_at,
                hooked: hooked_session(client.process, known),
                // The report of a guess names no pane.
                guessed: known.report(client.process).filter(|old| old.pane.is_none()).map(|old| old.session.as_str()),
            };
            let paired = pairing::pair(
                &clients().map(brief).collect::<Vec<_>>(),
                folder.openings(),
                folder.switches(),
                &folder.left,
            );
            for (client, pairing) in clients().zip(&paired).filter(|(client, _)| !is_alive(client.process)) {
                // A wrong guess is left for its real client, whose own guess loses its file if it had no prompt.
                let pairing = pairing.filter(|pairing| pairing.is_sure || paired.contains(&None));
                let left = pairing.map(|pairing| pairing.left(now));
                exited.push(Exited { process: client.process, folder: path.clone(), left });
            }
            found.extend(clients().zip(paired).filter_map(|(client, pairing)| {
                let report = report(client, pairing?, folder, known);
                Some(Found {
                    id: report.session.clone(),
                    folder: Some(path.clone()),
                    report: Some(report),
                    process: Some(client.process),
                })
            }));
        }
        // These are known by their hooks alone, as are those of a client in a container.
        let is_other = |(id, session): &(&str, &Session)| {
            !found.iter().any(|found| found.id == *id || (found.process.is_some() && found.process == session.process))
        };
        let others: Vec<_> = known.sessions().filter(is_other).collect();
        found.extend(others.into_iter().map(|(id, session)| Found {
            id: id.into(),
            folder: hooked_folder(session),
            report: None,
            process: session.process,
        }));
        (found, exited)
    }

    fn seen<'a>(&'a self, found: &Found, known: Known) -> Seen<'a> {
        let chat = found.folder.as_ref().and_then(|folder| self.folders.get(folder)?.chat(&found.id));
        let local = found.process.filter(|process| process.local_pid().is_some());
        Seen {
            chat,
            started_at: local.map(start_time).unwrap_or_default(),
            found_at: found.report.as_ref().and_then(|report| report.status_at).unwrap_or_default(),
            title: titled_pane(found, known).and_then(|pane| self.statuses.get(pane)).copied(),
            shell_at: None,
            has_exited: found.process.is_some_and(|process| !is_alive(process)),
        }
    }

    fn read_titles(&mut self, found: &[Found], known: Known, now: Millis) {
        // A new session's is read once, to learn whether it can be read at all.
        let interval = |found: &Found| match known.session(&found.id) {
            Some(session) => self.seen(found, known).next_look(session, now),
            None => Some(AFTER_NEWS),
        };
        let wanted = found.iter().filter_map(|found| Some((titled_pane(found, known)?.clone(), interval(found)?)));
        let (panes, intervals): (Vec<_>, Vec<_>) = wanted.unzip();
        // A little early is fine. A burst of hooks or lines must not ask each time.
        let is_fresh =
            self.titles.age().zip(intervals.into_iter().min()).is_some_and(|(age, interval)| age < interval / 2);
        if !is_fresh || panes != self.polled {
            self.titles.refresh(panes.clone());
            self.polled.clone_from(&panes);
        }
        let read_at = now - self.titles.age().unwrap_or_default();
        let before = std::mem::take(&mut self.statuses);
        for pane in panes {
            if let Some(status) = self.titles.of(&pane).and_then(Status::of_title) {
                // One that is read for the first time may have stood for any time.
                let since = before
                    .get(&pane)
                    .map_or(Millis::default(), |old| if old.status == status { old.since } else { read_at });
                self.statuses.insert(pane, Title { status, since, read_at });
            }
        }
    }

    fn tell(&self, found: Found, known: Known, now: Millis, sighting: &mut Sighting) {
        let (mut seen, fresh) = (self.seen(&found, known), Session::default());
        let session = known.session(&found.id);
        let is_hooked = session.is_some_and(|session| session.transcript.is_some());
        if seen.chat.is_some_and(|chat| chat.has_changed_shape()) && !is_hooked {
            let gone = found.process.map(Input::SelfReportGone).into_iter().chain([Input::Delete(found.id)]);
            return sighting.inputs.extend(gone.filter(|_| session.is_some()));
        }
        let is_new = |(process, report): &(Process, SelfReport)| {
            known.report(*process).is_none_or(|old| old.session != report.session || old.status_at != report.status_at)
        };
        let is_blind = |report: &SelfReport| match &report.pane {
            _ if is_hooked || report.scripted => false,
            Some(pane) if self.polled.contains(pane) => seen.title.is_none(),
            Some(_) => {
                found.process.and_then(|process| known.report(process)).is_some_and(|old| old.blind_spot.is_some())
            }
            None => true,
        };
        let report =
            found.report.map(|report| SelfReport { blind_spot: is_blind(&report).then(|| BLIND.into()), ..report });
        let report = found.process.zip(report);
        // Otherwise it has been ended or deleted, and only its next turn brings it back.
        let Some(session) =
            session.or(report.as_ref().is_some_and(is_new).then_some(&fresh).filter(|_| !seen.has_exited))
        else {
            return;
        };
        let account = report.as_ref().map(|(_, report)| report.account.clone()).or_else(|| session.account.clone());
        sighting
            .inputs
            .extend(report.filter(|_| !seen.has_exited).map(|(process, report)| Input::SelfReport(process, report)));
        // What a client writes as it leaves is no new turn.
        if known.has_just_ended(&found.id, found.process) {
            return;
        }

        if !session.activity.dialogs.is_empty() || seen.title.is_some_and(|title| title.status == Status::Waiting) {
            seen.shell_at = found.process.and_then(process::newest_command);
        }
        let origin = Origin { agent: DIALECT.name.into(), process: found.process, account, ..Origin::default() };
        let events = seen.news(session, now);
        let again_in = if events.is_empty() { seen.next_look(session, now) } else { Some(AFTER_NEWS) };
        sighting.again_in = sighting.again_in.into_iter().chain(again_in).min();
        let input = |event| Input::Event(Box::new(Event { session: found.id.clone(), ..event }), origin.clone());
        sighting.inputs.extend(events.into_iter().map(input));
    }
}

fn report(client: &Client, pairing: Pairing, folder: &Folder, known: Known) -> SelfReport {
    let chat = folder.chat(pairing.session);
    let moved_at = chat.and_then(|chat| chat.turn.as_ref()).map(|turn| turn.moved_at);
    let opened_at = chat.and_then(|chat| chat.openings.last().copied());
    let old = known.report(client.process).filter(|old| old.session == pairing.session);
    let listed = old.filter(|_| known.session(pairing.session).is_some() || moved_at.is_none());
    SelfReport {
        agent: DIALECT.name.into(),
        pid: client.process.pid,
        session: pairing.session.into(),
        account: client.account.to_string_lossy().into(),
        cwd: client.directory.to_str().map(String::from),
        title: chat.and_then(|chat| chat.title.clone()),
        scripted: client.is_job,
        status_at: listed.map_or(moved_at.max(opened_at), |old| old.status_at),
        pane: client.pane.clone().filter(|_| pairing.is_sure),
        unplaced: (!pairing.is_sure)
            .then(|| "is in one of several terminals that andon can't tell apart; `andon setup` would tell".into()),
        ..SelfReport::default()
    }
}

/// The session that the client's latest hook named. Only a hook names a transcript.
fn hooked_session(client: Process, known: Known<'_>) -> Option<&str> {
    let own = known.sessions().filter(|(_, session)| session.process == Some(client) && session.transcript.is_some());
    let hooked_at = |session: &Session| {
        session.history.events.iter().find(|event| HOOKS.contains(&event.name.as_str())).map(|event| event.at)
    };
    own.max_by_key(|(_, session)| hooked_at(session)).map(|(id, _)| id)
}

fn hooked_folder(session: &Session) -> Option<PathBuf> {
    folder::of_transcript(session.account.as_ref()?.as_ref(), session.transcript.as_ref()?)
}

/// A job sets no title, so its pane's is another program's.
fn titled_pane<'a>(found: &'a Found, known: Known<'a>) -> Option<&'a Pane> {
    match (&found.report, known.session(&found.id)) {
        (Some(report), _) => report.pane.as_ref().filter(|_| !report.scripted),
        (None, session) => session.filter(|session| !session.scripted)?.pane.as_ref(),
    }
}
