//! Keeps plan usage up to date: reads Claude's cache when it changes, has it refreshed if the user asked for that, and
//! has the transcripts scanned after there was work. None of it runs on the loop's time.

use super::{AGENT, transcripts::Scan, usage_cache, usage_probe};
use crate::{
    agents::claude::DIALECT,
    host::{
        agent::{TokenCount, TokenQuery, UsageWords},
        clock,
        config::Config,
        ipc::handle::{Gone, Handle},
        log,
        paths::Paths,
        sources::{
            folders::{Changed, Folders},
            tokens::{about, accounts, pause, scan_after_work},
        },
        transcripts::index_file,
    },
    model::usage::News,
};
use std::{sync::Arc, time::Duration};
use tokio::time::sleep;

/// The client rewrites its file several times a turn, mostly for other reasons. One reading serves a burst.
const CACHE_REST: Duration = Duration::from_millis(250);

pub const WORDS: UsageWords = UsageWords {
    heading: "Claude usage",
    no_limits: "No plan limits are known yet. Claude Code reports them on a Pro, Max, Team or Enterprise plan, and not \
        with an API key. To get them:",
    ways: &[
        ("andon setup", "adds the status line, which reports after each response"),
        ("/usage", "in Claude Code leaves them where andon finds them"),
        ("andon usage --refresh", "has your own claude fetch them now"),
    ],
};

pub async fn keep_up(daemon: Handle) -> Result<(), Gone> {
    tokio::try_join!(watch_caches(daemon.clone()), refresh_caches(daemon.clone()), scan_after_work(AGENT, daemon))
        .map(drop)
}

async fn watch_caches(mut daemon: Handle) -> Result<(), Gone> {
    let (mut folders, mut changed) = (Folders::default(), Changed::Everything);
    loop {
        let config = daemon.config.borrow().clone();
        let accounts = accounts(AGENT, &daemon).await?;
        if folders.watch_files(accounts.iter().flat_map(|account| usage_cache::places(account)).collect()) {
            changed = Changed::Everything;
        }
        for account in accounts {
            let touched = match &changed {
                Changed::Everything => true,
                Changed::Files(files) => usage_cache::places(&account).iter().any(|file| files.contains(file)),
            };
            let read = account.clone();
            if touched
                && let Ok(Some(cache)) = tokio::task::spawn_blocking(move || usage_cache::read_once_quiet(&read)).await
            {
                daemon.send(about(&account, News::Cache(cache))).await?;
            }
        }
        sleep(CACHE_REST).await;
        changed = tokio::select! {
            changed = folders.changed() => changed,
            () = pause(&mut daemon) => Changed::Files(Default::default()),
        };
        // An account may have been taken out and put back.
        if !Arc::ptr_eq(&config, &daemon.config.borrow()) {
            changed = Changed::Everything;
        }
    }
}

async fn refresh_caches(mut daemon: Handle) -> Result<(), Gone> {
    loop {
        let wanted = super::config::of(&daemon.config.borrow_and_update()).refresh_usage;
        for account in accounts(AGENT, &daemon).await? {
            let name = account.to_string_lossy().into_owned();
            let last = daemon.last_refresh(name).await?;
            if !wanted && last.is_some() {
                daemon.send(about(&account, News::RefreshOff)).await?;
            } else if wanted && last.as_ref().is_none_or(|last| last.is_due(clock::now())) {
                let outcome = usage_probe::refresh(&daemon.paths, &account).await;
                if last.is_none_or(|last| last.outcome != outcome) {
                    log::line(format_args!(
                        "refreshing the usage of {}: {}",
                        account.display(),
                        outcome.words(DIALECT.title)
                    ));
                }
                daemon.send(about(&account, News::Refresh(outcome))).await?;
            }
        }
        pause(&mut daemon).await;
    }
}

pub fn count_tokens(paths: &Paths, config: &Config, wanted: &TokenQuery) -> TokenCount {
    let scan = Scan::run(wanted.accounts, &index_file(paths), wanted.progress);
    let projects = scan.tally(&super::config::of(config).prices).by_project(wanted.periods, wanted.today);
    scan.into_count(projects)
}
