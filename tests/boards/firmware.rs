//! claude-monitor's firmware as its protocol describes it. It shares no code with andon, so the two can disagree.

use std::collections::BTreeMap;

/// Most urgent first.
const STATES: [(&str, char); 8] = [
    ("error", 'e'),
    ("waiting_user", 'w'),
    ("question", 'q'),
    ("paused", 'h'),
    ("compacting", 'c'),
    ("processing", 'p'),
    ("idle", 'i'),
    ("off", '-'),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Cube,
    Tab5,
}

impl Model {
    pub fn receive_buffer(self) -> usize {
        if self == Self::Cube { 1024 } else { 8192 }
    }

    /// Bytes read in each pass, which can take 50 ms.
    pub fn bytes_a_pass(self) -> usize {
        if self == Self::Cube { 64 } else { 512 }
    }
}

#[derive(Clone, Debug)]
pub struct Firmware {
    pub model: Model,
    pub state: String,
    pub subagents: u32,
    pub tool: bool,
    pub codes: String,
    /// Each tile's id and fields.
    pub slots: [Option<(String, BTreeMap<String, String>)>; 6],
    pub armed: bool,
    pub calibration: String,
    pub view: String,
    /// Every line that it has been sent.
    pub lines: Vec<String>,
    /// The lines that a careful host would not have sent.
    pub mistakes: Vec<String>,
    partial: Vec<u8>,
}

impl Firmware {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            state: "idle".into(),
            subagents: 0,
            tool: false,
            codes: String::new(),
            slots: Default::default(),
            armed: false,
            calibration: "rot=1 sign=-1 offset=0.0".into(),
            view: "grid".into(),
            lines: Vec::new(),
            mistakes: Vec::new(),
            partial: Vec::new(),
        }
    }

    pub fn banner(&self) -> String {
        let (board, features) =
            if self.model == Model::Cube { ("atoms3r", "-") } else { ("tab5", "events,touch,rotate,sessions,usage") };
        format!("VERSION board={board} fw=v1.4.0 protocol=8 features={features} project=claude-monitor uptime=20\r\n")
    }

    /// `label state` for each slot, or `-`, without the empty ones at the end.
    pub fn tiles(&self) -> Vec<String> {
        let used = self.slots.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let tile =
            |(_, fields): &(String, BTreeMap<String, String>)| format!("{} {}", fields["label"], fields["state"]);
        self.slots[..used].iter().map(|slot| slot.as_ref().map_or("-".into(), tile)).collect()
    }

    /// How many of its lines start with `word`.
    pub fn count(&self, word: &str) -> usize {
        self.lines.iter().filter(|line| line.split(' ').next() == Some(word)).count()
    }

    /// Returns its replies.
    pub fn read(&mut self, bytes: &[u8]) -> String {
        let mut replies = String::new();
        for &byte in bytes {
            if byte != b'\n' {
                self.partial.push(byte);
                continue;
            }
            let line = String::from_utf8(std::mem::take(&mut self.partial)).expect("a line is UTF-8");
            let fits = line.len() <= if self.model == Model::Cube { 64 } else { 4096 };
            match fits.then(|| self.obey(&line)).flatten() {
                Some(reply) => replies += &reply,
                None => self.mistakes.push(line.clone()),
            }
            self.lines.push(line);
        }
        replies
    }

    /// `None` for a mistake.
    fn obey(&mut self, line: &str) -> Option<String> {
        let (word, argument) = line.split_once(' ').unwrap_or((line, ""));
        let mut pieces = argument.split('\t');
        let name = pieces.next()?.trim().to_string();
        let pairs = pieces.filter_map(|piece| piece.split_once('=')).map(|(key, value)| (key.into(), value.into()));
        let fields: BTreeMap<String, String> = pairs.rev().collect();
        let slot_of = |id: &str| self.slots.iter().position(|slot| slot.as_ref().is_some_and(|tile| tile.0 == id));
        match (word, self.model) {
            ("", _) => {}
            ("version", _) => return Some(self.banner()),
            ("status", _) => return Some(self.status()),
            ("calibrate", _) => {
                self.calibration = argument.into();
                return Some(self.status());
            }
            ("screenshot", Model::Cube) => return Some("ERROR screenshot: not supported on this board\r\n".into()),
            // Red and green; a row cut short after its blue; and a row that was abandoned.
            ("screenshot", _) => {
                return Some("SCREENSHOT w=2 h=3 fmt=rgb888\nROW 0 /wAAAP8A\nROW 1 AAD/AA\nEND\n".into());
            }
            ("ping", _) => self.armed = true,
            ("subagent_start", _) => self.subagents += 1,
            ("subagent_stop", _) => self.subagents = self.subagents.saturating_sub(1),
            ("tool_start" | "tool_stop", _) => self.tool = word == "tool_start",
            ("sessions", _) => self.codes = argument.chars().take(8).collect(),
            ("view", _) => self.view = name.split(' ').next()?.into(),
            ("usage", Model::Tab5) => {}
            ("session_clear", Model::Tab5) => self.slots = Default::default(),
            ("session_end", Model::Tab5) => self.slots[slot_of(&name)?] = None,
            ("event", Model::Tab5) => drop(slot_of(fields.get("session_id")?)?),
            ("session", Model::Tab5) => {
                let slot = slot_of(&name).or(self.slots.iter().position(Option::is_none))?;
                self.slots[slot] = Some((name, fields));
            }
            _ if STATES.iter().all(|state| state.0 != word) => return None,
            _ if word == self.state => {}
            _ => {
                self.state = word.into();
                if matches!(word, "idle" | "off" | "error" | "paused") {
                    (self.subagents, self.tool) = (0, false);
                }
            }
        }
        Some(String::new())
    }

    fn status(&self) -> String {
        let rank = |state: &&str| STATES.iter().position(|(word, _)| word == state);
        let mut tiles: Vec<&str> = self.slots.iter().flatten().map(|(_, fields)| fields["state"].as_str()).collect();
        tiles.extend(tiles.is_empty().then_some(self.state.as_str()));
        let state = tiles.iter().copied().min_by_key(rank).unwrap();
        let (subagents, codes, view) = if self.model == Model::Cube {
            (self.subagents, if self.codes.is_empty() { "-".into() } else { self.codes.clone() }, String::new())
        } else {
            (0, tiles.iter().map(|state| STATES[rank(state).unwrap()].1).collect(), format!(" view={}", self.view))
        };
        let link = if self.armed { "ok" } else { "unarmed" };
        let calibration = &self.calibration;
        format!("STATUS state={state} subagents={subagents} {calibration} sessions={codes} link={link}{view}\r\n")
    }
}
