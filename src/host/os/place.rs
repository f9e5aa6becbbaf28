//! Tells whether two paths are one place, however each is spelt or linked.

use std::path::{Path, PathBuf};

/// Equal for all the spellings of one place, whether or not anything is there now.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(String);

impl Place {
    pub fn of(path: &Path) -> Self {
        Self::as_written(&real(path).to_string_lossy())
    }

    /// Without asking the disk. A path of Windows is known by its form, since WSL reads what Windows wrote.
    pub fn as_written(path: &str) -> Self {
        let path = match is_of_windows(path) {
            true => path.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/").to_lowercase(),
            false => path.into(),
        };
        let mut parts = Vec::new();
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()),
                name => parts.push(name),
            }
        }
        Self(parts.join("/"))
    }
}

fn is_of_windows(path: &str) -> bool {
    cfg!(windows) || matches!(path.as_bytes(), [b'\\', b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..])
}

/// `path` as the system itself spells it, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let resolved = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    let found = path.ancestors().take_while(|above| above.is_absolute()).find_map(resolved);
    found.map_or_else(|| path.into(), |real| real.components().collect())
}

pub fn is_same(one: &Path, other: &Path) -> bool {
    one == other || Place::of(one) == Place::of(other)
}
