//! Counts the tokens in the chat files, a subagent's with its lead's project.

use super::folder;
use crate::{
    agents::gemini::chat,
    base::time::Millis,
    host::{
        agent::{TokenCount, TokenQuery},
        clock,
        json_lines::Follower,
        os::place::Place,
        sources::project_sums::ProjectSums,
        text_file,
    },
    model::{
        json::{LONGEST_PATH, Object},
        usage::{ScanReport, Tokens},
    },
};
use std::{
    collections::{BTreeSet, HashMap},
    fs, io,
    path::{Path, PathBuf},
    time::Instant,
};

/// Older clients kept a chat as one JSON object, which they rewrote for each message.
const LARGEST_OLD_CHAT: u64 = 256 << 20;

pub fn count(wanted: &TokenQuery) -> TokenCount {
    let (began, mut scan, mut sums) = (Instant::now(), ScanReport::default(), ProjectSums::new(wanted));
    let mut counted = BTreeSet::new();
    for (account, dir) in wanted.accounts.iter().enumerate() {
        for project in entries(&dir.join("tmp")).filter(|project| counted.insert(Place::of(&folder::chats(project)))) {
            // A reply is written again as its calls end, and into a new file when an old chat is resumed.
            let mut replies = HashMap::new();
            let files = entries(&folder::chats(&project)).flat_map(|path| entries(&path).chain([path]));
            let is_chat = |path: &PathBuf| path.extension().is_some_and(|end| end == "jsonl" || end == "json");
            for file in files.filter(is_chat).filter(|file| clock::written_at(file) >= Some(sums.since())) {
                match read(&file, &mut replies, &mut scan) {
                    Ok(()) => scan.files += 1,
                    Err(_) => scan.skipped_files += 1,
                }
            }
            let root = text_file::read(&project.join(".project_root"), LONGEST_PATH as u64);
            let root = root.unwrap_or_else(|_| project.to_string_lossy().into());
            replies.into_values().for_each(|(at, tokens)| sums.add(account, root.trim_end_matches('\n'), at, tokens));
        }
    }
    scan.milliseconds = began.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    TokenCount { projects: sums.finish(), scan, problem: None }
}

fn read(file: &Path, replies: &mut HashMap<String, (Millis, Tokens)>, scan: &mut ScanReport) -> io::Result<()> {
    let mut take = |message: &Object| {
        let reply = || Some((message.string("id")?, (message.instant("timestamp")?, chat::tokens(message)?)));
        replies.extend(reply());
    };
    scan.bytes_read += fs::metadata(file)?.len();
    if file.extension().is_some_and(|end| end == "json") {
        let text = text_file::read(file, LARGEST_OLD_CHAT)?;
        let messages = Object::parse(&text).and_then(|chat| chat.value::<Vec<Object>>("messages"));
        return messages.map(|messages| messages.iter().for_each(take)).ok_or(io::ErrorKind::InvalidData.into());
    }
    Follower::new(file.into()).read(|line| {
        if line.contains("\"tokens\"") {
            Object::parse(line).map_or_else(|| scan.broken_lines += 1, |message| take(&message));
        }
    })
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
