//! Whether a status line reaches andon through the user's script, or through another program's wrapper.

use super::shell;
use crate::host::{
    os::{bounded, dirs},
    text_file,
};
use std::path::PathBuf;

/// A larger file is a program or data.
const LARGEST_SCRIPT: u64 = 256 << 10;

/// A script names few files, and a wrapper keeps the line that it wraps in one of them.
const MOST_FILES: usize = 32;

/// Reads the files that `command` names, and those that they name. It runs nothing, so it can miss a call.
pub fn run_our_status_line(command: &str) -> bool {
    let (mut texts, mut seen) = (vec![command.to_owned()], Vec::new());
    while let Some(text) = texts.pop() {
        if shell::runs_our_status_line(&text) {
            return true;
        }
        for file in named_files(&text) {
            // A wrapper may well name the settings or a copy of them, which it doesn't run.
            let is_settings = file.file_name().is_some_and(|name| name.to_string_lossy().starts_with("settings."));
            if !is_settings && seen.len() < MOST_FILES && !seen.contains(&file) {
                let read = bounded::within(bounded::TIMEOUT, &file, |file| text_file::read(file, LARGEST_SCRIPT));
                texts.extend(read.flatten().ok());
                seen.push(file);
            }
        }
    }
    false
}

/// The absolute paths in a script, and those under the home.
fn named_files(script: &str) -> Vec<PathBuf> {
    // Only a shell's own reading keeps a path with spaces whole.
    let quoted = shell::code_lines(script).filter_map(shlex::split).flatten();
    let path = |word: String| match ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| word.strip_prefix(home)) {
        Some(rest) => dirs::home().ok().map(|home| home.join(rest)),
        None => Some(PathBuf::from(word)).filter(|path| path.is_absolute()),
    };
    quoted.chain(shell::rough_words(script).map(String::from)).filter_map(path).collect()
}
