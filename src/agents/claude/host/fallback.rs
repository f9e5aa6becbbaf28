//! Looks at processes and transcripts for what hooks never report: approvals and, on older clients,
//! Esc. It runs only for sessions whose file is missing or can't tell.

use crate::{
    agents::claude::host::process::tool_processes,
    base::time::Millis,
    host::{agent::ClueFinder, os::place, text_file},
    model::{
        input::{Clue, Input},
        json::Object,
        monitor::{FallbackTarget, Known},
        process::Process,
    },
};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Component, Path},
    time::Duration,
};

/// A session is looked at less often the longer it has been quiet, within these bounds.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);

/// The clues are among a transcript's last lines.
const TAIL_BYTES: u64 = 64 << 10;

/// A transcript names its directory within its first lines.
const HEAD_BYTES: u64 = 1 << 20;

/// What has been seen of each session so far.
#[derive(Default)]
pub struct Fallback(BTreeMap<String, Seen>);

#[derive(Default)]
struct Seen {
    due: Millis,
    transcript_size: Option<u64>,
    /// The dialog, the tool processes from before it, and those since.
    dialog: Option<(Millis, Vec<Process>, BTreeSet<Process>)>,
}

impl ClueFinder for Fallback {
    /// Notes the tool processes that were there when a dialog opened.
    fn prepare(&mut self, target: &FallbackTarget, now: Millis) -> Duration {
        let seen = self.0.entry(target.session.into()).or_default();
        seen.due = now + SHORTEST_INTERVAL;
        if target.dialog.map(|(_, since)| since) != seen.dialog.as_ref().map(|(since, ..)| *since) {
            seen.dialog = target.dialog.map(|(client, since)| (since, tool_processes(client), BTreeSet::new()));
        }
        SHORTEST_INTERVAL
    }

    fn look(&mut self, known: Known, now: Millis) -> (Vec<Input>, Option<Duration>) {
        let fallback_targets: BTreeMap<_, _> =
            known.fallback_targets().map(|target| (target.session, target)).collect();
        self.0.retain(|session, _| fallback_targets.contains_key(session.as_str()));
        let mut inputs = Vec::new();
        for (session, target) in &fallback_targets {
            // A little early is fine, and lets one wake-up serve many sessions.
            let interval = (now.since(target.updated_at) / 8).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
            if self.0.get(*session).is_some_and(|seen| (interval / 2..=LONGEST_INTERVAL).contains(&seen.due.since(now)))
            {
                continue;
            }
            self.prepare(target, now);
            let Some(seen) = self.0.get_mut(*session) else { continue };
            seen.due = now + interval;
            let clues = seen.in_transcript(target).into_iter().chain(seen.in_processes(target));
            inputs.extend(clues.map(|clue| Input::Clue { session: (*session).into(), clue }));
        }
        (inputs, self.0.values().map(|seen| seen.due.since(now)).min())
    }
}

impl Seen {
    fn in_processes(&mut self, target: &FallbackTarget) -> Option<Clue> {
        let ((client, _), (_, before, since)) = target.dialog.zip(self.dialog.as_mut())?;
        since.extend(tool_processes(client).into_iter().filter(|process| !before.contains(process)));
        Some(Clue::ToolProcesses(since.len()))
    }

    fn in_transcript(&mut self, target: &FallbackTarget) -> Vec<Clue> {
        let size = target.transcript.and_then(|path| std::fs::metadata(path).ok()).map(|file| file.len());
        let before = std::mem::replace(&mut self.transcript_size, size);
        let (Some(size), true) = (size, size != before) else { return Vec::new() };
        let mut tail = Vec::new();
        if let Some(mut file) = target.transcript.and_then(|path| open_transcript(path, target.account))
            && file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).is_ok()
        {
            file.take(TAIL_BYTES).read_to_end(&mut tail).ok();
        }
        // The whole tail is read again, so a line that was cut last time is not missed.
        String::from_utf8_lossy(&tail).lines().filter_map(clue_in).chain(before.map(|_| Clue::Written)).collect()
    }
}

fn clue_in(line: &str) -> Option<Clue> {
    const INTERRUPTED: &str = "[Request interrupted by user";
    if !line.contains("call-started") && !line.contains(INTERRUPTED) {
        return None;
    }
    let line = Object::parse(line)?;
    match line.string("type")?.as_str() {
        "call-started" => line.string("toolUseId").map(Clue::CallStarted),
        "user" if line.value("isSidechain") != Some(true) => {
            let blocks: Vec<Object> = line.object("message").value("content")?;
            let at: jiff::Timestamp = line.string("timestamp")?.parse().ok()?;
            let marked =
                blocks.iter().any(|block| block.excerpt("text").is_some_and(|text| text.starts_with(INTERRUPTED)));
            marked.then_some(Clue::Interrupted(Millis(at.as_millisecond())))
        }
        _ => None,
    }
}

/// The directory that a session began in, which is the first that its transcript names.
pub fn first_directory(transcript: &str, account: Option<&str>) -> Option<String> {
    let lines = BufReader::new(open_transcript(transcript, account)?.take(HEAD_BYTES)).split(b'\n');
    lines.map_while(Result::ok).find_map(|line| Object::parse(&String::from_utf8_lossy(&line))?.string("cwd"))
}

/// A payload can name any path, so only a regular `.jsonl` file under the account's `projects` is opened.
fn open_transcript(path: &str, account: Option<&str>) -> Option<File> {
    let path = Path::new(path);
    let projects = Path::new(account?).join("projects");
    // The session may spell its account in another way than the one that it is known by.
    let is_top = |above: &&Path| above.ends_with("projects") && place::is_same(above, &projects);
    let inside = path.strip_prefix(path.ancestors().find(is_top)?).ok()?;
    let plain = inside.components().all(|part| matches!(part, Component::Normal(_)));
    (plain && path.extension()? == "jsonl" && !path.is_symlink()).then(|| text_file::open_regular(path).ok())?
}
