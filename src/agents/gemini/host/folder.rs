//! Follows the folder in which the client keeps one project's chats: `<account>/tmp/<name>`.

use crate::{
    agents::gemini::{
        chat::Chat,
        pairing::{self, Left, Opening, Switch},
    },
    base::time::Millis,
    host::{clock::written_at, json_lines::Follower, os::place, text_file},
};
use serde::Deserialize;
use std::{
    collections::BTreeMap,
    fs,
    io::Read,
    path::{Component, Path, PathBuf},
    time::Duration,
};

/// The list of projects and a project's log of prompts are rewritten whole by the client, and so stay far smaller.
const LARGEST_LIST: u64 = 32 << 20;

/// Of a longer chat, only this much of the start and of the end is read when it is first met.
const HEAD: u64 = 256 << 10;
const TAIL: u64 = 8 << 20;

/// Some file systems round a file's time down by this much.
pub const TIME_GRAIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Folder {
    /// What the clients that have exited had open.
    pub left: Vec<Left>,
    files: BTreeMap<PathBuf, File>,
    /// The log's switches, and the number of openings that there were when it was read.
    switches: (Vec<Switch>, usize),
}

struct File {
    follower: Follower,
    chat: Chat,
    written_at: Millis,
}

impl File {
    fn open(path: &Path, written_at: Millis) -> Self {
        let (mut chat, mut head) = (Chat::default(), Vec::new());
        let tail = fs::metadata(path).map_or(0, |file| file.len().saturating_sub(TAIL));
        let is_cut = tail > HEAD
            && text_file::open_regular(path).and_then(|file| file.take(HEAD).read_to_end(&mut head)).is_ok();
        // The start has the session and its title. Its turn is long over.
        String::from_utf8_lossy(&head).lines().filter(|_| is_cut).for_each(|line| chat.read(line, written_at));
        chat.turn = None;
        Self { follower: Follower::from_offset(path.into(), if is_cut { tail } else { 0 }), chat, written_at }
    }
}

impl Folder {
    /// Reads what is new in the chats that have been written since `since`, and in those that are `wanted` by name.
    pub fn refresh(&mut self, folder: &Path, since: Option<Millis>, wanted: impl Fn(&str) -> bool) {
        let mut before = std::mem::take(&mut self.files);
        for entry in fs::read_dir(chats(folder)).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let Some(name) = name.to_str().and_then(|name| name.strip_prefix("session-")?.strip_suffix(".jsonl"))
            else {
                continue;
            };
            let path = entry.path();
            let is_wanted = |at: &Millis| wanted(name) || since.is_some_and(|since| *at + TIME_GRAIN >= since);
            let written_at = (since.is_some() || wanted(name)).then(|| written_at(&path)).flatten();
            let Some(written_at) = written_at.filter(is_wanted) else { continue };
            let mut file = (before.remove(&path).filter(|file| !file.follower.is_outdated()))
                .unwrap_or_else(|| File::open(&path, written_at));
            file.written_at = written_at;
            // What can't be read now is tried again at the next look.
            file.follower.read(|line| file.chat.read(line, written_at)).ok();
            self.files.insert(path, file);
        }
        let count = self.openings().len();
        if count != self.switches.1 && since.is_some() {
            self.switches = (
                pairing::switches(&text_file::read(&folder.join("logs.json"), LARGEST_LIST).unwrap_or_default()),
                count,
            );
        }
    }

    pub fn openings(&self) -> Vec<Opening<'_>> {
        let chats = self.files.values().filter_map(|file| Some((file.chat.session.as_deref()?, &file.chat.openings)));
        chats.flat_map(|(session, times)| times.iter().map(move |&at| Opening { at, session })).collect()
    }

    pub fn switches(&self) -> &[Switch] {
        &self.switches.0
    }

    /// A client that resumes a session first makes a second file for it, and then goes on in the old one.
    pub fn chat(&self, session: &str) -> Option<&Chat> {
        let own = self.files.values().filter(|file| file.chat.session.as_deref() == Some(session));
        own.max_by_key(|file| (file.chat.turn.is_some(), file.written_at)).map(|file| &file.chat)
    }

    /// A file that is not written as we expect.
    pub fn changed_shape(&self) -> Option<&Path> {
        self.files.iter().find(|(_, file)| file.chat.has_changed_shape()).map(|(path, _)| &**path)
    }
}

pub fn chats(folder: &Path) -> PathBuf {
    folder.join("chats")
}

/// Whether a chat file's name, which ends with the start of its session's id, could be this session's.
pub fn is_named_for(name: &str, session: &str) -> bool {
    name.ends_with(&session[..session.floor_char_boundary(8)])
}

/// Each project's folder, by the directory that its clients run in.
#[derive(Default, Deserialize)]
pub struct Projects {
    projects: BTreeMap<String, String>,
}

impl Projects {
    pub fn read(account: &Path) -> Self {
        let text = text_file::read(&account.join("projects.json"), LARGEST_LIST).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }

    pub fn folder(&self, account: &Path, directory: &Path) -> Option<PathBuf> {
        let directory = directory.to_str()?;
        let name = self.projects.get(&if cfg!(windows) { directory.to_lowercase() } else { directory.into() })?;
        inside(account, name.as_ref())
    }
}

/// A payload can name any path, so only one in the account's own chats counts.
pub fn of_transcript(account: &Path, transcript: &str) -> Option<PathBuf> {
    let folder = Path::new(transcript).parent().filter(|parent| parent.ends_with("chats"))?.parent()?;
    place::is_same(folder.parent()?, &account.join("tmp")).then(|| inside(account, folder.file_name()?.as_ref()))?
}

fn inside(account: &Path, name: &Path) -> Option<PathBuf> {
    matches!(name.components().collect::<Vec<_>>()[..], [Component::Normal(_)]).then(|| account.join("tmp").join(name))
}
