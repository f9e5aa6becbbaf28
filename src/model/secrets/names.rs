//! Secrets that a name introduces: that of a variable, an option, a header or a key, or a noun in a sentence.

use super::{
    ends_in, is_among,
    scan::Word,
    until,
    values::{Evidence, QUOTES, Value, skip_spaces},
};

/// How the parts of a name end that say what it holds. A part is a word of `DB_PASSWORD`, `--api-key` or `clientSecret`.
const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "passcode"];
#[rustfmt::skip]
const SECRETS: &[&str] = &[
    "secret", "token", "credential", "credentials", "authorization", "cookie", "bearer", "mnemonic",
    "apikey", "accesskey", "authkey", "privatekey", "secretkey", "masterkey", "licensekey",
    "sshpass", "storepass", "keypass", "requirepass", "dbpass", "pgpass", "userpass", "adminpass", "rootpass",
    "masterauth", "rootpw", "bindpw",
];

/// Whole parts that mean a password, but also a passed test or a directory.
const ABBREVIATIONS: &[&str] = &["pass", "pwd", "pw", "psk", "pin", "otp", "totp", "creds"];

/// Whole parts that mean a secret after another, as in `STRIPE_KEY`, and often something else alone.
const AMBIGUOUS: &[&str] = &["key", "auth", "pat", "webhook"];

/// Whole parts that sometimes mean a secret.
const HINTS: &[&str] = &["secrets", "passwords", "keys", "salt", "sig", "signature", "jwt", "sessionid", "login"];

/// Before the telling part, these make it a switch, a function, or a key or pass of another kind.
#[rustfmt::skip]
const HARMLESS_BEFORE: &[&str] = &[
    "no", "ask", "has", "is", "use", "get", "show", "skip", "max", "min", "next", "test", "first", "second", "render",
    "primary", "foreign", "sort", "partition", "cache", "public", "object", "row", "hot",
];

/// As the last part, these make a name say something about a secret, and not hold one.
#[rustfmt::skip]
const HARMLESS_ENDS: &[&str] = &[
    "file", "path", "dir", "name", "names", "type", "url", "uri", "endpoint", "env", "stdin", "fd", "sock", "ref", "arn",
    "count", "limit", "length", "size", "ttl", "expiry", "timeout", "budget", "mode", "method", "provider", "helper",
    "algorithm", "format", "policy", "user", "username", "host",
];

/// After one of these a name takes its value with no `=`, as in `npm config set NAME VALUE`.
const SETTERS: &[&str] = &["set", "setx", "setenv", "env", "config", "--global", "-x", "-gx", "-Ux"];

/// What a sentence says of a password other than what it is. So do words that end in `ed`, `ing` or `ly`.
#[rustfmt::skip]
const REMARKS: &[&str] = &[
    "a", "an", "the", "my", "your", "our", "in", "on", "at", "for", "from", "to", "of", "not", "no", "now", "too", "also",
    "still", "never", "always", "just", "very", "what", "that", "this", "it", "be", "set", "sent", "kept", "shown",
    "hidden", "written", "read", "wrong", "right", "correct", "incorrect", "valid", "invalid", "empty", "blank", "weak",
    "strong", "long", "short", "optional", "visible", "ok", "fine", "there", "different", "unknown", "secure",
];

/// No real name is longer.
const LONGEST_NAME: usize = 100;

/// What a name says of its value, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Hint,
    Abbreviation,
    Secret,
    Password,
}

impl Name {
    pub fn of(name: &str) -> Option<Self> {
        let name = Some(name.trim_end_matches('.')).filter(|name| name.len() <= LONGEST_NAME)?;
        let (mut verdict, mut earlier) = (None, None);
        let (mut is_harmless, mut is_about) = (false, false);
        for (separator, part) in parts(name) {
            // `API_KEY_PROD` holds a secret, `token_usage` may, and `token.rs` doesn't.
            let is_constant = || !name.contains(char::is_lowercase);
            let so_far = verdict.filter(|_| separator != ".").map(|own| if is_constant() { own } else { Self::Hint });
            let own = Self::of_part(part, earlier.is_some() && separator != ".");
            is_harmless |= own.is_some() && earlier.is_some_and(|earlier| is_among(earlier, HARMLESS_BEFORE));
            is_about = so_far.is_some() && is_among(part, HARMLESS_ENDS);
            (verdict, earlier) = (own.max(so_far), Some(part));
        }
        let is_switch = || name.starts_with("--no-") || name.starts_with("--ask-");
        verdict.filter(|_| !is_about && !is_switch()).map(|own| if is_harmless { Self::Hint } else { own })
    }

