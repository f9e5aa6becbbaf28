//! Looks at OpenCode's processes, log and database together, and works out which conversations are sessions.

use super::{
    clients::{self, Client},
    database::{self, Database, Unreadable},
    log_file::{self, LogFile},
};
use crate::{
    agents::opencode::{
        DIALECT,
        command::Role,
        conversation::{Conversation, NEXT_STEP_TIMEOUT, Phase, Turn},
        log::Run,
        news::{self, Sighted},
    },
    base::{text::Text, time::Millis},
    host::{
        agent::{Lookout, Sighting},
        os,
    },
    model::{event::Origin, input::Input, monitor::Known},
};
use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

/// How often to look during a turn, whose timeouts no file announces, and the least time between searches for processes.
const SLOW_POLL: Duration = Duration::from_secs(2);

/// How often to try a locked database. Only Linux tells of writes to a file that stays open, so elsewhere this is also
/// how often to look while a client runs.
const QUICK_POLL: Duration = Duration::from_millis(250);

/// A lock that lasts this long is no ordinary write.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// A terminal logs its directory within seconds of its start.
const START_TIMEOUT: Duration = Duration::from_secs(30);

const UNKNOWN_CALL: &str = "A tool call of OpenCode's is not shown, since its format has changed; update andon";

pub struct Sessions {
    home: PathBuf,
    clients: Vec<Client>,
    log: LogFile,
    databases: BTreeMap<PathBuf, Database>,
    /// When processes were last searched for, and when the shared files had then last been written.
    searched: Option<(Instant, [Option<SystemTime>; 2])>,
    locked_since: Option<Instant>,
    trouble: Option<Text>,
}

impl Lookout for Sessions {
    fn look(&mut self, known: Known, now: Millis) -> Sighting {
        let last_words = self.drop_exited(known, now);
        let owes_search = self.follow_clients();
        let (mut inputs, mut listed) = (Vec::new(), BTreeSet::new());
        let (mut is_active, mut is_locked, mut trouble, mut used) = (false, false, None, Vec::new());
        let no_run = Run::default();
        for client in &self.clients {
            let run = client.run.as_ref().and_then(|id| self.log.runs.get(id)).unwrap_or(&no_run);
            let path = client.database(&self.home).unwrap_or_default();
            let reader = Reader { client, run, clients: &self.clients, log: &self.log, now };
            let found = open(&mut self.databases, &path).and_then(|database| reader.conversations(database));
            used.push(path);
            let mut found = match found {
                Ok(found) => found,
                Err(Unreadable::Missing) if run.conversations.is_empty() => Vec::new(),
                Err(Unreadable::Locked) if self.locked_since.is_none_or(|since| since.elapsed() < LOCK_TIMEOUT) => {
                    let own = known.sessions().filter(|(_, session)| session.process == Some(client.process));
                    listed.extend(own.map(|(id, _)| id.to_owned()));
                    is_locked = true;
                    continue;
                }
                Err(unreadable) => {
                    is_locked |= matches!(unreadable, Unreadable::Locked);
                    trouble =
                        Some(format!("OpenCode's sessions are not shown, since its database {unreadable}").into());
                    continue;
                }
            };
            found.retain(|conversation| listed.insert(conversation.id.clone()));
            if found.is_empty() && client.command.role == Role::Terminal {
                found.push(before_first_prompt(client));
                listed.insert(found[0].id.clone());
            }
            if client.command.asks && reader.is_unlogged(&found) {
                trouble.get_or_insert_with(|| unlogged(client));
            }
            if found.iter().any(Conversation::has_unknown_call) {
                trouble.get_or_insert_with(|| UNKNOWN_CALL.into());
            }
            is_active |= client.run.is_none() && now.since(client.started_at) < START_TIMEOUT + SLOW_POLL;
            let origin = self.origin(client);
            for conversation in &found {
                is_active |= conversation.is_active(run, now);
                inputs.extend(news::tell(
                    &Sighted { conversation, origin: &origin, run, asks: client.command.asks },
                    known,
                    now,
                ));
            }
        }
        // These go first, so that their successors get their names. A client that has died is left to its exit.
        let left = known
            .sessions()
            .filter(|(id, session)| !listed.contains(*id) && session.process.is_none_or(os::process::is_alive));
        inputs.splice(..0, last_words.into_iter().chain(left.map(|(id, _)| news::closed(id))));
        if self.trouble != trouble {
            self.trouble.clone_from(&trouble);
            inputs.push(Input::Trouble { source: DIALECT.name.into(), problem: trouble });
        }
        self.databases.retain(|path, _| used.contains(path));
        self.locked_since = is_locked.then(|| self.locked_since.unwrap_or_else(Instant::now));

        let elsewhere = used.iter().filter_map(|path| path.parent()).filter(|folder| folder.is_absolute());
        let folders: BTreeSet<_> =
            elsewhere.map(Path::to_owned).chain([self.home.clone(), log_file::folder(&self.home)]).collect();
        let is_untold = !cfg!(target_os = "linux") && !self.clients.is_empty();
        let again_in =
            if is_locked || is_untold { Some(QUICK_POLL) } else { (is_active || owes_search).then_some(SLOW_POLL) };
        Sighting { inputs, folders: folders.into_iter().collect(), again_in }
    }
}

