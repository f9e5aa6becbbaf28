//! Reads and writes shell command lines. Text in, text out.

/// PowerShell ends a single-quoted string at any of these, unless it is doubled.
const POWERSHELL_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
}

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

/// Quotes only when it must.
pub fn word(word: &str) -> String {
    if is_plain(word) { word.into() } else { single_quoted(word) }
}

/// Whether a path needs no quotes, in a POSIX shell or in PowerShell.
pub fn is_plain(path: &str) -> bool {
    path.chars().all(|character| character.is_alphanumeric() || "/._-:+~".contains(character))
}

pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn powershell_quoted(text: &str) -> String {
    let double = |text: String, quote: &char| text.replace(*quote, &format!("{quote}{quote}"));
    format!("'{}'", POWERSHELL_QUOTES.iter().fold(text.into(), double))
}

pub fn powershell_unquoted(quoted: &str) -> Option<String> {
    let single = |text: String, quote: &char| text.replace(&format!("{quote}{quote}"), &quote.to_string());
    Some(POWERSHELL_QUOTES.iter().fold(quoted.strip_prefix('\'')?.strip_suffix('\'')?.into(), single))
}

/// `text` with `%XX` for all that could be changed on its way to a Windows program, even inside single quotes. The two
/// shells there disagree on how to write a quote, Windows PowerShell drops double ones, and Git's rewrites paths.
pub fn escape(text: &str) -> String {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b" ._-~".contains(&byte);
    text.bytes().map(|byte| if is_safe(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

pub fn unescape(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
