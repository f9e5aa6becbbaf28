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
            tokens::{self, DEFAULT_DAYS, ScanJob},
        },
    },
    model::{
        input::Input,
        monitor::KnownUsage,
        usage::{
            Account, AccountView, News, ProjectUse, ProjectView, RefreshOutcome, ScanReport, Tokens, Usage, UsageView,
            midnight,
        },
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

const DAEMON_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Report {
    /// The default agent's, and then that of each other agent which is the chief, has limits or keeps a record of its tokens.
    pub agents: Vec<Summary>,
    /// The place among them of the first agent that is on this machine.
    pub chief: usize,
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
        self.accounts.iter().any(AccountView::has_limits)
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
    /// Unless days were asked for, each account's own projects, as the other surfaces show them.
    pub by_account: Vec<Table>,
    pub scan: ScanReport,
}

pub struct Table {
    pub title: Text,
    pub days: Option<u32>,
    pub projects: Vec<Project>,
}

pub struct Project {
    pub root: String,
    pub name: Text,
    pub tokens: Tokens,
    /// Its percent of all projects' tokens, weighted by price.
    pub share: f32,
    /// Its percent of the weekly limit, this week and today, of the first account that it used.
    pub of_limit: Option<(f32, f32)>,
}

impl From<ProjectView> for Project {
    fn from(ProjectView { name, root, week, today, tokens }: ProjectView) -> Self {
        Self { root: root.unwrap_or_default(), name, tokens, share: week, of_limit: Some((week, today)) }
    }
}

pub struct Survey<'a> {
    paths: &'a Paths,
    config: &'a Config,
    accounts: Vec<(&'static dyn Agent, PathBuf)>,
    usage: Usage,
    daemon_answers: bool,
    has_refreshed: bool,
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
        Self {
            paths,
            config,
            accounts: accounts.collect(),
            usage,
            daemon_answers: problems.is_empty(),
            has_refreshed: false,
            problems,
        }
    }

    pub fn refresh(&mut self) -> anyhow::Result<()> {
        self.has_refreshed = true;
        for (agent, account) in self.accounts.clone() {
            let Some(outcome) = agent.refresh_usage(self.paths, &account)? else { continue };
            self.learn(tokens::about(&account, News::Refresh(outcome.clone())));
            anyhow::ensure!(!matches!(outcome, RefreshOutcome::Failed(_)), outcome.words(agent.dialect().title));
        }
        Ok(())
    }

    pub fn finish(mut self, days: Option<u32>) -> Report {
        for (agent, account) in self.accounts.clone() {
            if !self.has_refreshed && !agent.refreshes_usage(self.config) {
                self.learn(tokens::about(&account, News::RefreshOff));
            }
            if let Some(cache) = agent.read_usage(&account) {
                // The daemon takes an account that it has not heard of for the default agent's.
                if agent.dialect() != AGENTS.first().dialect() {
                    self.tell(Input::AccountOf(agent.dialect().name.into(), account.to_string_lossy().into()));
                }
                self.learn(tokens::about(&account, News::Cache(cache)));
            }
        }
        let (default, chief) = (AGENTS.first().dialect(), AGENTS.present(self.paths)[0].dialect());
        let is_wanted = |summary: &Summary| {
            [default, chief].contains(&summary.agent.dialect()) || summary.has_limits() || summary.tokens.is_some()
        };
        let summaries = AGENTS.all.iter().filter_map(|agent| self.summarise(*agent, days));
        let agents: Vec<_> = summaries.filter(is_wanted).collect();
        let chief = agents.iter().position(|summary| summary.agent.dialect() == chief).unwrap_or(0);
        Report { agents, chief, problems: self.problems }
    }

    /// `None` if the agent has no account.
    fn summarise(&mut self, agent: &'static dyn Agent, days: Option<u32>) -> Option<Summary> {
        let (now, zone) = (clock::now(), TimeZone::system());
        let mut order: Vec<String> = self.accounts_of(agent).map(|account| account.to_string_lossy().into()).collect();
        order.sort_by_key(|name| self.usage.account(name).is_none_or(|account| account.readings(now).next().is_none()));
        if order.is_empty() {
            return None;
        }
        let mut tokens =
            self.config.project_usage.then(|| self.count_tokens(agent, &order, days, now, &zone)).flatten();
        let nothing = Account::default();
        let known = |directory: &str| self.usage.account(directory).unwrap_or(&nothing);
        let accounts = order.iter().map(|directory| (directory.as_str(), known(directory), agent.dialect()));
        let mut accounts = UsageView::of(accounts, &self.config.nicknames, now).accounts;
        accounts.sort_by_key(|account| (account.limits.is_empty(), !account.has_limits()));
        if let Some(tokens) = tokens.as_mut().filter(|_| days.is_none()) {
            let mut used: Vec<_> = accounts.iter().filter(|account| !account.projects.is_empty()).collect();
            used.sort_by_key(|account| (!account.has_limits(), &account.account));
            let table = |view: &AccountView| {
                let rows = known(&view.account).shares(agent.dialect(), &self.config.nicknames, now);
                Table { title: view.title(), days: view.days, projects: rows.into_iter().map(Project::from).collect() }
            };
            tokens.by_account = used.into_iter().map(table).collect();
        }
        Some(Summary { agent, now, zone, accounts, tokens })
    }

    fn accounts_of(&self, agent: &dyn Agent) -> impl Iterator<Item = &PathBuf> {
        self.accounts.iter().filter(move |(owner, _)| owner.dialect() == agent.dialect()).map(|(_, account)| account)
    }

    fn count_tokens(
        &mut self,
        agent: &dyn Agent,
        order: &[String],
        days: Option<u32>,
        now: Millis,
        zone: &TimeZone,
    ) -> Option<TokenReport> {
        let (since, days) = match (days, self.usage.account(&order[0]).and_then(|account| account.week_start(now))) {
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
        let accounts = order.iter().filter_map(|directory| self.usage.account(directory));
        let with_weeks = accounts.filter(|account| account.week_start(now).is_some());
        let shares: Vec<_> = with_weeks.flat_map(|account| account.shares(agent.dialect(), nicknames, now)).collect();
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
        Some(TokenReport {
            since,
            days,
            projects: all.into_iter().zip(names).map(project).collect(),
            by_account: Vec::new(),
            scan,
        })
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
        let Input::Usage { account, news } = &input else { return };
        if !self.usage.is_news(account, news) {
            return;
        }
        self.usage.take(account, news, clock::now());
        // Only a page shows the tokens of an account with no weekly limit, and that has the daemon count them.
        if !matches!(&**news, News::Split(Some(split)) if split.days.is_some()) {
            self.tell(input);
        }
    }

    fn tell(&mut self, input: Input) {
        let request = request::Edit(input);
        // The report is right without the daemon, which reads the same files.
        self.daemon_answers = self.daemon_answers && client::ask_running(self.paths, &request, DAEMON_TIMEOUT).is_ok();
    }
}
