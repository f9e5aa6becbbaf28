//! Keeps a copy of each good config file, so that a mistake stays harmless even over a restart of the daemon.

use crate::{
    base::text::Text,
    host::{os::draft::Draft, paths::Paths, text_file},
};
use std::{io, path::Path};

/// Far more than anyone writes by hand.
pub const LARGEST_FILE: u64 = 1 << 20;

/// The file at `path`, or else its last good version and what is wrong with this one.
pub fn read<T: Default>(
    paths: &Paths,
    path: &Path,
    parse: impl Fn(&str, &Path) -> Result<T, Text>,
) -> (T, Option<Text>) {
    let copy = paths.state_dir.join(path.file_name().unwrap_or_default()).with_added_extension("last-good");
    let last_good = text_file::read(&copy, LARGEST_FILE).unwrap_or_default();
    let text = match text_file::read(path, LARGEST_FILE) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        read => read.map_err(|error| Text::from(format!("{}: {error}", path.display()))),
    };
    match text.and_then(|text| Ok((parse(&text, path)?, text))) {
        Ok((value, text)) => {
            if text != last_good {
                // Without the copy, the defaults are what a mistake falls back on.
                paths.create_state_dir().and_then(|()| Draft::of(&copy, &text)?.replace()).ok();
            }
            (value, None)
        }
        Err(problem) => (parse(&last_good, &copy).unwrap_or_default(), Some(problem)),
    }
}
