//! Which directory each transcript's session was started in.
//!
//! The folder under `projects` is that directory with its punctuation turned into dashes, which can't be undone and
//! which two directories can share. A line's `cwd` is exact but follows `cd`. Together they give the answer.

use super::File;
use crate::host::transcripts::{Alias, key};
use foldhash::HashMap;
use std::path::Path;

pub struct Root<'a> {
    pub directory: &'a str,
    /// Whether the file itself began there. A session forked from another project did not.
    pub native: bool,
}

/// The root of each of `files`, in order.
pub fn find<'a>(files: &'a [File], aliases: &[Alias]) -> Vec<Root<'a>> {
    let own = |file: &'a File| {
        let cwd = file.transcript.reader().cwd.as_deref()?;
        let mut aliases = aliases.iter().filter(|alias| file.listed.path.starts_with(&alias.directory));
        started_in(&file.listed.folder, cwd).or_else(|| aliases.find_map(|alias| started_in(&alias.folder, cwd)))
    };
    let own: Vec<_> = files.iter().map(own).collect();
    // A file that doesn't say, such as that of a subagent in a worktree, takes its session's root, or else the best
    // evidence in its folder.
    let (mut sessions, mut folders) = (HashMap::default(), HashMap::default());
    for (file, own) in files.iter().zip(&own) {
        sessions.extend(key(&file.listed.path).strip_suffix(b".jsonl").zip(*own));
        if let Some(directory) = own.or(file.transcript.reader().cwd.as_deref()) {
            let evidence = (own.is_none(), depth(&file.listed.path), directory.len(), directory);
            folders.entry(&*file.listed.folder).and_modify(|best| *best = evidence.min(*best)).or_insert(evidence);
        }
    }
    let roots = files.iter().zip(own).map(|(file, own)| {
        let of_session = || file.listed.path.ancestors().find_map(|directory| sessions.get(key(directory)).copied());
        let of_folder = || folders.get(&*file.listed.folder).map_or(&*file.listed.folder, |&(.., directory)| directory);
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
