//! Gathers what `andon usage` reports. It starts from what the daemon knows, reads the disk itself so as to be up to
//! date, and tells the daemon whatever was new.

use crate::{
    agents::claude::{
        DIALECT,
        host::{
            transcripts::{Period, Scan},
            usage_cache, usage_probe,
        },
    },
    base::{text::Text, time::Millis},
    daemon::restore,
    host::{
        clock,
        config::Config,
        ipc::{
            client::{self, Failure},
            request,
        },
        os,
        paths::Paths,
        runtime,
    },
    model::{
        input::Input,
        monitor::KnownUsage,
        usage::{AccountView, News, ProjectUse, RefreshOutcome, ScanReport, Split, Tokens, Usage, timestamp},
    },
};
use jiff::{Span, tz::TimeZone};
use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

/// A scan that takes longer than this shows its progress.
const LONG_SCAN: Duration = Duration::from_millis(300);

/// The days that are counted when no weekly limit says where the week began.
const DEFAULT_DAYS: u32 = 7;

const DAEMON_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Summary {
    pub now: Millis,
    pub zone: TimeZone,
    /// Never empty. Those with limits come first, and of those this environment's own.
    pub accounts: Vec<AccountView>,
    /// `None` when `project_usage` is off.
    pub tokens: Option<TokenReport>,
    pub problems: Vec<Text>,
}

/// The tokens of all accounts together.
pub struct TokenReport {
    pub since: Millis,
    /// `None` when `since` is the start of the weekly limit's week.
    pub days: Option<u32>,
    /// Heaviest first.
    pub projects: Vec<Project>,
    pub scan: ScanReport,
}

pub struct Project {
    pub root: String,
    pub name: Text,
    pub tokens: Tokens,
    /// Its percent of all projects' tokens, weighted by price.
    pub share: f32,
    /// Its percent of the first account's weekly limit, this week and today.
    pub of_limit: Option<(f32, f32)>,
}

pub struct Survey<'a> {
    paths: &'a Paths,
    config: &'a Config,
    accounts: Vec<PathBuf>,
    usage: Usage,
    daemon_answers: bool,
    problems: Vec<Text>,
}

impl<'a> Survey<'a> {
    pub fn open(paths: &'a Paths, config: &'a Config) -> Self {
        match client::ask(paths, &request::Usage) {
            Ok(known) => Self::new(paths, config, known),
            Err(failure) => {
                let monitor = restore::fold(paths);
                let survey = Self::new(paths, config, monitor.known_usage());
                Self { daemon_answers: false, problems: vec![failure.to_string().into()], ..survey }
            }
        }
    }

    /// Starts no daemon, so that a scan can't bring back one that was stopped.
    pub fn for_daemon(paths: &'a Paths, config: &'a Config) -> Result<Self, Failure> {
        Ok(Self::new(paths, config, client::ask_running(paths, &request::Usage, DAEMON_TIMEOUT)?))
    }

    fn new(paths: &'a Paths, config: &'a Config, KnownUsage { usage, accounts }: KnownUsage) -> Self {
        let accounts = crate::agents::claude::host::config::accounts(config, paths, &accounts[DIALECT.name]);
        Self { paths, config, accounts, usage, daemon_answers: true, problems: Vec::new() }
    }

    pub fn refresh(&mut self) -> anyhow::Result<()> {
        let runtime = runtime()?;
        for account in self.accounts.clone() {
            let outcome = runtime.block_on(usage_probe::refresh(self.paths, &account));
            self.learn(&account, News::Refresh(outcome.clone()));
            anyhow::ensure!(!matches!(outcome, RefreshOutcome::Failed(_)), outcome.words(DIALECT.title));
        }
        Ok(())
    }

    pub fn finish(mut self, days: Option<u32>) -> Summary {
        for account in self.accounts.clone() {
            if let Some(cache) = usage_cache::read(&account) {
                self.learn(&account, News::Cache(cache));
            }
        }
        let (now, zone) = (clock::now(), TimeZone::system());
        let order = self.order(now);
        let tokens = self.config.project_usage.then(|| self.count_tokens(&order[0], days, now, &zone));
        let view = |directory: &String| {
            let account = self.usage.account(directory).cloned().unwrap_or_default();
            AccountView::of(directory, &account, &DIALECT, &self.config.nicknames, now)
        };
        Summary { now, zone, accounts: order.iter().map(view).collect(), tokens, problems: self.problems }
    }

