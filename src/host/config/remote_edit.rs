//! Adds and removes `[[remotes]]` in the text of `config.toml`. Comments, layout and line ends stay.

use super::{Config, Remote, Route, Schema};
use anyhow::{Context, anyhow, ensure};
use std::path::Path;
use toml_edit::{
    Array, ArrayOfTables, DocumentMut, RawString, Table, value,
    visit_mut::{self, VisitMut},
};

/// `text` with `remote` at its end. `path` is only named in messages.
pub fn with(text: &str, path: &Path, schema: &Schema, remote: &Remote) -> anyhow::Result<String> {
    let (mut document, name) = (open(text, path, schema)?, remote.name.as_str());
    let mut entry = Table::from_iter([("name", name)]);
    match &remote.route {
        Route::Ssh(host) => entry["ssh"] = value(host),
        Route::Command(words) => entry["command"] = value(Array::from_iter(words)),
    }
    // The comments at the end of the file stay above the new entry.
    entry.decor_mut().set_prefix([raw(Some(document.trailing())), gap_after(text)].concat());
    entry.set_position(Some(isize::MAX));
    document.set_trailing("");
    let entries = entries(&mut document)?;
    ensure!(entries.iter().all(|entry| name_of(entry) != Some(name)), "there is already a remote called `{name}`");
    entries.push(entry);
    Ok(with_line_ends_of(text, &document))
}

/// `text` without the lines of the entry called `name`. Comments above and below it stay.
pub fn without(text: &str, path: &Path, schema: &Schema, name: &str) -> anyhow::Result<String> {
    let mut document = open(text, path, schema)?;
    let entries = entries(&mut document)?;
    let index = entries.iter().position(|entry| name_of(entry) == Some(name)).with_context(|| {
        match &entries.iter().filter_map(name_of).collect::<Vec<_>>()[..] {
            [] => format!("no remote is called `{name}`; there are none"),
            names => format!("no remote is called `{name}`; there are: {}", names.join(", ")),
        }
    })?;
    let mut heir = Heir(Some(entries.remove(index)));
    heir.visit_document_mut(&mut document);
    if let Some(removed) = heir.0 {
        document.set_trailing(joined(&removed, raw(Some(document.trailing()))));
    }
    let edited = with_line_ends_of(text, &document);
    Ok(if text.ends_with('\n') { edited } else { edited.trim_end_matches(['\r', '\n']).into() })
}

/// What leaves one blank line between `text` and a table below it.
pub fn gap_after(text: &str) -> &'static str {
    match text.chars().next_back() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    }
}

/// Holds a removed table until it finds the next one in the file, which takes over the comments above it.
struct Heir(Option<Table>);

impl VisitMut for Heir {
    fn visit_table_mut(&mut self, table: &mut Table) {
        if let Some(removed) = self.0.take_if(|removed| removed.position().map(|at| at + 1) == table.position()) {
            let prefix = joined(&removed, raw(table.decor().prefix()));
            table.decor_mut().set_prefix(prefix);
        }
        visit_mut::visit_table_mut(self, table);
    }
}

/// The lines above `removed` and then those `below` it, less one of the two blank lines around it.
fn joined(removed: &Table, below: &str) -> String {
    let mut above: Vec<_> = raw(removed.decor().prefix()).trim_end_matches([' ', '\t']).split_inclusive('\n').collect();
    above.pop_if(|line| line.trim().is_empty() && below.lines().next().is_none_or(str::is_empty));
    above.concat() + below
}

/// Refuses a file with a mistake, since an edit would not take effect.
fn open(text: &str, path: &Path, schema: &Schema) -> anyhow::Result<DocumentMut> {
    Config::parse(text, path, schema).map_err(|problem| anyhow!(problem))?;
    Ok(text.parse()?)
}

/// Every entry, even one that is disabled.
fn entries(document: &mut DocumentMut) -> anyhow::Result<&mut ArrayOfTables> {
    let entries = document.entry("remotes").or_insert(toml_edit::array()).as_array_of_tables_mut();
    entries.context("its remotes are written as `remotes = [...]`, not as `[[remotes]]` tables; edit them by hand")
}

fn name_of(entry: &Table) -> Option<&str> {
    entry.get("name")?.as_str()
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

/// toml_edit ends each line with a line feed alone.
fn with_line_ends_of(original: &str, document: &DocumentMut) -> String {
    document.to_string().replace("\r\n", "\n").replace('\n', if original.contains("\r\n") { "\r\n" } else { "\n" })
}
