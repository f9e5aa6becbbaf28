//! Takes the marks out of Markdown, and leaves its words and lines. What only looks like a mark stays, as in `*.rs`,
//! `a * b` and `snake_case`, and so does all that is written as code.

use alloc::{string::String, vec::Vec};

/// How far ahead the end of a span is looked for, which keeps the work linear.
const LONGEST_SPAN: usize = 512;

pub fn strip(markdown: &str) -> String {
    let (mut plain, mut fence) = (String::with_capacity(markdown.len()), None);
    for line in markdown.lines() {
        let text = line.trim();
        match fence {
            Some(open) if text.starts_with(open) && text.trim_matches(['`', '~']).is_empty() => fence = None,
            Some(_) => plain.extend([line, "\n"]),
            None if fence_of(text).is_some() => fence = fence_of(text),
            None if is_rule(text) => {}
            None => {
                plain.push_str(&line[..line.len() - line.trim_start().len()]);
                block(text, &mut plain);
                plain.push('\n');
            }
        }
    }
    plain
}

/// The marks with which `line` opens a block of code.
fn fence_of(line: &str) -> Option<&str> {
    Some(run(line)).filter(|run| run.len() >= 3 && run.starts_with(['`', '~']) && !line[run.len()..].contains('`'))
}

/// A line across the page, or under a heading or a table's head.
fn is_rule(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|character| "-=*_|: ".contains(character))
}

/// One line of a quotation, heading, list, table or paragraph.
fn block(line: &str, plain: &mut String) {
    let line = if line == ">" { "" } else { line.trim_start_matches("> ") };
    if let Some(heading) = line.trim_start_matches('#').strip_prefix(' ') {
        inline(heading, plain);
    } else if let Some(item) = line.strip_prefix(['-', '*', '+']).and_then(|rest| rest.strip_prefix(' ')) {
        plain.push_str("• ");
        inline(item, plain);
    } else if let Some(row) = line.strip_prefix('|').and_then(|rest| rest.strip_suffix('|')) {
        inline(&row.split(" | ").map(str::trim).collect::<Vec<_>>().join(" · "), plain);
    } else {
        inline(line, plain);
    }
}

fn inline(mut text: &str, plain: &mut String) {
    while let Some(at) = text.find(['`', '*', '_', '~', '[', '\\']) {
        plain.push_str(&text[..at]);
        text = &text[at..];
        let (near, marks) = (&text[..text.floor_char_boundary(LONGEST_SPAN)], run(text));
        let starts_word = plain.chars().next_back().is_none_or(|before| !is_in_name(before));
        let span = match marks.as_bytes()[0] {
            b'`' => code(near),
            b'\\' => near[1..].starts_with(['*', '_', '`']).then(|| (&near[1..2], 2)).filter(|_| marks.len() == 1),
            b'[' if starts_word => link(near),
            b'*' if starts_word || marks.len() > 1 => emphasis(near),
            b'_' | b'~' if starts_word && marks != "~" => emphasis(near),
            _ => None,
        };
        match span {
            Some((content, _)) if marks.starts_with(['`', '\\']) => plain.push_str(content),
            Some((content, _)) => inline(content, plain),
            None => plain.push_str(marks),
        }
        text = &text[span.map_or(marks.len(), |(_, length)| length)..];
    }
    plain.push_str(text);
}

/// What stands between a span's marks, and the length of it all.
type Span<'a> = Option<(&'a str, usize)>;

fn code(text: &str) -> Span<'_> {
    enclosed(text, |_, _| true).map(|(content, length)| (content.trim(), length))
}

fn emphasis(text: &str) -> Span<'_> {
    enclosed(text, |content, after| {
        // As in `__init__.py`.
        let name_goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(is_in_name) || after.starts_with('(');
        content.trim() == content && (text.starts_with("**") || !name_goes_on)
    })
}

/// Up to the next run of the same marks that `closes` it, judging by the content and by what follows.
fn enclosed(text: &str, closes: impl Fn(&str, &str) -> bool) -> Span<'_> {
    let marks = run(text);
    let mut at = marks.len();
    loop {
        at += text[at..].find(&marks[..1])?;
        let (content, end) = (&text[marks.len()..at], at + run(&text[at..]).len());
        // `**/*.rs` and `*/tests` are patterns.
        if end - at == marks.len() && closes(content, &text[end..]) && !(marks.contains('*') && content.ends_with('/'))
        {
            return Some((content, end));
        }
        at = end;
    }
}

fn link(text: &str) -> Span<'_> {
    let (words, rest) = text[1..].split_once(']')?;
    let (_address, after) = rest.strip_prefix('(')?.split_once(')')?;
    Some((words, text.len() - after.len()))
}

/// The first character, as often as it stands there.
fn run(text: &str) -> &str {
    let rest = text.chars().next().map_or("", |first| text.trim_start_matches(first));
    &text[..text.len() - rest.len()]
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '/'
}