    fn order(&self, now: Millis) -> Vec<String> {
        let mut order: Vec<String> = self.accounts.iter().map(|account| account.to_string_lossy().into()).collect();
        order.sort_by_key(|name| self.usage.account(name).is_none_or(|account| account.readings(now).next().is_none()));
        order
    }

    fn count_tokens(&mut self, first: &str, days: Option<u32>, now: Millis, zone: &TimeZone) -> TokenReport {
        let week_start = |name: &str| self.usage.account(name)?.week_start(now);
        let (since, days) = match (days, week_start(first)) {
            (None, Some(start)) => (start, None),
            _ => {
                let days = days.unwrap_or(DEFAULT_DAYS);
                (midnight(now, zone, 1 - i64::from(days)), Some(days))
            }
        };
        let weeks = self.accounts.iter().enumerate().filter_map(|(index, account)| {
            Some(Period { account: Some(index), since: week_start(&account.to_string_lossy())? })
        });
        let periods: Vec<_> = weeks.chain([Period { account: None, since }]).collect();

        let scan = self.scan();
        let mut sums = scan
            .tally(&crate::agents::claude::host::config::of(self.config).prices)
            .by_project(&periods, midnight(now, zone, 0));
        let all = sums.pop().unwrap_or_default();
        for (period, projects) in periods.iter().zip(sums) {
            let split = Split { since: period.since, today_ends: midnight(now, zone, 1), projects, scan: scan.report };
            self.learn(&self.accounts[period.account.unwrap_or_default()].clone(), News::Split(Some(split)));
        }

        let report = scan.report;
        // The process is about to end, which frees thousands of pieces at once.
        std::mem::forget(scan);

        let nicknames = &self.config.nicknames;
        let shares =
            self.usage.account(first).map(|account| account.shares(&DIALECT, nicknames, now)).unwrap_or_default();
        let total = all.iter().map(|project| project.weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let project = |ProjectUse { root, tokens, weight, .. }| Project {
            name: nicknames.project(&root, None),
            share: (100.0 * weight / total) as f32,
            of_limit: shares
                .iter()
                .find(|share| share.root.as_ref() == Some(&root))
                .map(|share| (share.week, share.today)),
            root,
            tokens,
        };
        TokenReport { since, days, projects: all.into_iter().map(project).collect(), scan: report }
    }

    fn scan(&mut self) -> Scan {
        // If this fails, so does saving the index, which says why.
        os::files::create_private_dir(&self.paths.state_dir).ok();
        let (began, watched, shown) = (Instant::now(), io::stderr().is_terminal(), AtomicU64::new(0));
        let scan = Scan::run(&self.accounts, &self.paths.state_dir.join("transcripts.db"), |done, total| {
            let percent = (done * 100 / total.max(1)).max(1);
            if watched && began.elapsed() > LONG_SCAN && shown.fetch_max(percent, Ordering::Relaxed) < percent {
                write!(io::stderr(), "\rReading {} MB of transcripts: {percent}%", total / 1_000_000).ok();
            }
        });
        if shown.into_inner() > 0 {
            write!(io::stderr(), "\r{:50}\r", "").ok();
        }
        self.problems.extend(scan.index_error.iter().map(|error| Text::from(format!("{error:#}"))));
        scan
    }

    fn learn(&mut self, account: &Path, news: News) {
        let (account, now) = (account.to_string_lossy().into_owned(), clock::now());
        if !self.usage.is_news(&account, &news) {
            return;
        }
        self.usage.take(&account, &news, now);
        let request = request::Edit(Input::Usage { account, news: Box::new(news) });
        // The report is right without the daemon, which reads the same files.
        self.daemon_answers = self.daemon_answers && client::ask_running(self.paths, &request, DAEMON_TIMEOUT).is_ok();
    }
}

/// The start of the local day that is `days` after today, or the epoch if that is before it.
fn midnight(now: Millis, zone: &TimeZone, days: i64) -> Millis {
    let today = zone.to_datetime(timestamp(now)).date();
    let day = Span::new().try_days(days).and_then(|span| today.checked_add(span));
    let start = day.and_then(|day| day.to_zoned_datetime(zone.clone()));
    Millis(start.map_or(0, |start| start.timestamp().as_millisecond().max(0)))
}
