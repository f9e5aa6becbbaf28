//! Acts on the monitor's alerts: runs the user's hooks, and passes the rest on as notifications. Each hook has a lane of
//! its own, so that one that hangs holds up no other.

use super::{notifications::Notifications, status_hooks::StatusHooks, user_command, withdrawn::Withdrawn};
use crate::{
    base::time::Millis,
    host::{
        clock,
        config::{Config, UserHook},
        ipc::handle::Handle,
        log, os,
    },
    model::{
        alert::{Alert, Trigger, is_fresh},
        monitor::{Debts, Effect},
        secrets::display,
        state::State,
        usage::Limit,
    },
};
use std::{cell::LazyCell, collections::VecDeque, future, time::Duration};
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
    notifications: Notifications,
    withdrawn: Withdrawn,
    status_hooks: StatusHooks,
    tasks: JoinSet<()>,
}

struct Lane {
    hook: UserHook,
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
    pub fn new(daemon: &Handle) -> Self {
        let (notifications, status_hooks) = (Notifications::new(daemon.clone()), StatusHooks::new(&daemon.paths));
        let withdrawn = Withdrawn::read(&daemon.paths);
        Self { lanes: Vec::new(), notifications, withdrawn, status_hooks, tasks: JoinSet::new() }
    }

    /// Tells the `on_status` hooks of the overall state, if that is news to them.
    pub fn follow_status(&mut self, config: &Config, overall: impl FnOnce() -> Option<State>) {
        self.status_hooks.follow(config, overall, &mut self.tasks);
    }

    /// Starts what is owed and has a free slot, old or new. `config` is the one that `effects` were made under.
    pub fn fire(&mut self, effects: Vec<Effect>, config: &Config, debts: Debts) {
        let view = LazyCell::new(|| debts.view());
        self.notifications.review(|| &view);
        for alert in self.withdrawn.take_due(|| &view) {
            let trigger = Trigger::NeedsYou { after: config.notify_after };
            if config.notify && is_owed(&alert, &trigger, debts) {
                self.notifications.announce(alert.into(), trigger, &view);
            }
        }
        for lane in &mut self.lanes {
            if !config.hooks.contains(&lane.hook) {
                lane.waiting.clear();
            }
            lane.advance(&mut self.tasks, debts);
        }
        for effect in effects {
            match effect {
                Effect::Alert(alert) => {
                    let Some(trigger) = debts.trigger_of(&alert).cloned() else { continue };
                    match config.hooks.get(alert.trigger) {
                        Some(hook) => self.add(hook, Subject::Session(alert, trigger), debts),
                        None if is_owed(&alert, &trigger, debts) => self.notifications.announce(alert, trigger, &view),
                        None => {}
                    }
                }
                Effect::Rose { account, rise, at } => {
                    if rise.warns && config.notify {
                        self.notifications.warn(&account, &rise.limit, &view.usage);
                    }
                    let crossed =
                        |hook: &&UserHook| matches!(hook.trigger, Trigger::Usage { above } if rise.crosses(above));
                    for hook in config.hooks.iter().filter(crossed) {
                        let subject = Subject::Limit { account: account.clone(), limit: rise.limit.clone(), at };
                        self.add(hook, subject, debts);
                    }
                }
                Effect::Changed { .. } | Effect::Logged(_) => {}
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
        self.withdrawn.record(self.notifications.of_waits());
        let all_ended = async { while self.tasks.join_next().await.is_some() {} };
        let all_ended = async { tokio::join!(all_ended, self.notifications.finish()) };
        tokio::time::timeout(LEAVING_TIMEOUT, all_ended).await.ok();
        self.status_hooks.record();
    }

    fn add(&mut self, hook: &UserHook, subject: Subject, debts: Debts) {
        if !subject.is_owed(debts) {
            return;
        }
        let place = self.lanes.iter().position(|lane| lane.hook == *hook).unwrap_or_else(|| {
            self.lanes.push(Lane { hook: hook.clone(), running: Vec::new(), waiting: VecDeque::new() });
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
        format!("the hook `{}`", display(&self.hook.command))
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
            self.running.push(tasks.spawn(async move {
                if let Err(error) = subject.deliver(hook).await {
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
            Self::Session(alert, trigger) => is_owed(alert, trigger, debts),
            Self::Limit { limit, at, .. } => is_fresh(*at, now) || limit.resets_at.is_some_and(|end| end > now),
        }
    }

    async fn deliver(self, hook: UserHook) -> anyhow::Result<()> {
        let command = match self {
            Self::Session(alert, _) => {
                user_command::about(&hook.command, &alert.session, [alert.previous, alert.state], &alert.cause)
            }
            Self::Limit { account, limit, .. } => user_command::about_limit(&hook.command, &account, &limit),
        };
        user_command::run(command, hook.timeout).await
    }
}

fn is_owed(alert: &Alert, trigger: &Trigger, debts: Debts) -> bool {
    let now = clock::now();
    // A daemon that comes late may not have heard of an exit yet.
    let is_alive = || debts.process_of(alert).is_none_or(os::process::is_alive);
    debts.owes(alert, trigger, now) && (is_fresh(alert.at, now) || is_alive())
}