    fn of_part(part: &str, is_qualified: bool) -> Option<Self> {
        if ends_in(part, PASSWORDS) {
            Some(Self::Password)
        } else if ends_in(part, SECRETS) {
            Some(Self::Secret)
        } else if is_among(part, ABBREVIATIONS) {
            Some(if is_qualified { Self::Secret } else { Self::Abbreviation })
        } else if is_among(part, AMBIGUOUS) {
            Some(if is_qualified { Self::Secret } else { Self::Hint })
        } else {
            // Nothing parts the words of `DBPWD` or `SIGNINGKEY`.
            let is_joined = !part.contains(char::is_lowercase) && ends_in(part, &["pass", "pwd", "key"]);
            is_joined.then_some(Self::Abbreviation).or(is_among(part, HINTS).then_some(Self::Hint))
        }
    }

    pub fn when_assigned(self) -> Evidence {
        match self {
            Self::Hint => Evidence::Weak,
            Self::Abbreviation => Evidence::Fair,
            Self::Secret | Self::Password => Evidence::Strong,
        }
    }
}

/// The words of an identifier, each after the separator before it. Digits count as separators.
pub fn parts(mut name: &str) -> impl Iterator<Item = (&str, &str)> {
    core::iter::from_fn(move || {
        let (separator, rest) = name.split_at(name.find(|character: char| character.is_ascii_alphabetic())?);
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
        // The last capital of `DBPassword` begins the next word.
        let (part, rest) = rest.split_at(if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small });
        name = rest;
        Some((separator, part))
    })
}

/// The secret that `word` introduces, if it is a name.
pub fn value<'a>(word: &Word<'a>) -> Option<&'a str> {
    if word.text.eq_ignore_ascii_case("basic") {
        return Value::next(word.after)?.secret(Evidence::Weak);
    }
    // "Use hunter2 as the password".
    if word.text == "as"
        && [" the ", " my ", " "]
            .iter()
            .any(|article| word.after.strip_prefix(article).is_some_and(|noun| noun.starts_with("password")))
    {
        let said = word.before.strip_suffix(' ')?.rsplit(char::is_whitespace).next()?.trim_matches(QUOTES);
        return Evidence::Weak.is_secret(said).then_some(said);
    }
    // In `name: DB_PASSWORD, value: …` the name comes first.
    let name = Name::of(word.text).or_else(|| Name::of(word.previous).filter(|_| ends_in(word.text, &["value"])))?;
    let joint = skip_spaces(word.after.trim_start_matches(['"', '\'', '`', '\\', ']', '*']));
    if let Some(from) = after_operator(joint) {
        // Test runners print `PASS: name`.
        return assigned(word, name, from).filter(|_| !(word.text == "PASS" && joint.starts_with(':')));
    }
    if let Some(content) = word.after.strip_prefix('>').filter(|_| word.gap.ends_with('<')) {
        return Some(until(content, |character| character == '<')).filter(|text| name.when_assigned().is_secret(text));
    }
    if word.after.starts_with('(') {
        return arguments(name, word.after);
    }
    let is_option = word.text.starts_with('-');
    if let Some(item) = joint.strip_prefix(',').filter(|_| word.after.starts_with(['"', '\'', '\\'])) {
        // The next in a list of arguments, as in `["--password", "…"]` and `setenv("API_KEY", "…")`.
        let evidence = if is_option || word.gap.contains('(') { name.when_assigned() } else { Evidence::Weak };
        return Some(Value::at(skip_spaces(item))).filter(|item| item.is_quoted)?.secret(evidence);
    }
    // npm puts a registry's address before the name.
    let is_set = (is_among(word.previous, SETTERS) || word.gap.ends_with("/:")) && word.text.contains(['_', '-', '.']);
    let next = Value::next(word.after.trim_start_matches(if is_set { &QUOTES[..] } else { &[] }))?;
    if is_option || is_set {
        return next.secret(name.when_assigned()).filter(|_| !next.is_option());
    }
    in_sentence(word, name, next)
}

