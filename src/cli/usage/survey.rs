//! Gathers what `andon usage` reports. It starts from what the daemon knows, reads the disk itself so as to be up to
//! date, and tells the daemon whatever was new.

use crate::{
    agents::AGENTS,
    base::{text::Text, time::Millis},
    daemon::restore,
    host::{
        agent::{Agent, TokenCount},
        clock,
        config::Config,
        ipc::{client, request},
        paths::Paths,
        sources::{
            accounts,
            tokens::{self, ScanJob, midnight},
        },
    },
    model::{
        input::Input,
        monitor::KnownUsage,
        usage::{AccountView, News, ProjectUse, RefreshOutcome, ScanReport, Tokens, Usage},
    },
};
use jiff::tz::TimeZone;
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

pub struct Report {
    /// The default agent's, and then that of each other agent which has limits or keeps a record of its tokens.
    pub agents: Vec<Summary>,
    pub problems: Vec<Text>,
}

/// One agent's usage.
pub struct Summary {
    pub agent: &'static dyn Agent,
    pub now: Millis,
    pub zone: TimeZone,
    /// Never empty. Those with limits come first, and of those this environment's own.
    pub accounts: Vec<AccountView>,
    /// `None` when `project_usage` is off, or the agent keeps no record.
    pub tokens: Option<TokenReport>,
}

impl Summary {
    pub fn has_limits(&self) -> bool {
        self.accounts.iter().any(|account| !account.limits.is_empty())
    }

    pub fn has_projects(&self) -> bool {
        self.tokens.as_ref().is_some_and(|tokens| !tokens.projects.is_empty())
    }
}

/// The tokens of all an agent's accounts together.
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
    accounts: Vec<(&'static dyn Agent, PathBuf)>,
    usage: Usage,
    daemon_answers: bool,
    problems: Vec<Text>,
}

impl<'a> Survey<'a> {
    pub fn open(paths: &'a Paths, config: &'a Config) -> Self {
        let asked = client::ask(paths, &request::Usage);
        let problems: Vec<Text> = asked.as_ref().err().map(|failure| failure.to_string().into()).into_iter().collect();
        let KnownUsage { usage, accounts: mut enrolled } = asked.unwrap_or_else(|_| restore::fold(paths).known_usage());
        let accounts = AGENTS.all.iter().flat_map(|&agent| {
            let mut enrolled = enrolled.remove(agent.dialect().name).unwrap_or_default();
            // The daemon may not have noticed yet, or there may be none.
            enrolled.used.retain(|account| Path::new(account).is_dir());
            accounts::of(agent, paths, config, &enrolled).into_iter().map(move |account| (agent, account))
        });
        Self { paths, config, accounts: accounts.collect(), usage, daemon_answers: problems.is_empty(), problems }
    }

    pub fn refresh(&mut self) -> anyhow::Result<()> {
        for (agent, account) in self.accounts.clone() {
            let Some(outcome) = agent.refresh_usage(self.paths, &account)? else { continue };
            self.learn(tokens::about(&account, News::Refresh(outcome.clone())));
            anyhow::ensure!(!matches!(outcome, RefreshOutcome::Failed(_)), outcome.words(agent.dialect().title));
        }
        Ok(())
    }

    pub fn finish(mut self, days: Option<u32>) -> Report {
        for (agent, account) in self.accounts.clone() {
            if let Some(cache) = agent.read_usage(&account) {
                // The daemon takes an account that it has not heard of for the default agent's.
                if agent.dialect() != AGENTS.first().dialect() {
                    self.tell(Input::AccountOf(agent.dialect().name.into(), account.to_string_lossy().into()));
                }
                self.learn(tokens::about(&account, News::Cache(cache)));
            }
        }
        let is_default = |summary: &Summary| summary.agent.dialect() == AGENTS.first().dialect();
        let summaries = AGENTS.all.iter().filter_map(|agent| self.summarise(*agent, days));
        let agents =
            summaries.filter(|summary| is_default(summary) || summary.has_limits() || summary.tokens.is_some());
        Report { agents: agents.collect(), problems: self.problems }
    }

