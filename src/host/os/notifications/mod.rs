//! Desktop notifications, by the best way that this system has.

#[cfg(target_os = "linux")]
mod bus;
pub mod programs;

use super::spawn;
use crate::base::text::Text;
use std::{future, process::Command, time::Duration};

/// PowerShell can take several seconds to start.
pub const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
pub struct Notification {
    /// Up to 16 letters and digits. A later notification with the same tag takes this one's place.
    pub tag: String,
    pub title: Text,
    pub body: Text,
    /// The command that a click runs, where clicks can't be reported by [`Shown::clicked`]. `None` offers no click.
    pub on_click: Option<Vec<String>>,
}

/// A notification that the desktop has taken. Dropping this leaves it there.
pub struct Shown {
    /// What showed it, and what the user should know about that way.
    pub way: &'static str,
    hold: Hold,
}

enum Hold {
    /// It can't be taken back.
    #[cfg_attr(windows, expect(dead_code))]
    None,
    Program(Box<Command>),
    #[cfg(target_os = "linux")]
    Bus(Box<bus::Posted>),
}

impl Shown {
    /// Whether the user clicked it, once there is no more to wait for. Safe to cancel.
    pub async fn clicked(&mut self) -> bool {
        match &mut self.hold {
            Hold::None => false,
            Hold::Program(_) => future::pending().await,
            #[cfg(target_os = "linux")]
            Hold::Bus(posted) => posted.clicked().await,
        }
    }

    pub async fn withdraw(self) -> anyhow::Result<()> {
        match self.hold {
            Hold::None => Ok(()),
            Hold::Program(command) => run(*command).await,
            #[cfg(target_os = "linux")]
            Hold::Bus(posted) => posted.close().await,
        }
    }
}

/// The notification service, or else a `notify-send`, which in a container or WSL is often the user's own script.
#[cfg(target_os = "linux")]
pub async fn show(notification: &Notification) -> anyhow::Result<Shown> {
    const BY_SERVICE: &str = "the desktop's notification service. If you see none, turn off Do Not Disturb";
    const BY_PROGRAM: &str = "notify-send, as no notification service answers. It can't be clicked or withdrawn";
    let desktop = tokio::task::spawn_blocking(super::desktop_env::DesktopEnv::current).await?;
    let no_service = match bus::post(notification, &desktop).await {
        Ok(posted) => return Ok(Shown { way: BY_SERVICE, hold: Hold::Bus(posted.into()) }),
        Err(why) => why,
    };
    let mut notify_send = programs::notify_send(notification);
    desktop.apply(&mut notify_send);
    let no_program = match run(notify_send).await {
        Ok(()) => return Ok(Shown { way: BY_PROGRAM, hold: Hold::None }),
        Err(why) => why,
    };
    if super::desktop::is_wsl() {
        return toast(notification).await;
    }
    anyhow::bail!(
        "{no_service:#}, and {no_program:#}. It takes a desktop with a notification service, such as dunst or mako, \
         or a notify-send of your own on the PATH"
    )
}

#[cfg(target_os = "macos")]
pub async fn show(notification: &Notification) -> anyhow::Result<Shown> {
    const BY_NOTIFIER: &str =
        "terminal-notifier. If you see none, allow it in System Settings > Notifications, and turn off Focus";
    const BY_SCRIPT: &str = "osascript. If you see none, allow Script Editor in System Settings > Notifications. \
        With terminal-notifier installed, a click goes to the session";
    let homebrew = ["/opt/homebrew/bin", "/usr/local/bin"].map(Into::into);
    if let Some(program) = super::dirs::find_program("terminal-notifier", homebrew) {
        let [show, withdraw] = programs::terminal_notifier(&program, notification);
        // One that was built for an older macOS may not start.
        if run(show).await.is_ok() {
            return Ok(Shown { way: BY_NOTIFIER, hold: Hold::Program(withdraw.into()) });
        }
    }
    run(programs::osascript(notification)).await.map(|()| Shown { way: BY_SCRIPT, hold: Hold::None })
}

#[cfg(windows)]
pub async fn show(notification: &Notification) -> anyhow::Result<Shown> {
    toast(notification).await
}

#[cfg(not(target_os = "macos"))]
async fn toast(notification: &Notification) -> anyhow::Result<Shown> {
    const BY_TOAST: &str = "Windows. If you see none, turn off Do Not Disturb, and allow Windows PowerShell in \
        Settings > System > Notifications";
    // A service in WSL has none of Windows' folders on its PATH.
    let usual = ["/mnt/c/Windows/System32/WindowsPowerShell/v1.0".into()];
    let mut folders = super::dirs::search_path().into_iter().chain(usual);
    let program = folders.find_map(|folder| Some(folder.join("powershell.exe")).filter(|program| program.is_file()));
    let [show, withdraw] = programs::toast(&program.unwrap_or("powershell.exe".into()), notification);
    run(show).await.map(|()| Shown { way: BY_TOAST, hold: Hold::Program(withdraw.into()) })
}

async fn run(mut command: Command) -> anyhow::Result<()> {
    tokio::task::spawn_blocking(move || spawn::output_within(&mut command, TIMEOUT).map(drop)).await?
}
