//! A directory that the config names, to be compared with the sessions' own.

use crate::host::os::{bounded, dirs};
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Directory(PathBuf);

impl TryFrom<String> for Directory {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let path = dirs::expand_home(written.trim().as_ref());
        if path.has_root() {
            Ok(Self(path))
        } else {
            Err(format!("`{written}` is a relative path; write the whole of it, or begin it with `~/`"))
        }
    }
}

impl Directory {
    /// As it was written, and with its links followed, which is how an agent usually reports it.
    pub fn spellings(&self) -> impl Iterator<Item = String> + use<> {
        let follow = |path: &Path| bounded::follow_links(path, |_| Ok(()));
        let real = bounded::within(bounded::TIMEOUT, &self.0, follow).ok().and_then(Result::ok);
        [self.0.clone()].into_iter().chain(real).map(|path| path.display().to_string())
    }
}
