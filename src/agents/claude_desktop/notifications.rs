//! Reads Claude Desktop's notifications from the database in which Windows keeps every app's. It never writes
//! there, and asks for no other app's rows.

use super::rules::{Desktop, Look, SESSION, Toast};
use crate::{
    base::{text::Text, time::Millis},
    host::{
        clock,
        ipc::handle::{Gone, Handle},
        log, os,
    },
    model::{input::Input, remote::News},
};
use rusqlite::{Connection, ErrorCode, OpenFlags, Row};
use std::{path::Path, time::Duration};

/// Nothing announces a change of the window in front, or reliably a write to this database.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Windows holds its lock only while it writes a row.
const LOCK_TIMEOUT: Duration = Duration::from_millis(250);

/// The Store's app, then the older installer's. Windows keeps 20 notifications for an app, of at most 5 KB each.
const QUERY: &str = "
    SELECT note.Id, note.ArrivalTime, substr(CAST(note.Payload AS BLOB), 1, 16384)
    FROM Notification AS note JOIN NotificationHandler AS handler ON note.HandlerId = handler.RecordId
    WHERE handler.PrimaryId LIKE 'Claude%!Claude' OR handler.PrimaryId LIKE '%AnthropicClaude%'
    ORDER BY note.Id DESC LIMIT 64";

/// Where each of those two keeps its program.
const PROGRAM_FOLDERS: [&str; 2] = [r"\windowsapps\claude_", r"\anthropicclaude\"];

/// Looks while `desktop_notifications` is on, and otherwise only waits for the config to change.
pub async fn follow(mut daemon: Handle) -> Result<(), Gone> {
    let (mut followed, mut desktop, mut told) = (None, Desktop::default(), None);
    let trouble = |problem| Input::Trouble { source: SESSION.into(), problem };
    loop {
        let config = super::config::of(&daemon.config.borrow_and_update());
        let path = config.database();
        if followed != path {
            (followed, desktop, told) = (path.clone(), Desktop::default(), None);
            daemon.send(Input::Remote { host: None, news: News::Removed }).await?;
            daemon.send(trouble(None)).await?;
        }
        let Some(path) = path else {
            daemon.config.changed().await.map_err(|_| Gone)?;
            continue;
        };
        let look = tokio::task::spawn_blocking(move || look(&path)).await.map_err(|_| Gone)?;
        if let Some(input) = desktop.take(&look, clock::now(), &config.rules()) {
            daemon.send(input).await?;
        }
        if told != look.problem {
            told = look.problem.inspect(|problem| log::line(problem));
            daemon.send(trouble(told.clone())).await?;
        }
        tokio::time::timeout(POLL_INTERVAL, daemon.config.changed()).await.ok().transpose().map_err(|_| Gone)?;
    }
}

pub fn look(database: &Path) -> Look {
    let in_front = os::desktop::program_in_front().is_some_and(|program| is_claude_desktop(&program));
    let (toasts, problem) = match read(database) {
        Ok(toasts) => (Some(toasts), None),
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => (None, None),
        Err(error) => {
            // With no database there are no notifications, which is worth knowing as well as reporting.
            let missing = !database.exists();
            let cause = if missing { "there is no such file".into() } else { error.to_string() };
            let cause = cause.split(" in \n").next().unwrap_or_default();
            let problem = format!("can't read Claude Desktop's notifications from {}: {cause}", database.display());
            (missing.then(Vec::new), Some(problem.into()))
        }
    };
    Look { toasts, problem, in_front }
}

pub fn is_claude_desktop(program: &str) -> bool {
    PROGRAM_FOLDERS.iter().any(|folder| program.to_lowercase().contains(folder))
}

/// Opens it anew each time, so as to hold nothing of Windows' and to notice a database that was replaced.
fn read(database: &Path) -> rusqlite::Result<Vec<Toast>> {
    let connection = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.busy_timeout(LOCK_TIMEOUT)?;
    let toasts = connection.prepare(QUERY)?.query_map([], toast)?.collect::<Result<Vec<_>, _>>()?;
    Ok(toasts.into_iter().rev().flatten().collect())
}

/// `None` for a badge or a tile, which share the table.
fn toast(row: &Row) -> rusqlite::Result<Option<Toast>> {
    let payload = row.get::<_, Option<Vec<u8>>>(2)?.unwrap_or_default();
    let payload = String::from_utf8_lossy(&payload).replace(['\0', '\u{feff}'], "");
    let document = roxmltree::Document::parse(payload.trim()).ok();
    if document.as_ref().is_some_and(|document| matches!(document.root_element().tag_name().name(), "badge" | "tile")) {
        return Ok(None);
    }
    let elements = document.iter().flat_map(roxmltree::Document::descendants).filter(|node| node.has_tag_name("text"));
    let mut texts = elements.filter_map(|node| node.text()).map(str::trim).filter(|text| !text.is_empty());
    Ok(Some(Toast {
        id: row.get(0)?,
        arrived: Millis::from_file_time(row.get(1)?),
        title: texts.next().unwrap_or("(notification)").into(),
        body: Text::from(texts.collect::<Vec<_>>().join(" ")),
    }))
}
