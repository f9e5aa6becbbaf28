//! Which directory each transcript's session was started in.
//!
//! The folder under `projects` is that directory with its punctuation turned into dashes, which can't be undone and
//! which two directories can share. A line's `cwd` is exact but follows `cd`. Together they give the answer.

use super::{File, index::key};
use foldhash::HashMap;
use std::path::Path;

pub struct Root<'a> {
    pub directory: &'a str,
    /// Whether the file itself began there. A session forked from another project did not.
    pub native: bool,
}

/// The root of each of `files`, in order.
pub fn find(files: &[File]) -> Vec<Root<'_>> {
    let own: Vec<_> = files.iter().map(|file| started_in(&file.folder, file.transcript.cwd.as_deref()?)).collect();
    // A file that doesn't say, such as that of a subagent in a worktree, takes its session's root, or else the best
    // evidence in its folder.
    let (mut sessions, mut folders) = (HashMap::default(), HashMap::default());
    for (file, own) in files.iter().zip(&own) {
        sessions.extend(key(&file.path).strip_suffix(b".jsonl").zip(*own));
        if let Some(directory) = own.or(file.transcript.cwd.as_deref()) {
            let evidence = (own.is_none(), depth(&file.path), directory.len(), directory);
            folders.entry(&*file.folder).and_modify(|best| *best = evidence.min(*best)).or_insert(evidence);
        }
    }
    let roots = files.iter().zip(own).map(|(file, own)| {
        let of_session = || file.path.ancestors().find_map(|directory| sessions.get(key(directory)).copied());
        let of_folder = || folders.get(&*file.folder).map_or(&*file.folder, |&(.., directory)| directory);
        Root { directory: own.or_else(of_session).unwrap_or_else(of_folder), native: own.is_some() }
    });
    roots.collect()
}

fn depth(path: &Path) -> usize {
    key(path).iter().filter(|&&byte| std::path::is_separator(byte.into())).count()
}

/// `cwd` or the ancestor of it that `folder` is named after.
fn started_in<'a>(folder: &str, cwd: &'a str) -> Option<&'a str> {
    let mut rest = folder;
    for (index, character) in cwd.char_indices() {
        if rest.is_empty() {
            return matches!(character, '/' | '\\').then(|| &cwd[..index]);
        }
        // The client writes a dash for each UTF-16 unit.
        rest = match character.is_ascii_alphanumeric() {
            true => rest.strip_prefix(character)?,
            false => rest.strip_prefix(&"--"[..character.len_utf16()])?,
        };
    }
    rest.is_empty().then_some(cwd)
}