impl Sessions {
    pub fn new(home: PathBuf) -> Self {
        let (clients, log, databases) = Default::default();
        Self { home, clients, log, databases, searched: None, locked_since: None, trouble: None }
    }

    /// Returns how the turns of those clients ended, if the monitor has yet to hear. A job exits at once.
    fn drop_exited(&mut self, known: Known, now: Millis) -> Vec<Input> {
        let (mut inputs, mut exited, no_run) = (Vec::new(), Vec::new(), Run::default());
        for client in self.clients.iter().filter(|client| !os::process::is_alive(client.process)) {
            exited.push(client.process);
            let run = client.run.as_ref().and_then(|id| self.log.runs.get(id)).unwrap_or(&no_run);
            let reader = Reader { client, run, clients: &self.clients, log: &self.log, now };
            let database = client.database(&self.home).and_then(|path| self.databases.get(&path));
            for conversation in &database.and_then(|it| reader.conversations(it).ok()).unwrap_or_default() {
                let is_told = known.session(&conversation.id).is_some_and(|it| it.process == Some(client.process));
                if is_told && !conversation.is_in_turn(run, now) {
                    let sighted = Sighted { conversation, origin: &self.origin(client), run, asks: false };
                    inputs.extend(news::tell(&sighted, known, now));
                }
            }
        }
        self.clients.retain(|client| !exited.contains(&client.process));
        inputs
    }

    /// Brings the clients and their log up to date. Says whether a search for new ones has been put off.
    fn follow_clients(&mut self) -> bool {
        let log = log_file::folder(&self.home).join(log_file::NAME);
        // A new client writes to one of these as it starts.
        let written = [&log, &database::write_log(&self.home.join("opencode.db"))]
            .map(|file| fs::metadata(file).and_then(|file| file.modified()).ok());
        let may_be_new = self.searched.is_none_or(|(_, then)| then != written);
        let was_idle = self.clients.is_empty();
        if was_idle {
            self.log = LogFile::default();
        }
        let has_newcomer = !was_idle && self.read_log(&log);
        let is_due = may_be_new && self.searched.is_none_or(|(at, _)| at.elapsed() >= SLOW_POLL);
        let searches = (was_idle || has_newcomer || is_due) && self.home.is_dir();
        if searches {
            self.clients = clients::find(&self.home, &self.clients);
            self.searched = Some((Instant::now(), written));
        }
        if was_idle && !self.clients.is_empty() {
            self.read_log(&log);
        }
        clients::pair(&mut self.clients, &self.log.runs, &log);
        may_be_new && !searches && !was_idle
    }

    fn read_log(&mut self, path: &Path) -> bool {
        let is_live = |run: &str| self.clients.iter().any(|client| client.run.as_deref() == Some(run));
        self.log.read(path, is_live).unwrap_or(false)
    }

    fn origin(&self, client: &Client) -> Origin {
        let unplaced = match client.command.role {
            Role::Server => Some("runs in OpenCode's server, whose terminal shows no conversation"),
            _ => client.is_confusable.then_some("is in one of several terminals that andon can't tell apart"),
        };
        Origin {
            agent: DIALECT.name.into(),
            attended: (client.command.role == Role::Job).then_some(false),
            process: Some(client.process),
            pane: client.pane.clone().filter(|_| unplaced.is_none()),
            unplaced: unplaced.map(Into::into),
            account: self.home.to_str().map(String::from),
            ..Origin::default()
        }
    }
}

/// A database stays open while its clients run. Opening it touches its files, which would wake us again.
fn open<'a>(databases: &'a mut BTreeMap<PathBuf, Database>, path: &Path) -> Result<&'a Database, Unreadable> {
    Ok(match databases.entry(path.into()) {
        Entry::Occupied(open) => open.into_mut(),
        Entry::Vacant(_) if database::awaits_write_log(path) => return Err(Unreadable::Missing),
        Entry::Vacant(place) => place.insert(Database::open(path, Duration::ZERO)?),
    })
}

