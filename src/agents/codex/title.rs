//! The title that Codex gives its terminal, such as `[ ! ] Action Required | Fix the tests | api`.

use alloc::string::String;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Title {
    pub activity: Activity,
    /// The thread's name, perhaps cut short. It is empty before the first prompt, and `None` if the user has laid the
    /// title out in another way.
    name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Also while only subagents work.
    Resting,
    Working,
    Waiting,
}

/// The two frames of the blinking mark.
const WAITING: [&str; 2] = ["[ ! ] Action Required", "[ . ] Action Required"];

impl Title {
    /// `None` if nothing shows that the Codex in `folder` wrote it.
    pub fn parse(text: &str, folder: &str) -> Option<Self> {
        let is_spinner = |character| ('\u{2800}'..='\u{28ff}').contains(&character);
        let (activity, rest) = match WAITING.iter().find_map(|mark| text.split_once(mark)) {
            Some((_, rest)) => (Activity::Waiting, rest),
            None if text.contains(is_spinner) => (Activity::Working, text.trim_start_matches(is_spinner)),
            None => (Activity::Resting, text),
        };
        let rest = rest.trim_matches([' ', '|']);
        let (name, project) = rest.rsplit_once(" | ").unwrap_or(("", rest));
        // The project is the folder, or a repository above it.
        let is_usual = folder.split(['/', '\\']).any(|part| !part.is_empty() && stands_for(project, part));
        (is_usual || activity != Activity::Resting).then(|| Self { activity, name: is_usual.then(|| name.into()) })
    }

    /// Whether it could be that of a thread with these names, or with none yet.
    pub fn could_be_of(&self, names: &[&str]) -> bool {
        self.name.as_ref().is_none_or(|name| if name.is_empty() { names.is_empty() } else { self.has_one_of(names) })
    }

    pub fn has_one_of(&self, names: &[&str]) -> bool {
        self.name.as_ref().is_some_and(|shown| !shown.is_empty() && names.iter().any(|name| stands_for(shown, name)))
    }
}

fn stands_for(shown: &str, whole: &str) -> bool {
    let start = shown.strip_suffix("...").or(shown.strip_suffix('…')).filter(|start| !start.is_empty());
    shown == whole.trim() || start.is_some_and(|start| whole.trim_start().starts_with(start))
}
