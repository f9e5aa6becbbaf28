//! Finds our status line in the command lines and scripts that settings name. Text in, text out.

pub use crate::host::shell::{escape, is_andon, simple_words, single_quoted, unescape};

/// Whether a command line, or a script in any language, has `andon statusline` outside its comments.
pub fn runs_our_status_line(script: &str) -> bool {
    let words: Vec<&str> = rough_words(script).collect();
    words.windows(2).any(|pair| is_andon(pair[0]) && pair[1] == "statusline")
}

/// The pieces of a script between its spaces, quotes and operators.
pub fn rough_words(script: &str) -> impl Iterator<Item = &str> {
    let is_break = |character: char| character.is_whitespace() || "\"'`\\,;|&<>()[]=".contains(character);
    code_lines(script).flat_map(move |line| line.split(is_break)).filter(|word| !word.is_empty())
}

pub fn code_lines(script: &str) -> impl Iterator<Item = &str> {
    script.lines().map(str::trim_start).filter(|line| !line.starts_with('#') && !line.starts_with("// "))
}
