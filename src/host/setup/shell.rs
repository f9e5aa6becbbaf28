//! Reads and writes the shell command lines that settings hold. Text in, text out.

/// The words of a line that runs one program and does nothing else. `None` if it has a pipe, a list, a redirection, a
/// substitution or a comment, which would be lost if the line were written anew from its words.
pub fn simple_words(line: &str) -> Option<Vec<String>> {
    let (mut characters, mut quote) = (line.trim().chars().peekable(), None);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => drop(characters.next()),
            (_, '`') | (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '#' | '\n') => return None,
            (_, '$') if characters.peek() == Some(&'(') => return None,
            (None, '\'' | '"') => quote = Some(character),
            _ => {}
        }
    }
    shlex::split(line)
}

pub fn is_andon(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    name == "andon" || name.eq_ignore_ascii_case("andon.exe")
}

/// Quotes only when it must, since PowerShell too can run an unquoted path.
pub fn word(word: &str) -> String {
    let is_plain = word.chars().all(|character| character.is_alphanumeric() || "/._-:+".contains(character));
    if is_plain { word.into() } else { single_quoted(word) }
}

pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
