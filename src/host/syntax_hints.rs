//! Names the slips in a hand-written file that a parser describes badly, or blames on the next token.

/// What pasting from a web page, a chat or a word processor has left in a line that doesn't parse.
pub fn pasted(line: &str) -> Option<&'static str> {
    let outside_strings: String = line.split(['"', '\'']).step_by(2).collect();
    let syntax = outside_strings.split('#').next().unwrap_or_default();
    if syntax.trim_start().starts_with("```") {
        Some("this is a Markdown code fence; remove it")
    } else if syntax.contains(['“', '”', '‘', '’']) {
        Some("it has curly quotes; type straight ones")
    } else if syntax.contains(|c: char| !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')) {
        Some("it has a no-break or invisible space; type the line again")
    } else {
        None
    }
}

/// Why `text` is not the JSON that was wanted, with the line.
pub fn in_json(text: &str, error: &serde_json::Error) -> String {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let (before, after) = text.split_at(text.floor_char_boundary(line_start + error.column().saturating_sub(1)));
    let before = before.trim_ascii_end();
    let slip = if before.ends_with(',') && after.starts_with(['}', ']']) {
        return format!("line {}: JSON allows no trailing comma", before.lines().count());
    } else if after.starts_with("//") || after.starts_with("/*") {
        Some("JSON allows no comments")
    } else if error.to_string().starts_with("invalid escape") {
        Some(r"a backslash must be doubled, as in C:\\Users")
    } else {
        text[line_start..].lines().next().and_then(pasted)
    };
    slip.map_or_else(|| format!("invalid JSON: {error}"), |slip| format!("line {}: {slip}", error.line()))
}
