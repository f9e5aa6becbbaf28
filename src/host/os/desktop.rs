//! The user's desktop: the browser, and what is known of other programs there.

use super::spawn;
use std::{path::PathBuf, process::Command};

/// Asks the default browser to show a page. Nothing says whether it did, so the caller prints the address too.
pub fn open_url(url: &str) {
    spawn::detached(opener().arg(url)).ok();
}

/// Where the system keeps the notifications that it has shown. Only Windows lets us read them.
pub fn notification_database() -> Option<PathBuf> {
    let base = super::dirs::state_home().ok().filter(|_| cfg!(windows))?;
    Some(base.join(r"Microsoft\Windows\Notifications\wpndatabase.db"))
}

/// The path of the program whose window is in front. Known only on Windows.
#[cfg(unix)]
pub fn program_in_front() -> Option<String> {
    None
}

#[cfg(windows)]
pub use super::user32::program_in_front;

/// Whether the desktop is that of Windows. A service lacks the variable, and a container shares the kernel but has no
/// way to run Windows' programs.
pub fn is_wsl() -> bool {
    let kernel = || std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default().to_lowercase();
    let is_named = std::env::var_os("WSL_DISTRO_NAME").is_some();
    cfg!(target_os = "linux")
        && (is_named || (kernel().contains("microsoft") && std::path::Path::new("/run/WSL").exists()))
}

#[cfg(unix)]
fn opener() -> Command {
    Command::new(if cfg!(target_os = "macos") {
        "open"
    } else if is_wsl() {
        "explorer.exe"
    } else {
        "xdg-open"
    })
}

#[cfg(windows)]
fn opener() -> Command {
    let mut command = Command::new(spawn::system::system_dir().join("rundll32.exe"));
    command.arg("url.dll,FileProtocolHandler");
    command
}
