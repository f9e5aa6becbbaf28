//! Splits each account's week by project, from an agent's count of its tokens.

use crate::{
    base::time::Millis,
    host::{
        agent::{Agent, TokenCount, TokenQuery},
        clock,
        config::Config,
        ipc::{
            client,
            handle::{Gone, Handle},
        },
        log, os,
        paths::Paths,
    },
    model::{
        input::Input,
        usage::{News, Period, Split, Usage, midnight},
    },
};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};
use tokio::time::{Instant, sleep_until};

/// The least time between two scans, and the longest before a new account or a due refresh is noticed.
const INTERVAL: Duration = Duration::from_mins(1);

/// A transcript can be written a moment after the last sign of its turn.
const WRITING_TIME: Duration = Duration::from_secs(2);

/// Enough for a first scan of many gigabytes on a slow disk.
const SCAN_TIMEOUT: Duration = Duration::from_mins(10);

/// The days that are counted when no weekly limit says where the week began.
pub const DEFAULT_DAYS: u32 = 7;

#[derive(Serialize, Deserialize)]
pub struct ScanJob {
    pub agent: String,
    accounts: Vec<PathBuf>,
    /// When each one's split begins, if it has a weekly limit.
    weeks: Vec<Option<Millis>>,
}

/// The news for each account.
pub type Splits = Vec<Input>;

pub fn about(account: &Path, news: News) -> Input {
    Input::Usage { account: account.to_string_lossy().into(), news: Box::new(news) }
}

impl ScanJob {
    pub fn new(agent: &dyn Agent, mut accounts: Vec<PathBuf>, usage: &Usage) -> Self {
        // What several accounts have goes to the first, which must be the same whoever asks.
        accounts.sort();
        let week = |account: &PathBuf| usage.account(&account.to_string_lossy())?.split_start(clock::now());
        let weeks = accounts.iter().map(week).collect();
        Self { agent: agent.dialect().name.into(), accounts, weeks }
    }

    /// The count that comes with the splits has one period: all the accounts together since `all_since`, if given.
    pub fn run(
        &self,
        agent: &dyn Agent,
        paths: &Paths,
        config: &Config,
        all_since: Option<Millis>,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Option<(Splits, TokenCount)> {
        let [first_day, today, today_ends] =
            [1 - i64::from(DEFAULT_DAYS), 0, 1].map(|days| midnight(clock::now(), &TimeZone::system(), days));
        let weeks = self.weeks.iter().enumerate();
        let weeks = weeks.map(|(index, week)| Period { account: Some(index), since: week.unwrap_or(first_day) });
        let periods: Vec<_> = weeks.chain(all_since.map(|since| Period { account: None, since })).collect();
        let mut count = agent.count_tokens(
            paths,
            config,
            &TokenQuery { accounts: &self.accounts, periods: &periods, today, progress },
        )?;
        let split = |((account, week), projects): ((&PathBuf, &Option<Millis>), Vec<_>)| {
            let (since, days) = (week.unwrap_or(first_day), week.is_none().then_some(DEFAULT_DAYS));
            // An account with neither a limit nor tokens is not worth knowing.
            let is_news = week.is_some() || !projects.is_empty();
            about(
                account,
                News::Split(is_news.then_some(Split { since, days, today_ends, projects, scan: count.scan })),
            )
        };
        let splits = self.accounts.iter().zip(&self.weeks).zip(count.projects.drain(..self.weeks.len()));
        Some((splits.map(split).collect(), count))
    }

    /// For the daemon. A process of its own takes the scan's threads and memory with it, and only prints the result.
    pub async fn run_in_child(&self) -> anyhow::Result<Splits> {
        let mut command = Command::new(client::own_program()?);
        command.args(["usage", "--for-daemon", &serde_json::to_string(self)?]).stdin(Stdio::null());
        os::spawn::without_window(&mut command);
        let mut command = tokio::process::Command::from(command);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let output = os::spawn::finish_within(command, SCAN_TIMEOUT).await?;
        anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

pub async fn accounts(agent: &dyn Agent, daemon: &Handle) -> Result<Vec<PathBuf>, Gone> {
    let enrolled = daemon.enrolled(agent.dialect()).await?;
    Ok(super::accounts::for_daemon(agent, &daemon.paths, &daemon.config.borrow(), &enrolled))
}

/// Ends after [`INTERVAL`], or sooner if the config is saved.
pub async fn pause(daemon: &mut Handle) {
    if let Ok(Err(_)) = tokio::time::timeout(INTERVAL, daemon.config.changed()).await {
        std::future::pending().await
    }
}

/// Has the agent's tokens counted again after there was work, while any of its accounts has a weekly limit or a page
/// is open. A new weekly limit, or a new config with its prices, has them counted at once.
pub async fn scan_after_work(agent: &dyn Agent, mut daemon: Handle) -> Result<(), Gone> {
    let (mut last, mut weeks): (Option<(Instant, Millis)>, _) = (None, 0);
    let (mut usage_read, mut config) = (daemon.usage_read.subscribe(), daemon.config.borrow().clone());
    loop {
        let newest = daemon.config.borrow_and_update().clone();
        let weeks_now = daemon.weeks(agent.dialect()).await?;
        if !Arc::ptr_eq(&config, &newest) || weeks != weeks_now {
            (config, weeks, last) = (newest, weeks_now, None);
        }
        if !config.project_usage {
            for account in accounts(agent, &daemon).await? {
                daemon.send(about(&account, News::Split(None))).await?;
            }
        } else if last.is_none_or(|(at, _)| at.elapsed() >= INTERVAL) {
            let since = last.map_or(Millis(0), |(_, began)| began - WRITING_TIME);
            if daemon.needs_scan(agent.dialect(), since).await? {
                let began = (Instant::now(), clock::now());
                last = scan(agent, &daemon).await?.then_some(began).or(last);
            }
        }
        let rested_at = last.map(|(at, _)| at + INTERVAL).filter(|at| *at > Instant::now());
        tokio::select! {
            () = sleep_until(rested_at.unwrap_or_else(Instant::now)), if rested_at.is_some() => {}
            Ok(()) = usage_read.changed() => {}
            () = pause(&mut daemon) => {}
        }
    }
}

/// False if the agent has no directory yet.
async fn scan(agent: &dyn Agent, daemon: &Handle) -> Result<bool, Gone> {
    let accounts = accounts(agent, daemon).await?;
    if !accounts.iter().any(|account| account.is_dir()) {
        return Ok(false);
    }
    let job = ScanJob::new(agent, accounts, &daemon.usage().await?.usage);
    let (splits, is_default) = (job.run_in_child().await, daemon.config.borrow().dialects.of("") == agent.dialect());
    for split in
        splits.inspect_err(|error| log::line(format_args!("can't scan the transcripts: {error:#}"))).unwrap_or_default()
    {
        // The daemon takes an account that it has not heard of for the default agent's.
        if let Input::Usage { account, news } = &split
            && **news != News::Split(None)
            && !is_default
        {
            daemon.send(Input::AccountOf(agent.dialect().name.into(), account.clone())).await?;
        }
        daemon.send(split).await?;
    }
    Ok(true)
}
