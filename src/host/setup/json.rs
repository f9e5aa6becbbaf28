//! Edits JSON text in place, so that every byte outside an edit stays as its author left it.
//!
//! Removing what was appended gives back the same text. This module knows nothing of what the JSON means.

use crate::host::syntax_hints;
use anyhow::{Result, bail};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::{fmt, ops::Range};

const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// Where a value is in the text. Any edit makes it stale.
pub type Span = Range<usize>;

/// A valid JSON object.
#[derive(Clone, Debug)]
pub struct Json(String);

/// A member of an object or an element of an array.
#[derive(Clone, Debug)]
pub struct Item {
    pub key: Option<String>,
    pub value: Span,
    start: usize,
    container: Span,
}

impl Json {
    /// A blank text counts as an empty object.
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim_matches(WHITESPACE).is_empty() {
            return Ok(Self("{}\n".into()));
        }
        let json = match serde_json::from_str::<&RawValue>(text) {
            Ok(_) => Self(text.into()),
            Err(error) => bail!("{}", syntax_hints::in_json(text, &error)),
        };
        json.expect(&json.root(), '{', "the whole file")?;
        Ok(json)
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn root(&self) -> Span {
        self.span_of(self.0.trim_matches(WHITESPACE))
    }

    /// Fails, naming the line, unless the value starts with this bracket.
    pub fn expect(&self, value: &Span, bracket: char, what: &str) -> Result<()> {
        if !self.0[value.clone()].starts_with(bracket) {
            let line = self.0[..value.start].matches('\n').count() + 1;
            bail!("line {line}: {what} should be {}", if bracket == '{' { "an object" } else { "an array" });
        }
        Ok(())
    }

    /// Empty for anything but an object or an array.
    pub fn items(&self, container: &Span) -> Vec<Item> {
        let items = serde_json::Deserializer::from_str(&self.0[container.clone()]).deserialize_any(RawItems);
        let item = |(key, value): (Option<&RawValue>, &RawValue)| Item {
            key: key.and_then(|key| serde_json::from_str(key.get()).ok()),
            value: self.span_of(value.get()),
            start: self.span_of(key.unwrap_or(value).get()).start,
            container: container.clone(),
        };
        items.unwrap_or_default().into_iter().map(item).collect()
    }

    /// Empty for anything but an array.
    pub fn elements(&self, array: &Span) -> Vec<Item> {
        if self.0[array.clone()].starts_with('[') { self.items(array) } else { Vec::new() }
    }

    /// Of two members with one key, the later counts, as it does in JavaScript.
    pub fn member(&self, object: &Span, key: &str) -> Option<Item> {
        self.items(object).into_iter().rfind(|item| item.key.as_deref() == Some(key))
    }

    /// A member's value, if it is there and of that type.
    pub fn get<T: serde::de::DeserializeOwned>(&self, object: &Span, key: &str) -> Option<T> {
        serde_json::from_str(&self.0[self.member(object, key)?.value]).ok()
    }

    /// The value of a member of the root, which is added as an empty object if it is missing.
    pub fn object_in_root(&mut self, key: &str) -> Span {
        match self.member(&self.root(), key) {
            Some(member) => member.value,
            None => {
                self.append(&self.root(), &format!("{}: {{}}", quote(key)));
                self.object_in_root(key)
            }
        }
    }

    pub fn replace(&mut self, value: &Span, json: &str) {
        self.0.replace_range(value.clone(), json);
    }

    /// Adds one line of JSON as the last item, laid out like the item before it.
    pub fn append(&mut self, container: &Span, item: &str) {
        if let Some(last) = self.items(container).pop() {
            let space = match self.line_break_before(last.start) {
                "" => " ",
                space => space,
            };
            return self.0.insert_str(last.value.end, &format!(",{space}{item}"));
        }
        let root = self.root();
        let step = self.items(&root).first().map_or("\n  ", |first| self.line_break_before(first.start));
        let filling = if step.is_empty() {
            item.to_owned()
        } else {
            let newline = if self.0.contains("\r\n") { "\r\n" } else { "\n" };
            let line = self.0[..container.start].rsplit('\n').next().unwrap_or_default();
            let margin = line.strip_suffix(line.trim_start_matches(WHITESPACE)).unwrap_or_default();
            format!("{newline}{margin}{}{item}{newline}{margin}", step.trim_start_matches(['\r', '\n']))
        };
        self.0.replace_range(container.start + 1..container.end - 1, &filling);
    }

    pub fn remove(&mut self, item: &Item) {
        let items = self.items(&item.container);
        let before = items.iter().rfind(|other| other.start < item.start);
        let after = items.iter().find(|other| other.start > item.start);
        let gone = match (before, after) {
            (Some(before), _) => before.value.end..item.value.end,
            (None, Some(after)) => item.start..after.start,
            (None, None) => item.container.start + 1..item.container.end - 1,
        };
        self.0.replace_range(gone, "");
    }

    /// The line break and indentation before an item. Empty if it doesn't start a line.
    fn line_break_before(&self, start: usize) -> &str {
        let before = &self.0[..start];
        let space = &before[before.trim_end_matches(WHITESPACE).len()..];
        space.rfind("\r\n").or_else(|| space.rfind('\n')).map_or("", |at| &space[at..])
    }

    fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.0.as_ptr().addr();
        start..start + part.len()
    }
}

pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

struct RawItems;

impl<'a> Visitor<'a> for RawItems {
    type Value = Vec<(Option<&'a RawValue>, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose())
            .map(|member| member.map(|(key, value)| (Some(key), value)))
            .collect()
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut elements: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| elements.next_element().transpose())
            .map(|element| element.map(|value| (None, value)))
            .collect()
    }
}
