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
        sources::tokens::{self, ScanJob, midnight},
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
    path::PathBuf,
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
    /// Whose each of those is.
    pub agents: Vec<&'static dyn Agent>,
    /// `None` when `project_usage` is off.
    pub tokens: Option<TokenReport>,
    pub problems: Vec<Text>,
}

/// The tokens of all accounts together.
pub struct TokenReport {
    pub since: Millis,
    /// `None` when `since` is the start of the weekly limit's week.
    pub days: Option<u32>,
    /// The titles of the agents that were counted.
    pub agents: Vec<&'static str>,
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
        let KnownUsage { usage, accounts: heard_from } = asked.unwrap_or_else(|_| restore::fold(paths).known_usage());
        let accounts = AGENTS.all.iter().flat_map(|&agent| {
            let heard_from = heard_from.get(agent.dialect().name).map_or(&[][..], Vec::as_slice);
            agent.accounts(paths, config, heard_from).into_iter().map(move |account| (agent, account))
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

    pub fn finish(mut self, days: Option<u32>) -> Summary {
        for (agent, account) in self.accounts.clone() {
            if let Some(cache) = agent.read_usage(&account) {
                self.learn(tokens::about(&account, News::Cache(cache)));
            }
        }
        let (now, zone) = (clock::now(), TimeZone::system());
        let mut order: Vec<_> =
            self.accounts.iter().map(|(agent, account)| (*agent, account.to_string_lossy().into_owned())).collect();
        order.sort_by_key(|(_, name)| {
            self.usage.account(name).is_none_or(|account| account.readings(now).next().is_none())
        });
        let tokens = self.config.project_usage.then(|| self.count_tokens(&order[0], days, now, &zone));
        let view = |(agent, directory): &(&dyn Agent, String)| {
            let account = self.usage.account(directory).cloned().unwrap_or_default();
            AccountView::of(directory, &account, agent.dialect(), &self.config.nicknames, now)
        };
        let agents = order.iter().map(|(agent, _)| *agent).collect();
        Summary { now, zone, accounts: order.iter().map(view).collect(), agents, tokens, problems: self.problems }
    }

    fn count_tokens(
        &mut self,
        (owner, first): &(&dyn Agent, String),
        days: Option<u32>,
        now: Millis,
        zone: &TimeZone,
    ) -> TokenReport {
        let (since, days) = match (days, self.usage.account(first).and_then(|account| account.week_start(now))) {
            (None, Some(start)) => (start, None),
            _ => {
                let days = days.unwrap_or(DEFAULT_DAYS);
                (midnight(now, zone, 1 - i64::from(days)), Some(days))
            }
        };
        let (mut agents, mut all, mut report) = (Vec::new(), Vec::<ProjectUse>::new(), ScanReport::default());
        for agent in AGENTS.all {
            let Some(count) = self.scan(*agent, since) else { continue };
            agents.push(agent.dialect().title);
            report.add(count.scan);
            self.problems.extend(count.problem);
            let earlier = all.len();
            for used in count.projects.into_iter().flatten() {
                match all[..earlier].iter_mut().find(|known| known.root == used.root) {
                    Some(known) => known.add(used.tokens, used.weight, used.weight_today),
                    None => all.push(used),
                }
            }
        }
        all.sort_by(|one, other| other.weight.total_cmp(&one.weight));

        let nicknames = &self.config.nicknames;
        let shares = self
            .usage
            .account(first)
            .map(|account| account.shares(owner.dialect(), nicknames, now))
            .unwrap_or_default();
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
        TokenReport { since, days, agents, projects: all.into_iter().map(project).collect(), scan: report }
    }

    fn scan(&mut self, agent: &dyn Agent, since: Millis) -> Option<TokenCount> {
        let own = self.accounts.iter().filter(|(owner, _)| owner.dialect() == agent.dialect());
        let job = ScanJob::new(agent, own.map(|(_, account)| account.clone()).collect(), &self.usage);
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
        let request = request::Edit(input);
        // The report is right without the daemon, which reads the same files.
        self.daemon_answers = self.daemon_answers && client::ask_running(self.paths, &request, DAEMON_TIMEOUT).is_ok();
    }
}
