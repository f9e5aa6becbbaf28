//! Secrets that are known by their own look, whatever program takes them.

use super::{names, scan::Word, until};

/// How the keys of well-known services begin.
#[rustfmt::skip]
const KEY_PREFIXES: &[&str] = &[
    "sk-", "sk_", "rk_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "glrt-", "xox", "xapp-", "AKIA",
    "ASIA", "AIza", "ya29.", "GOCSPX-", "npm_", "pypi-", "hf_", "eyJ", "whsec_", "dop_v1_", "SG.", "AGE-SECRET-", "hvs.",
    "dckr_pat_", "shpat_", "sbp_", "dapi", "tskey-", "lin_api_", "sntrys_", "pul-", "PMAK-",
];

/// Shorter words that begin like a key, such as `npm_config`, are ordinary words.
const SHORTEST_KEY: usize = 16;

/// How generated words begin that are ids or digests.
const ID_PREFIXES: &[&str] =
    &["toolu_", "srvtoolu_", "call_", "msg_", "req_", "ses_", "mcp__", "sha1-", "sha256-", "sha384-", "sha512-"];

/// Shorter runs of letters and digits can't be told from abbreviations, or from the end of a temporary file's name.
const SHORTEST_RUN: usize = 12;

/// Shorter base64 with a slash in it can't be told from a path.
const SHORTEST_WITH_SLASH: usize = 24;

/// The [`oddness`] that a run must add up to. Random text gains about 2 with each character, and words lose.
const LEAST_ODDNESS: i32 = 12;

/// The consonants that often stand together in English and in code.
const CLUSTERS: &[u8] = b"bl br cc ch ck cl cr ct dd dl dr ds ff fl fr ft gg gh gl gn gr ht ks ld ll ls lt mb mm mp ms nc nd \
    nf ng nk nn ns nt nv ph pl pp pr ps pt rc rd rg rk rl rm rn rr rs rt rv sc sh sk sl sp ss st sw tc th tl tr ts tt wh wn wr";

pub fn secret<'a>(word: &Word<'a>, in_url: bool) -> Option<&'a str> {
    let text = word.text;
    if text == "PRIVATE" && [" KEY-----", " KEY BLOCK-----"].iter().any(|end| word.after.starts_with(end)) {
        return Some(&word.after[1..]);
    }
    let is_key = |rest: &str| rest.contains(|character: char| character.is_ascii_digit() || character.is_uppercase());
    if text.len() >= SHORTEST_KEY && KEY_PREFIXES.iter().any(|prefix| text.strip_prefix(prefix).is_some_and(is_key)) {
        return Some(text);
    }
    let is_in_path = !in_url && word.gap.ends_with(['/', '\\']);
    let is_long_run = |run: &str| run.len() >= SHORTEST_RUN && (is_hex_key(run) || is_random(run));
    let whole = (!is_in_path && text.split(is_separator).any(is_long_run)).then_some(text);
    with_symbols(word).filter(|run| whole.is_none() || run.len() > text.len()).or(whole).filter(|_| !is_id(word))
}

fn is_separator(character: char) -> bool {
    matches!(character, '_' | '-' | '.' | '~')
}

/// Base64 and generated passwords hold symbols that part words, so they are judged whole, from their first word.
fn with_symbols<'a>(word: &Word<'a>) -> Option<&'a str> {
    let is_in_run = |character: char| character.is_ascii_alphanumeric() || "+/!#$^@".contains(character);
    let continues = !word.gap.is_empty() && word.gap.chars().all(is_in_run) && !word.previous.is_empty();
    if continues || word.gap.ends_with('\\') {
        return None;
    }
    let run = until(word.onwards, |character| !is_in_run(character));
    let shortest = if run.contains('/') { SHORTEST_WITH_SLASH } else { SHORTEST_RUN };
    // Paths have few capitals.
    let is_mixed = || 5 * run.bytes().filter(u8::is_ascii_uppercase).count() >= run.len();
    (run.len() >= shortest && is_mixed() && is_random(run)).then_some(run)
}

fn is_id(word: &Word) -> bool {
    let is_named_id = names::parts(word.previous).last().is_some_and(|(_, part)| super::is_among(part, &["id", "sha"]));
    let is_its_value = word.gap.is_empty() || word.gap.contains([':', '=']) || word.previous.starts_with("--");
    (is_named_id && is_its_value) || ID_PREFIXES.iter().any(|prefix| word.text.starts_with(prefix))
}

fn is_hex(run: &str) -> bool {
    run.strip_prefix("0x").unwrap_or(run).bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Commit ids and digests have 40 or 64 digits, or are shortened to far fewer. Many services' keys have 32 or 48.
fn is_hex_key(run: &str) -> bool {
    matches!(run.len(), 32 | 48) && is_hex(run) && run.contains(char::is_alphabetic) && run.contains(char::is_numeric)
}

fn is_random(run: &str) -> bool {
    let kinds =
        [char::is_numeric, char::is_lowercase, char::is_uppercase].iter().filter(|kind| run.contains(**kind)).count();
    kinds > 1
        && !is_hex(run)
        && run.as_bytes().windows(2).map(|pair| oddness(pair[0], pair[1])).sum::<i32>() >= LEAST_ODDNESS
}

/// How much likelier two neighbours are in random text than in an identifier.
fn oddness(first: u8, second: u8) -> i32 {
    let pair = [first, second].map(|letter| letter.to_ascii_lowercase());
    let has = |letters: &[u8]| pair.iter().any(|letter| letters.contains(letter));
    let is_speakable =
        || if has(b"aeiouy") { !has(b"jqz") } else { CLUSTERS.chunks(3).any(|cluster| cluster[..2] == pair) };
    match (first, second) {
        (b'0'..=b'9', b'0'..=b'9') | (b'/', _) | (_, b'/') => 0,
        (b'a'..=b'z', b'a'..=b'z') if is_speakable() => -3,
        (b'A'..=b'Z', b'a'..=b'z') if is_speakable() => -1,
        (b'A'..=b'Z', b'A'..=b'Z') if is_speakable() => 0,
        // An acronym, or a new word.
        (b'A'..=b'Z', b'A'..=b'Z') => 1,
        (b'a'..=b'z', b'A'..=b'Z') => 2,
        (b'A'..=b'Z', b'a'..=b'z') => 4,
        _ => 3,
    }
}
