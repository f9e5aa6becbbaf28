//! `andon usage --import`: takes over claude-monitor's weekly history.

use crate::{
    host::{
        clock,
        ipc::{client, request},
        paths::Paths,
        text_file,
    },
    model::{
        input::Input,
        json::Object,
        usage::{News, Sample},
    },
};
use anyhow::{Context, ensure};
use std::path::Path;

pub const HELP: &str = "Add the readings in claude-monitor's usage-history.jsonl to the week's chart";

/// Five weeks of readings take some 100 KiB.
const LARGEST_FILE: u64 = 16 << 20;

/// Keeps each request far below the daemon's limit.
const SAMPLES_PER_REQUEST: usize = 4000;

/// Returns what to print.
pub fn import(paths: &Paths, file: &Path) -> anyhow::Result<String> {
    let text = text_file::read(file, LARGEST_FILE).with_context(|| format!("can't read {}", file.display()))?;
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let mut samples: Vec<_> = lines().filter_map(sample).collect();
    let (readable, now) = (samples.len(), clock::now());
    ensure!(
        readable > 0,
        r#"{} has no readings; each line should read like {{"t":"2026-11-03T07:00:00Z","p":4.5,"r":"2026-11-10T07:00:00Z"}}"#,
        file.display()
    );
    samples.retain(|sample| sample.is_kept(now));
    samples.sort_by_key(|sample| sample.at);
    for samples in samples.chunks(SAMPLES_PER_REQUEST) {
        let (account, news) = (paths.account("").unwrap_or_default(), Box::new(News::History(samples.into())));
        client::ask(paths, &request::Edit(Input::Usage { account, news }))?;
    }
    let (old, broken) = (readable - samples.len(), lines().count() - readable);
    Ok(format!(
        "Readings imported: {}. Left out: {old} from outside the last 35 days, {broken} unreadable.\n",
        samples.len()
    ))
}

/// One line of `usage-history.jsonl`.
pub fn sample(line: &str) -> Option<Sample> {
    let line = Object::parse(line)?;
    Some(Sample { at: line.instant("t")?, percent: line.percent("p")?, resets_at: line.instant("r") })
        .filter(Sample::is_possible)
}
