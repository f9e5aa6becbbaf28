//! The command lines of the programs that show a notification. Text reaches each as arguments or variables, never as
//! part of a script. All are built everywhere, so that each is tested wherever the tests run.

use super::Notification;
use crate::base::markup;
use std::{env, path::Path, process::Command};

/// Users' own scripts stand in for it, and rely on these very arguments.
pub fn notify_send(Notification { title, body, .. }: &Notification) -> Command {
    // notify-send expands backslash escapes in the body, and the desktop then reads it as markup. The title is plain.
    let body = markup::escape(&body.replace('\\', r"\\"));
    let mut command = Command::new("notify-send");
    command.args(["--app-name=andon", "--", title, &body]);
    command
}

pub fn osascript(Notification { title, body, .. }: &Notification) -> Command {
    const SCRIPT: &str = "on run argv\ndisplay notification (item 3 of argv) with title (item 2 of argv)\nend run";
    let mut command = Command::new("osascript");
    // The first argument ends the options, whatever the title starts with.
    command.args(["-e", SCRIPT, "andon", title, body]);
    command
}

/// The commands that show it and withdraw it.
pub fn terminal_notifier(program: &Path, notification: &Notification) -> [Command; 2] {
    // A value could be taken for an option or a property list. One leading backslash prevents that, and is dropped.
    let literal = |text: &str| format!(r"\{text}");
    let (group, [mut show, mut withdraw]) = (format!("andon-{}", notification.tag), [program; 2].map(Command::new));
    show.args(["-group", &group, "-title", &literal(&notification.title), "-message", &literal(&notification.body)]);
    let words = notification.on_click.as_ref().map(|words| words.iter().map(String::as_str));
    if let Some(line) = words.and_then(|words| shlex::try_join(words).ok()) {
        show.args(["-execute", &literal(&line)]);
    }
    withdraw.args(["-remove", &group]);
    [show, withdraw]
}

/// The commands that show it and withdraw it. It offers no click: Windows passes one on only to a registered COM server
/// or URL scheme, and any web page could open such a URL too.
pub fn toast(powershell: &Path, notification: &Notification) -> [Command; 2] {
    // A toast must come from a registered application, so it borrows PowerShell's id.
    const START: &str = "$ErrorActionPreference = 'Stop'; \
        $toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; \
        $id = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe'; ";
    const SHOW: &str = "$content = $toasts::GetTemplateContent('ToastText02'); \
        $lines = $content.GetElementsByTagName('text'); \
        $lines.Item(0).InnerText = [string]$env:ANDON_TITLE; \
        $lines.Item(1).InnerText = [string]$env:ANDON_BODY; \
        $toast = [Windows.UI.Notifications.ToastNotification]::new($content); \
        $toast.Tag = $env:ANDON_TAG; \
        $toast.Group = 'andon'; \
        $toasts::CreateToastNotifier($id).Show($toast)";
    const WITHDRAW: &str = "$toasts::History.Remove($env:ANDON_TAG, 'andon', $id)";
    let Notification { tag, title, body, .. } = notification;
    let variables = [("ANDON_TAG", tag.as_str()), ("ANDON_TITLE", title), ("ANDON_BODY", body)];
    // Only the variables that this one names pass from WSL to a Windows program.
    let passed = env::var("WSLENV").into_iter().chain(variables.map(|(name, _)| name.into()));
    let passed = passed.collect::<Vec<_>>().join(":");
    [SHOW, WITHDRAW].map(|script| {
        let mut command = Command::new(powershell);
        command.args(["-NoProfile", "-NonInteractive", "-Command", &[START, script].concat()]);
        command.envs(variables).env("WSLENV", &passed);
        command
    })
}