/// What follows an assignment's or a comparison's operator at the start of `joint`.
fn after_operator(joint: &str) -> Option<&str> {
    const OPERATORS: [&str; 10] = ["===", "==", "!=", "=>", ":=", "?=", "=", ":** ", ":", "："];
    const TYPES: [&str; 4] = ["string", "String", "str", "&str"];
    let from =
        OPERATORS.iter().find_map(|operator| joint.strip_prefix(operator)).filter(|_| !joint.starts_with("::"))?;
    let from = skip_spaces(from);
    // A declaration has its type first, and a YAML block begins on the next line.
    match TYPES.iter().find_map(|name| from.strip_prefix(name)).filter(|rest| !rest.starts_with(char::is_alphanumeric))
    {
        Some(rest) if joint.starts_with(": ") => skip_spaces(rest).strip_prefix('=').map(skip_spaces),
        _ => Some(
            ["|\n", "|-\n", ">\n", ">-\n"].iter().find_map(|mark| from.strip_prefix(mark)).map_or(from, skip_spaces),
        ),
    }
}

fn assigned<'a>(word: &Word<'a>, name: Name, from: &'a str) -> Option<&'a str> {
    if from.starts_with(['(', '[']) && from[1..].starts_with(QUOTES) {
        return arguments(name, from);
    }
    let value = Value::at(from);
    // In `grep "password=" file` the quote closes a string.
    if value.is_quoted && value.text.starts_with(' ') && word.gap.ends_with(QUOTES) {
        return None;
    }
    // These values have several words.
    if !value.is_quoted && ends_in(word.text, &["authorization", "cookie", "passphrase", "mnemonic"]) {
        let is_line = word.after.starts_with(':');
        return Some(if is_line { until(from, |end| QUOTES.contains(&end) || end == '\n') } else { value.text });
    }
    value.secret(if word.gap.ends_with(['?', '&']) { Evidence::Strong } else { name.when_assigned() })
}

/// The strings in the brackets at the start of `text`, as in `PASSWORD('…')` and `auth=("me", "…")`.
fn arguments(name: Name, text: &str) -> Option<&str> {
    let first = Some(Value::at(&text[1..])).filter(|first| first.is_quoted)?;
    match first.rest.strip_prefix(',').map(|rest| Value::at(skip_spaces(rest))).filter(|second| second.is_quoted) {
        Some(second) if name == Name::Hint => second.secret(Evidence::Fair),
        Some(second) => Some(&text[1..text.len() - second.rest.len()]),
        None => first.secret(name.when_assigned()),
    }
}

/// As in `PASSWORD '…'`, "with password hunter2", "my password is …" and "the token for staging is …".
fn in_sentence<'a>(word: &Word<'a>, name: Name, next: Value<'a>) -> Option<&'a str> {
    /// How many words may say whose secret it is.
    const MOST_BETWEEN: usize = 6;
    let links = |value: &Value| is_among(value.text, &["is", "is:", "was", "are", "to", "as", "=", "-"]);
    if links(&next) {
        let value = Value::next(next.rest)?;
        let said = value.text.trim_end_matches(['.', ',', '?', '!']);
        let is_remark = is_among(said, REMARKS) || ends_in(said, &["ed", "ing", "ly"]);
        let is_stated = name == Name::Password && next.text.starts_with("is") && !is_remark;
        let is_sure = is_stated || (value.is_quoted && name > Name::Hint);
        return value.secret(if is_sure { Evidence::Fair } else { Evidence::Weak });
    }
    if is_among(next.text, &["for", "of", "on"]) {
        let mut words = core::iter::successors(Some(next), |value| Value::next(value.rest)).take(MOST_BETWEEN + 1);
        words.find(|value| links(value) || value.text.ends_with(':'))?;
        return words.next()?.secret(Evidence::Weak);
    }
    // Alone, "key" and "pass" are everyday words.
    let is_noun = name >= Name::Secret
        || matches!(word.text, "pw" | "login" | "auth")
        || is_among(word.previous, &["api", "access", "secret"]);
    // As in `kubectl get secret NAME`.
    let is_noun = is_noun && !matches!(word.previous, "get" | "describe" | "delete" | "edit");
    let evidence = if next.is_quoted && name >= Name::Secret { Evidence::Fair } else { Evidence::Weak };
    next.secret(evidence).filter(|_| is_noun && !next.is_option())
}
