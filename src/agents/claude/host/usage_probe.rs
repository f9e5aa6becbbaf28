//! Has the user's own `claude` refresh its cache of plan usage. The login stays with the client: andon never reads
//! it, and makes no request itself.

use super::usage_cache;
use crate::{
    agents::claude::PROBE_SESSION,
    host::{clock, os, paths::Paths},
    model::{json::Object, secrets::display, usage::RefreshOutcome},
};
use anyhow::Context;
use std::{
    io::{Read, Seek, Write},
    path::Path,
    process::Command,
    time::Duration,
};

/// A control request, so no prompt is sent and no model is called.
const REQUEST: &str =
    r#"{"type":"control_request","request_id":"1","request":{"subtype":"get_usage","skip_behaviors":true}}"#;

/// No user hook, MCP server or transcript. `--bare` would do that too, but ignores the login.
const OPTIONS: &str = "-p --safe-mode --strict-mcp-config --no-session-persistence --name andon-usage \
    --verbose --input-format stream-json --output-format stream-json";

/// It takes under a second, but may be renewing the login, and cutting that short could sign the user out.
const TIMEOUT: Duration = Duration::from_mins(2);

/// The client reuses a cache that is under a minute old.
const FRESH: Duration = Duration::from_secs(65);

/// The reply is a few kilobytes.
const MOST_OUTPUT: u64 = 1 << 20;

pub async fn refresh(paths: &Paths, account: &Path) -> RefreshOutcome {
    let began = clock::now();
    match has_plan(paths, account).await {
        Err(error) => RefreshOutcome::Failed(display(&format!("{error:#}"))),
        Ok(false) => RefreshOutcome::NoPlan,
        // The client reports success with its old figures when it is throttled, so only the cache's time can tell.
        Ok(true) => {
            let account = account.to_owned();
            match tokio::task::spawn_blocking(move || usage_cache::read(&account)?.fetched_at).await {
                Ok(Some(fetched_at)) if fetched_at + FRESH >= began => RefreshOutcome::Fresh,
                _ => RefreshOutcome::Stale,
            }
        }
    }
}

async fn has_plan(paths: &Paths, account: &Path) -> anyhow::Result<bool> {
    // An empty directory of our own, so that no project's settings apply.
    let directory = paths.state_dir.join("probe");
    os::files::create_private_dir(&directory).with_context(|| format!("can't create {}", directory.display()))?;
    let (mut input, mut output) = (tempfile::tempfile_in(&directory)?, tempfile::tempfile_in(&directory)?);
    writeln!(input, "{REQUEST}").and_then(|()| input.rewind())?;

    let mut command = Command::new(super::program(paths).context("can't find `claude` on the PATH")?);
    os::owner::run_as_owner(&mut command);
    command.args(OPTIONS.split(' ')).args(["--session-id", PROBE_SESSION]).current_dir(&directory);
    command.stdin(input).stdout(output.try_clone()?).stderr(output.try_clone()?).env_remove("CLAUDECODE");
    // Naming even the default directory moves `.claude.json`, and on macOS the login.
    match usage_cache::find(account) {
        Some(file) if file.starts_with(account) => command.env("CLAUDE_CONFIG_DIR", account),
        Some(_) => command.env_remove("CLAUDE_CONFIG_DIR"),
        None => return Ok(false),
    };
    os::spawn::without_window(&mut command);
    os::spawn::finish_within(command, TIMEOUT).await?;

    let mut bytes = Vec::new();
    output.rewind().and_then(|()| output.take(MOST_OUTPUT).read_to_end(&mut bytes))?;
    let text = String::from_utf8_lossy(&bytes);
    let available = |line| Object::parse(line)?.object("response").object("response").value("rate_limits_available");
    let last_words = || text.trim().lines().last().unwrap_or("nothing");
    text.lines().find_map(available).with_context(|| format!("`claude` may need an update; it said {}", last_words()))
}
