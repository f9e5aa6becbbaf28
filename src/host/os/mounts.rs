//! The file systems that another machine or program serves, and so can stop answering. Listing them touches none.

use super::files;
use std::{
    fs::File,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::OnceLock,
};

static LOCK_DIR: OnceLock<PathBuf> = OnceLock::new();

/// Names the directory for the locks that all of andon's commands share.
pub fn keep_locks_in(directory: &Path) {
    LOCK_DIR.get_or_init(|| directory.into());
}

pub struct Mount {
    pub path: PathBuf,
    /// A word that tells it from other mounts, and on Linux from an earlier one at the same path.
    pub id: String,
    /// A wait on it can't be ended even by a kill, as with FUSE once the server has taken the request.
    unkillable: bool,
}

impl Mount {
    /// A thread in a wait that can't be killed keeps its whole process from ending, with every lock and pipe still
    /// open. So on such a mount another process looks at `path` first, and this thread only waits for that process.
    pub fn wait_for_answer(&self, path: &Path) {
        if self.unkillable {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", r#"if [ -f "$1" ]; then read -r line < "$1"; else cd "$1"; fi"#, "andon"]).arg(path);
            shell.env_clear().current_dir("/").stdout(Stdio::null()).stderr(Stdio::null());
            shell.stdin(self.lock().map_or_else(Stdio::null, Stdio::from)).status().ok();
        }
    }

    /// The process that looks holds this lock, so that all of andon's commands together leave only one behind.
    fn lock(&self) -> Option<File> {
        let path = LOCK_DIR.get()?.join(format!("mount-{}.lock", self.id));
        let file = files::create_private_file(&path).or_else(|_| File::open(&path)).ok()?;
        file.lock().is_ok().then_some(file)
    }
}

#[cfg(target_os = "linux")]
pub fn networked() -> Vec<Mount> {
    /// How the names of their types begin.
    const KILLABLE: [&str; 8] = ["nfs", "cifs", "smb", "ceph", "afs", "lustre", "gpfs", "beegfs"];
    const UNKILLABLE: [&str; 4] = ["fuse", "virtiofs", "9p", "vboxsf"];
    const ESCAPES: [(&str, &str); 4] = [(r"\040", " "), (r"\011", "\t"), (r"\012", "\n"), (r"\134", r"\")];

    let table = std::fs::read("/proc/self/mountinfo").unwrap_or_default();
    let mount = |line: &str| {
        let mut fields = line.split(' ');
        let (id, path) = (fields.nth(2)?.replace(':', "-"), fields.nth(1).filter(|path| *path != "/")?);
        let kind = fields.skip_while(|field| *field != "-").nth(1)?;
        let is_among = |kinds: &[&str]| kinds.iter().any(|start| kind.starts_with(start));
        let path = || ESCAPES.iter().fold(path.to_owned(), |path, (code, plain)| path.replace(code, plain)).into();
        let unkillable = is_among(&UNKILLABLE);
        (unkillable || is_among(&KILLABLE)).then(|| Mount { path: path(), id, unkillable })
    };
    String::from_utf8_lossy(&table).lines().filter_map(mount).collect()
}

#[cfg(target_os = "macos")]
pub fn networked() -> Vec<Mount> {
    use std::{ffi::OsString, os::unix::ffi::OsStringExt};
    const MOST_MOUNTS: usize = 256;

    let mut table = Vec::<libc::statfs>::with_capacity(MOST_MOUNTS);
    let bytes = (MOST_MOUNTS * size_of::<libc::statfs>()) as libc::c_int;
    // SAFETY: The buffer has room for `bytes`, and the call returns how many entries it has filled.
    unsafe {
        let filled = libc::getfsstat(table.as_mut_ptr(), bytes, libc::MNT_NOWAIT);
        table.set_len(usize::try_from(filled).unwrap_or(0).min(MOST_MOUNTS));
    }
    let mount = |entry: &libc::statfs| {
        let name = entry.f_mntonname.iter().map(|&byte| byte as u8).take_while(|&byte| byte != 0).collect();
        let path = PathBuf::from(OsString::from_vec(name));
        Mount { id: super::dirs::fingerprint(&path), path, unkillable: true }
    };
    table.iter().filter(|entry| entry.f_flags & libc::MNT_LOCAL as u32 == 0).map(mount).collect()
}

/// Windows itself gives up on a share that does not answer.
#[cfg(windows)]
pub fn networked() -> Vec<Mount> {
    Vec::new()
}