    /// `None` if the agent has no account.
    fn summarise(&mut self, agent: &'static dyn Agent, days: Option<u32>) -> Option<Summary> {
        let (now, zone) = (clock::now(), TimeZone::system());
        let mut order: Vec<String> = self.accounts_of(agent).map(|account| account.to_string_lossy().into()).collect();
        order.sort_by_key(|name| self.usage.account(name).is_none_or(|account| account.readings(now).next().is_none()));
        let first = order.first()?;
        let tokens = self.config.project_usage.then(|| self.count_tokens(agent, first, days, now, &zone)).flatten();
        let view = |directory: &String| {
            let account = self.usage.account(directory).cloned().unwrap_or_default();
            AccountView::of(directory, &account, agent.dialect(), &self.config.nicknames, now)
        };
        Some(Summary { agent, now, zone, accounts: order.iter().map(view).collect(), tokens })
    }

    fn accounts_of(&self, agent: &dyn Agent) -> impl Iterator<Item = &PathBuf> {
        self.accounts.iter().filter(move |(owner, _)| owner.dialect() == agent.dialect()).map(|(_, account)| account)
    }

    fn count_tokens(
        &mut self,
        agent: &dyn Agent,
        first: &str,
        days: Option<u32>,
        now: Millis,
        zone: &TimeZone,
    ) -> Option<TokenReport> {
        let (since, days) = match (days, self.usage.account(first).and_then(|account| account.week_start(now))) {
            (None, Some(start)) => (start, None),
            _ => {
                let days = days.unwrap_or(DEFAULT_DAYS);
                (midnight(now, zone, 1 - i64::from(days)), Some(days))
            }
        };
        let TokenCount { mut projects, scan, problem } = self.scan(agent, since)?;
        let all = projects.pop().unwrap_or_default();
        self.problems.extend(problem);

        let nicknames = &self.config.nicknames;
        let shares = self
            .usage
            .account(first)
            .map(|account| account.shares(agent.dialect(), nicknames, now))
            .unwrap_or_default();
        let total = all.iter().map(|project| project.weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let names = nicknames.projects(all.iter().map(|project| &*project.root));
        let project = |(ProjectUse { root, tokens, weight, .. }, name)| Project {
            name,
            share: (100.0 * weight / total) as f32,
            of_limit: shares
                .iter()
                .find(|share| share.root.as_ref() == Some(&root))
                .map(|share| (share.week, share.today)),
            root,
            tokens,
        };
        Some(TokenReport { since, days, projects: all.into_iter().zip(names).map(project).collect(), scan })
    }

    fn scan(&mut self, agent: &dyn Agent, since: Millis) -> Option<TokenCount> {
        let job = ScanJob::new(agent, self.accounts_of(agent).cloned().collect(), &self.usage);
        let (began, watched, shown) = (Instant::now(), io::stderr().is_terminal(), AtomicU64::new(0));
        let counted = job.run(agent, self.paths, self.config, Some(since), &|done, total| {
            let percent = (done * 100 / total.max(1)).max(1);
            if watched && began.elapsed() > LONG_SCAN && shown.fetch_max(percent, Ordering::Relaxed) < percent {
                write!(io::stderr(), "\rReading {} MB of transcripts: {percent}%", total / 1_000_000).ok();
            }
        });
        if shown.into_inner() > 0 {
            write!(io::stderr(), "\r{:50}\r", "").ok();
        }
        let (splits, count) = counted?;
        splits.into_iter().for_each(|split| self.learn(split));
        Some(count)
    }

    fn learn(&mut self, input: Input) {
        match &input {
            Input::Usage { account, news } if self.usage.is_news(account, news) => {
                self.usage.take(account, news, clock::now())
            }
            _ => return,
        };
        self.tell(input);
    }

    fn tell(&mut self, input: Input) {
        let request = request::Edit(input);
        // The report is right without the daemon, which reads the same files.
        self.daemon_answers = self.daemon_answers && client::ask_running(self.paths, &request, DAEMON_TIMEOUT).is_ok();
    }
}
