//! The user's desktop: notifications and the browser.
//!
//! Each system's own program does the work. A library would be loaded by every hook, for something that happens a
//! few times an hour. Text reaches that program as arguments or variables, never as part of a script.

use super::spawn;
use crate::base::{markup, text::Text};
use anyhow::Context;
use std::{path::PathBuf, process::Command, time::Duration};

/// PowerShell can take several seconds to start.
const TIMEOUT: Duration = Duration::from_secs(15);

const FAILURE: &str = if cfg!(target_os = "linux") {
    "can't show a notification, which takes a desktop and libnotify's notify-send"
} else {
    "can't show a notification"
};

/// Shows a notification, and blocks until the desktop has taken it.
pub fn notify(title: &Text, body: &Text) -> anyhow::Result<()> {
    let notifier = if cfg!(windows) {
        windows_notifier
    } else if cfg!(target_os = "macos") {
        macos_notifier
    } else {
        linux_notifier
    };
    spawn::output_within(&mut notifier(title, body), TIMEOUT).map(drop).context(FAILURE)
}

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
pub use super::foreground::program_in_front;

#[cfg(unix)]
fn opener() -> Command {
    let in_wsl = std::env::var_os("WSL_DISTRO_NAME").is_some();
    Command::new(if cfg!(target_os = "macos") {
        "open"
    } else if in_wsl {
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

/// All three are built everywhere, so that each is tested wherever the tests run.
pub fn linux_notifier(title: &Text, body: &Text) -> Command {
    // notify-send expands backslash escapes in the body, and the desktop then reads it as markup. The title is plain.
    let body = markup::escape(&body.replace('\\', r"\\"));
    let mut command = Command::new("notify-send");
    command.args(["--app-name=andon", "--", title, &body]);
    command
}

pub fn macos_notifier(title: &Text, body: &Text) -> Command {
    const SCRIPT: &str = "on run argv\ndisplay notification (item 3 of argv) with title (item 2 of argv)\nend run";
    let mut command = Command::new("osascript");
    // The first argument ends the options, whatever the title starts with.
    command.args(["-e", SCRIPT, "andon", title, body]);
    command
}

pub fn windows_notifier(title: &Text, body: &Text) -> Command {
    // A toast must come from a registered application, so it borrows PowerShell's id.
    const SCRIPT: &str = "$ErrorActionPreference = 'Stop'; \
        $toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; \
        $toast = $toasts::GetTemplateContent('ToastText02'); \
        $lines = $toast.GetElementsByTagName('text'); \
        $lines.Item(0).InnerText = [string]$env:ANDON_TITLE; \
        $lines.Item(1).InnerText = [string]$env:ANDON_BODY; \
        $id = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe'; \
        $toasts::CreateToastNotifier($id).Show([Windows.UI.Notifications.ToastNotification]::new($toast))";
    let mut command = Command::new("powershell.exe");
    command.args(["-NoProfile", "-NonInteractive", "-Command", SCRIPT]);
    command.env("ANDON_TITLE", title.as_str()).env("ANDON_BODY", body.as_str());
    command
}