fn unlogged(client: &Client) -> Text {
    let remedy = "start it without --log-level or OPENCODE_LOG_LEVEL, or else update andon";
    format!("Permission dialogs of OpenCode (pid {}) can't be seen in its log; {remedy}", client.process.pid).into()
}

/// Nothing says which conversation is on screen until a prompt is typed in it.
fn before_first_prompt(client: &Client) -> Conversation {
    let (id, directory) = (format!("opencode-{}", client.process.pid), client.directory.clone().unwrap_or_default());
    Conversation { id, directory, ..Conversation::default() }
}

/// Reads one client's conversations.
struct Reader<'a> {
    client: &'a Client,
    run: &'a Run,
    clients: &'a [Client],
    log: &'a LogFile,
    now: Millis,
}

impl Reader<'_> {
    /// The one that was prompted last, and any that has been at work since.
    fn conversations(&self, database: &Database) -> Result<Vec<Conversation>, Unreadable> {
        let Self { client, run, now, .. } = *self;
        let mut ids: Vec<_> = run.conversations.iter().map(|driven| driven.id.clone()).collect();
        // The log is up to a second late, or switched off. What happens in a directory that has one client is its doing.
        let shares_directory =
            |other: &&Client| other.directory == client.directory || other.command.role == Role::Server;
        if let Some(directory) = &client.directory
            && self.clients.iter().filter(shares_directory).count() == 1
        {
            ids.extend(
                database.changed_in(directory, client.started_at)?.into_iter().filter(|id| run.driven(id).is_none()),
            );
        }
        let (mut found, mut latest) = (Vec::new(), Millis::default());
        for id in ids.iter().filter(|id| !self.is_taken_over(id)) {
            if self.was_left_before(latest, id, database)? {
                continue;
            }
            let Some(conversation) = database.conversation(id, client.started_at, now)? else { continue };
            let has_long_begun = run.driven(id).is_some_and(|driven| now.since(driven.at) > NEXT_STEP_TIMEOUT);
            match &conversation.turn {
                Some(turn) => {
                    latest = latest.max(turn.prompted_at);
                    found.push((turn.prompted_at, conversation));
                }
                None if has_long_begun && !database.has_messages(id, Millis(0))? => {
                    return Err(Unreadable::Changed("a conversation has no messages".into()));
                }
                None => {}
            }
        }
        let is_current = |(prompted_at, conversation): &(Millis, Conversation)| {
            let ended_since = matches!(conversation.phase(run, now), Some(Phase::Over(_, at)) if at > latest);
            *prompted_at == latest || ended_since || conversation.is_active(run, now)
        };
        Ok(found.into_iter().filter(is_current).map(|(_, conversation)| conversation).collect())
    }

    /// Whether the conversation and its subagents came to rest well before `time`, which is told without reading a message.
    fn was_left_before(&self, time: Millis, id: &str, database: &Database) -> Result<bool, Unreadable> {
        let rests = |id: &str| match self.run.driven(id).and_then(|driven| driven.left_at) {
            // The database has a new prompt before the log does.
            Some(at) if time.since(at) > NEXT_STEP_TIMEOUT => database.has_messages(id, at).map(|has| !has),
            _ => Ok(false),
        };
        if !rests(id)? {
            return Ok(false);
        }
        database.subagents(id, self.client.started_at)?.iter().try_fold(true, |all, id| Ok(all && rests(id)?))
    }

    /// Whether the log lacks what the client should long since have written.
    fn is_unlogged(&self, found: &[Conversation]) -> bool {
        let Self { client, run, now, .. } = *self;
        let is_overdue = |turn: &Turn| now.since(turn.prompted_at) > NEXT_STEP_TIMEOUT;
        let never_began = client.run.is_none() && now.since(client.started_at) > START_TIMEOUT;
        (never_began && client.command.role == Role::Terminal)
            || (run.conversations.is_empty() && found.iter().filter_map(|one| one.turn.as_ref()).any(is_overdue))
    }

    /// Whether another process has worked on the conversation since this client did, or else since it started.
    fn is_taken_over(&self, id: &str) -> bool {
        let since = self.run.driven(id).map_or(self.client.started_at, |driven| driven.at);
        let others = self.log.runs.0.iter().filter(|other| other.id != self.run.id);
        others.filter_map(|other| other.driven(id)).any(|driven| driven.at > since)
    }
}
