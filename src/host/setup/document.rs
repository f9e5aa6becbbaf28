//! A text file that belongs to the user, read once and replaced whole or not at all.

use crate::{
    host::os::{self, draft::Draft},
    model::secrets,
};
use anyhow::{Context, Result, bail, ensure};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// Settings with thousands of permission rules stay under one megabyte.
const LARGEST_FILE: u64 = 16 << 20;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

const BOM: &str = "\u{feff}";

#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    /// `None` if there is no such file.
    content: Option<String>,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let content = read_text(path).with_context(|| format!("can't read {}", path.display()))?;
        Ok(Self { path: path.into(), content })
    }

    /// All of the file, if it exists.
    pub fn content(&self) -> Option<&str> {
        self.content.as_deref()
    }

    /// The file without its byte-order mark. Empty if it doesn't exist.
    pub fn text(&self) -> &str {
        self.content().unwrap_or_default().trim_start_matches(BOM)
    }

    /// Says which file an error is about, and that nothing has happened to it.
    pub fn untouched(&self) -> String {
        format!("{} was left untouched", self.path.display())
    }

    /// Keeps the file's links, mode, owner and byte-order mark. Fails if it has changed since it was read.
    pub fn replace(&self, text: &str) -> Result<()> {
        self.write_beside_and_rename(text).with_context(|| self.untouched())
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_file(&self.path).with_context(|| format!("can't remove {}", self.path.display()))
    }

    /// What [`replace`](Self::replace) would change, as a unified diff with likely secrets masked.
    pub fn diff(&self, text: &str) -> String {
        let changes = similar::TextDiff::from_lines(self.text(), text).unified_diff().context_radius(1).to_string();
        // Settings can hold API keys, and a diff gets pasted into bug reports.
        let printable = |line: &str| format!("{}\n", secrets::mask(&line.replace('\t', "    ")));
        format!("--- {0}\n+++ {0}\n{1}", self.path.display(), changes.lines().map(printable).collect::<String>())
    }

    fn write_beside_and_rename(&self, text: &str) -> Result<()> {
        let target = follow_links(&self.path);
        let directory = target.parent().context("it has no directory")?;
        if !directory.exists() {
            os::files::create_private_dir(directory)?;
        }
        let marks = self.content().and_then(|content| content.strip_suffix(self.text())).unwrap_or_default();
        let draft = Draft::of(&target, [marks, text].concat())
            .with_context(|| format!("can't write in {}", directory.display()))?;
        if self.content.is_some() {
            let metadata = fs::metadata(&target)?;
            ensure!(!metadata.permissions().readonly(), "it is read-only");
            os::files::copy_access(&metadata, draft.file())?;
        }
        let draft = draft.synced()?;
        ensure!(read_text(&target)? == self.content, "another program changed it just now; try again");
        Ok(draft.replace()?)
    }
}

fn read_text(path: &Path) -> Result<Option<String>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        metadata => metadata?,
    };
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(metadata.len() <= LARGEST_FILE, "it is larger than {} MiB", LARGEST_FILE >> 20);
    let bytes = fs::read(path)?;
    ensure!(!matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]), "it is UTF-16; save it as UTF-8");
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Some(text)),
        Err(error) => {
            let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
            bail!("line {line} is not UTF-8; save it as UTF-8")
        }
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that doesn't exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_else(|| path.into())
}
