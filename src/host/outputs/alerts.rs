//! Acts on the monitor's alerts: runs the user's hooks and shows desktop notifications. Each hook, and the notifier,
//! has a lane of its own, so that one that hangs holds up no other.

use super::{notification, status_hooks::StatusHooks, user_command};
use crate::{
    base::time::Millis,
    host::{
        clock,
        config::{Config, UserHook},
        log, os,
        paths::Paths,
    },
    model::{
        alert::{Alert, Trigger, is_fresh},
        monitor::{Debts, Effect},
        secrets::display,
        state::State,
        usage::Limit,
    },
};
use std::{collections::VecDeque, future, time::Duration};
use tokio::task::{AbortHandle, JoinSet};

/// How many commands of one lane run at once. The others wait their turn.
const MOST_RUNNING: usize = 16;

/// How many may wait in one lane. Past this the oldest is dropped.
const MOST_WAITING: usize = 1024;

/// How long a daemon that is leaving stays for the alerts under way. A command that takes longer is left to finish.
const LEAVING_TIMEOUT: Duration = Duration::from_millis(300);

pub struct Alerts {
    /// Only those with something running or waiting.
    lanes: Vec<Lane>,
    status_hooks: StatusHooks,
    tasks: JoinSet<()>,
}

struct Lane {
    /// `None` for the notifier.
    hook: Option<UserHook>,
    running: Vec<AbortHandle>,
    waiting: VecDeque<Subject>,
}

enum Subject {
    /// With its trigger, whose place in the config may change while it waits.
    Session(Box<Alert>, Trigger),
    Limit {
        account: String,
        limit: Limit,
        at: Millis,
    },
}

impl Alerts {
    pub fn new(paths: &Paths) -> Self {
        Self { lanes: Vec::new(), status_hooks: StatusHooks::new(paths), tasks: JoinSet::new() }
    }

    /// Tells the `on_status` hooks of the overall state, if that is news to them.
    pub fn follow_status(&mut self, config: &Config, overall: impl FnOnce() -> Option<State>) {
        self.status_hooks.follow(config, overall, &mut self.tasks);
    }

    /// Starts what is owed and has a free slot, old or new. `config` is the one that `effects` were made under.
    pub fn fire(&mut self, effects: Vec<Effect>, config: &Config, debts: Debts) {
        for lane in &mut self.lanes {
            if lane.hook.as_ref().is_some_and(|hook| !config.hooks.contains(hook)) {
                lane.waiting.clear();
            }
            lane.advance(&mut self.tasks, debts);
        }
        for effect in effects {
            match effect {
                Effect::Alert(alert) => {
                    let Some(trigger) = debts.trigger_of(&alert).cloned() else { continue };
                    self.add(config.hooks.get(alert.trigger), Subject::Session(alert, trigger), debts);
                }
                Effect::Rose { account, rise, at } => {
                    let crossed =
                        |hook: &&UserHook| matches!(hook.trigger, Trigger::Usage { above } if rise.crosses(above));
                    for hook in config.hooks.iter().filter(crossed) {
                        let subject = Subject::Limit { account: account.clone(), limit: rise.limit.clone(), at };
                        self.add(Some(hook), subject, debts);
                    }
                }
                Effect::Changed { .. } => {}
            }
        }
        self.lanes.retain(|lane| !lane.running.is_empty());
    }

    /// Returns when a slot has come free, for [`Self::fire`] to fill. Safe to cancel.
    pub async fn slot_freed(&mut self) {
        if self.tasks.join_next().await.is_none() {
            future::pending().await
        }
    }

    /// Lets what has been fired begin, since the journal has its cause and no later daemon will fire it.
    pub async fn finish(mut self) {
        let all_ended = async { while self.tasks.join_next().await.is_some() {} };
        tokio::time::timeout(LEAVING_TIMEOUT, all_ended).await.ok();
        self.status_hooks.record();
    }

    fn add(&mut self, hook: Option<&UserHook>, subject: Subject, debts: Debts) {
        if !subject.is_owed(debts) {
            return;
        }
        let place = self.lanes.iter().position(|lane| lane.hook.as_ref() == hook).unwrap_or_else(|| {
            self.lanes.push(Lane { hook: hook.cloned(), running: Vec::new(), waiting: VecDeque::new() });
            self.lanes.len() - 1
        });
        let lane = &mut self.lanes[place];
        if lane.waiting.len() >= MOST_WAITING {
            // One that is no longer owed makes room before one that is.
            let stale = lane.waiting.iter().position(|subject| !subject.is_owed(debts));
            lane.waiting.remove(stale.unwrap_or(0));
            log::line(format_args!("{} was dropped: {MOST_WAITING} others wait for a turn", lane.name()));
        }
        lane.waiting.push_back(subject);
        lane.advance(&mut self.tasks, debts);
    }
}

impl Lane {
    fn name(&self) -> String {
        self.hook.as_ref().map_or("a notification".into(), |hook| format!("the hook `{}`", display(&hook.command)))
    }

    fn advance(&mut self, tasks: &mut JoinSet<()>, debts: Debts) {
        self.running.retain(|task| !task.is_finished());
        while self.running.len() < MOST_RUNNING
            && let Some(subject) = self.waiting.pop_front()
        {
            let (name, hook) = (self.name(), self.hook.clone());
            if !subject.is_owed(debts) {
                log::line(format_args!("{name} was dropped: it was out of date when its turn came"));
                continue;
            }
            let names_agent =
                matches!(&subject, Subject::Session(alert, _) if hook.is_none() && debts.names_agent(alert));
            self.running.push(tasks.spawn(async move {
                if let Err(error) = subject.deliver(hook, names_agent).await {
                    log::line(format_args!("{name} failed: {error:#}"));
                }
            }));
        }
    }
}

impl Subject {
    fn is_owed(&self, debts: Debts) -> bool {
        let now = clock::now();
        match self {
            Self::Session(alert, trigger) => {
                // A daemon that comes late may not have heard of an exit yet.
                let is_alive = || debts.process_of(alert).is_none_or(os::process::is_alive);
                debts.owes(alert, trigger, now) && (is_fresh(alert.at, now) || is_alive())
            }
            Self::Limit { limit, at, .. } => is_fresh(*at, now) || limit.resets_at.is_some_and(|end| end > now),
        }
    }

    async fn deliver(self, hook: Option<UserHook>, names_agent: bool) -> anyhow::Result<()> {
        match (self, hook) {
            (Self::Session(alert, _), Some(hook)) => {
                let command =
                    user_command::about(&hook.command, &alert.session, [alert.previous, alert.state], &alert.cause);
                user_command::run(command, hook.timeout).await
            }
            (Self::Session(alert, trigger), None) => {
                let (title, body) = notification::words(&alert, &trigger, names_agent, clock::now());
                tokio::task::spawn_blocking(move || os::desktop::notify(&title, &body)).await?
            }
            (Self::Limit { account, limit, .. }, Some(hook)) => {
                user_command::run(user_command::about_limit(&hook.command, &account, &limit), hook.timeout).await
            }
            (Self::Limit { .. }, None) => anyhow::bail!("only a hook can be told of a limit"),
        }
    }
}
