//! Puts an input into words, for the log and `andon explain`.

use crate::model::{
    input::{Clue, Input},
    monitor::Monitor,
    self_report::Status,
    state::State,
};

/// Where an input came from and what it said. It holds no prompt, command or result.
pub fn describe(input: &Input) -> (&'static str, String) {
    match input {
        Input::Event(hook, _) if hook.subagent.is_some() => ("hook", format!("{} (subagent)", hook.summary())),
        Input::Event(hook, _) => ("hook", hook.summary().to_string()),
        Input::SelfReport(_, file) => ("file", file.status.map_or("no status", status_words).into()),
        Input::SelfReportGone(_) => ("file", "removed".into()),
        Input::SelfReportOutdated(_) => ("file", "changed while andon was away".into()),
        Input::Closed(_) => ("file", "closed by its process".into()),
        Input::Exit(process) => ("process", format!("{} exited", process.pid)),
        Input::Suspended(process, true) => ("process", format!("{} stopped", process.pid)),
        Input::Suspended(process, false) => ("process", format!("{} continued", process.pid)),
        Input::Vitals(_) => ("statusline", "drawn".into()),
        Input::Clue { clue: Clue::ToolProcesses(_), .. } => ("process", "a tool started".into()),
        Input::Clue { clue: Clue::CallStarted(_), .. } => ("transcript", "the call started".into()),
        Input::Clue { clue: Clue::Interrupted(_), .. } => ("transcript", "interrupted".into()),
        Input::Clue { clue: Clue::Written | Clue::WrittenAt(_), .. } => ("transcript", "still growing".into()),
        Input::Usage { .. } => ("usage", "read".into()),
        Input::Located { .. } => ("git", "worktree changed".into()),
        Input::PanesClosed(_) => ("pane", "closed or taken over".into()),
        Input::Remote { host, .. } => ("remote", host.as_deref().unwrap_or("this machine").into()),
        Input::Trouble { source, .. } => ("problem", source.to_string()),
        Input::Seen(_) => ("user", "went to it".into()),
        Input::InFront(_, true) => ("pane", "in front".into()),
        Input::InFront(_, false) => ("pane", "no longer in front".into()),
        Input::Snooze(..) => ("user", "andon snooze".into()),
        Input::Update(_) => ("user", "andon update".into()),
        Input::Delete(_) => ("user", "andon delete".into()),
        Input::Account(_) => ("user", "named an account".into()),
        Input::AccountOf(..) => ("file", "named an account".into()),
        Input::Retired { .. } => ("file", "an account has gone".into()),
        Input::Renamed { .. } => ("file", "an account has another name".into()),
        Input::Renumbered(_) => ("process", "seen from another PID namespace".into()),
        Input::ClockSetBack => ("clock", "set back".into()),
        Input::Slept(_) => ("clock", "the machine slept".into()),
        Input::Tick => ("clock", "nothing new came in time".into()),
    }
}

fn status_words(status: Status) -> &'static str {
    match status {
        Status::Busy => "busy",
        Status::Permission => "waiting (permission prompt)",
        Status::Question => "waiting (input needed)",
        Status::Menu => "waiting (dialog open)",
        Status::Idle => "idle",
        Status::Shell => "shell",
    }
}

/// Such as `hook EVENT/TOOL session=5f0c1c2e project=api -> running`.
pub fn log_line(input: &Input, session: &str, monitor: &Monitor) -> String {
    let (source, news) = describe(input);
    let project = monitor.root_of(session).map(|root| format!(" project={}", monitor.project_name(root)));
    let state = monitor.state_of(session).map_or("none", State::name);
    // A remote session's key starts with its host.
    let end = session.floor_char_boundary(session.find(':').map_or(0, |colon| colon + 1) + 8);
    format!("{source} {news} session={}{} -> {state}", &session[..end], project.unwrap_or_default())
}
