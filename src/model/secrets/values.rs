//! Where a value ends, and whether it could be a secret.

use super::{is_among, scan::is_in_word, until};

pub const QUOTES: [char; 3] = ['"', '\'', '`'];

/// A longer value is not taken for a path, a variable or a word.
const LONGEST_HARMLESS: usize = 200;

/// A shorter word with a digit in it is more likely a `v2` or a `utf8`.
const SHORTEST_PASSWORD: usize = 6;

const SHORTEST_PIN: usize = 4;

/// A value as a shell or a config file would read it.
pub struct Value<'a> {
    /// Without its quotes.
    pub text: &'a str,
    pub is_quoted: bool,
    /// What follows it and its closing quote.
    pub rest: &'a str,
}

impl<'a> Value<'a> {
    /// The value at the very start of `text`.
    pub fn at(text: &'a str) -> Self {
        // In nested JSON the quotes are escaped. Languages put a letter before some, as in `b"…"` and `$'…'`.
        let unescaped = text.trim_start_matches('\\');
        let opening = unescaped.strip_prefix(['$', 'b', 'f', 'r', 'E', 'N', '@']).unwrap_or(unescaped);
        let Some(quote) = opening.chars().next().filter(|first| QUOTES.contains(first)) else {
            let (text, rest) = text.split_at(bare_length(text));
            return Self { text, is_quoted: false, rest };
        };
        let (is_nested, mut escaped) = (unescaped.len() < text.len(), false);
        let inside = &opening[1..];
        let inside = inside.strip_prefix("\"\"").filter(|_| quote == '"').unwrap_or(inside);
        let closes = |character: char| {
            let closes = character == quote && (is_nested || !escaped);
            escaped = character == '\\' && !escaped;
            closes
        };
        let mut length = inside.find(closes).unwrap_or(inside.len());
        // A shell joins the pieces of `'it'\''s'`.
        if let Some(joined) = inside[length..].strip_prefix("'\\''") {
            length = inside.len() - joined.len() + until(joined, |character| character == '\'').len();
        }
        let rest = inside.get(length + 1..).unwrap_or(&inside[length..]);
        Self { text: inside[..length].trim_end_matches('\\'), is_quoted: true, rest }
    }

    /// The value after the spaces that `text` starts with, if it starts with any and the command goes on.
    pub fn next(text: &'a str) -> Option<Self> {
        let start = skip_spaces(text);
        let goes_on = start.len() < text.len() && !start.starts_with(['|', '&', ';', '<', '>', '\r', '\n']);
        (goes_on && !start.is_empty()).then(|| Self::at(start))
    }

    pub fn is_option(&self) -> bool {
        let name = self.text.strip_prefix('-').filter(|_| !self.is_quoted);
        name.is_some_and(|name| name.starts_with('-') || name.bytes().all(|byte| byte.is_ascii_alphabetic()))
    }

    /// Its text, if that is a secret when there is so much `evidence` for one.
    pub fn secret(&self, evidence: Evidence) -> Option<&'a str> {
        evidence.is_secret(self.text).then_some(self.text)
    }
}

/// How strongly a value's surroundings say that it is a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// It is one only if it reads like a password, as after `key:`.
    Weak,
    /// It is one unless it is a path or very short, as after `PWD=` and `pass=`.
    Fair,
    /// It is one unless it only says where to find one.
    Strong,
}

impl Evidence {
    pub fn is_secret(self, value: &str) -> bool {
        if value.len() > LONGEST_HARMLESS {
            return true;
        }
        !is_reference(value)
            && match self {
                Self::Weak => !is_path(value) && reads_like_password(value),
                Self::Fair => !is_path(value) && value.len() >= SHORTEST_PIN,
                Self::Strong => true,
            }
    }
}

/// Skips spaces, tabs and a backslash that continues the line.
pub fn skip_spaces(mut text: &str) -> &str {
    while let Some(rest) = [" ", "\t", "\\\n", "\\\r\n"].iter().find_map(|space| text.strip_prefix(space)) {
        text = rest;
    }
    text
}

/// A value with no quotes ends at a space. Punctuation ends it only where it can't well be part of a password.
fn bare_length(text: &str) -> usize {
    let mut escaped = false;
    let ends = |&(at, character): &(usize, char)| {
        let rest = &text[at + character.len_utf8()..];
        let was_escaped = core::mem::replace(&mut escaped, character == '\\');
        match character {
            '\\' => rest.starts_with(['"', '\'', '\r', '\n']),
            '"' | '\'' | '`' => !rest.starts_with(char::is_alphanumeric),
            '&' | ';' => {
                let next = rest.trim_start_matches(is_in_word);
                next.starts_with('=') || rest.is_empty() || rest.starts_with([' ', '\n', '&', '"', '\''])
            }
            _ => character.is_whitespace() && !was_escaped,
        }
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// Nothing, a switch, a variable such as `$TOKEN`, or code that fetches the secret.
fn is_reference(value: &str) -> bool {
    const FETCHERS: [&str; 7] = ["$(", "${", "$env:", "{{", "process.env", "os.environ", "os.getenv("];
    let is_call = value.ends_with("()") && value.contains(['.', '_']);
    let value = value.trim_end_matches([',', '}', ')']);
    let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_among(value, &["", "{", "[", "true", "false", "null", "none", "nil"])
        || is_call
        || value.strip_prefix('$').is_some_and(is_variable)
        || FETCHERS.iter().any(|start| value.starts_with(start))
}

fn is_path(value: &str) -> bool {
    let is_extension = |end: &str| (1..=4).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_lowercase());
    let name = until(value.trim_end_matches(['.', ',']), |character| character == ':');
    value.starts_with(['/', '~', '.'])
        || value.contains(":\\")
        || (value.contains('/') && !value.contains(char::is_uppercase))
        || name.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}

/// Such as `hunter2`, `p@ssword`, `me:swordfish` or `123456`, and unlike a word, an identifier or a version.
fn reads_like_password(value: &str) -> bool {
    let value = value.trim_end_matches(['.', ',', ':', '?', '!', ')']);
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    value.len() >= SHORTEST_PASSWORD
        && !value.contains([' ', '(', '[', '{', '<'])
        && !value.contains("::")
        && (value.contains(['!', '@', '#', '$', '%', '^', '&', ':'])
            || (has_digit && value.contains(char::is_alphabetic))
            || value.bytes().all(|byte| byte.is_ascii_digit()))
}
