//! Acts on the monitor's alerts: runs the user's hooks and shows desktop notifications.

use super::user_command;
use crate::{
    device::text::Text,
    host::{
        config::{Config, UserHook},
        journal::alerted::{Alerted, Occasion},
        log, os,
        paths::Paths,
    },
    model::{
        alert::{Alert, Trigger},
        monitor::Effect,
        secrets::display,
        state::State,
    },
};
use std::{process::Command, sync::Arc};
use tokio::sync::Semaphore;

/// How many commands run at once. The others wait their turn.
const MOST_RUNNING: usize = 16;

/// How many may run or wait. Past this an alert is dropped and logged, as it would come too late anyway.
const MOST_WAITING: usize = 256;

pub struct Alerts {
    running: Arc<Semaphore>,
    waiting: Arc<Semaphore>,
    alerted: Alerted,
}

impl Alerts {
    pub fn new(paths: &Paths) -> Self {
        let [running, waiting] = [MOST_RUNNING, MOST_WAITING].map(|most| Arc::new(Semaphore::new(most)));
        Self { running, waiting, alerted: Alerted::open(paths) }
    }

    /// `config` is the one whose triggers the alerts were made under. `journalled` says that a restart would know of
    /// all that has happened so far.
    pub fn fire(&mut self, effects: Vec<Effect>, config: &Config, journalled: bool) {
        for effect in effects {
            match effect {
                Effect::Alert(alert) => {
                    let hook = config.hooks.get(alert.trigger);
                    let what = (identity(hook), &alert.session.key, alert.state.map(State::name));
                    if self.alerted.admit(&Occasion::new(what, alert.at, alert.session.updated_at), journalled) {
                        self.about_session(&alert, hook);
                    }
                }
                Effect::Rose { account, rise, at } => {
                    let limit = &rise.limit;
                    let window_start = limit.resets_at.zip(limit.window()).map_or(at, |(end, length)| end - length);
                    let crossed =
                        |hook: &&UserHook| matches!(hook.trigger, Trigger::Usage { above } if rise.crosses(above));
                    for hook in config.hooks.iter().filter(crossed) {
                        let what = (identity(Some(hook)), &account, limit.key.as_str());
                        if self.alerted.admit(&Occasion::new(what, at, window_start), journalled) {
                            self.run(hook, user_command::about_limit(&hook.command, &account, limit));
                        }
                    }
                }
                Effect::Changed { .. } => {}
            }
        }
        if journalled {
            self.alerted.unmark();
        }
    }

    fn run(&self, hook: &UserHook, command: Command) {
        self.start(format!("the hook `{}`", display(&hook.command)), user_command::run(command, hook.timeout));
    }

    fn about_session(&self, alert: &Alert, hook: Option<&UserHook>) {
        match hook {
            Some(hook) => {
                let command =
                    user_command::about(&hook.command, &alert.session, [alert.previous, alert.state], &alert.cause);
                self.run(hook, command);
            }
            None => {
                let (title, body) = notification(alert);
                let show =
                    async move { tokio::task::spawn_blocking(move || os::desktop::notify(&title, &body)).await? };
                self.start("a notification".into(), show);
            }
        }
    }

    fn start(&self, what: String, work: impl Future<Output = anyhow::Result<()>> + Send + 'static) {
        let Ok(place) = self.waiting.clone().try_acquire_owned() else {
            return log::line(format_args!("{what} was dropped: {MOST_WAITING} alerts are already under way"));
        };
        let running = self.running.clone();
        tokio::spawn(async move {
            let _held = (place, running.acquire().await);
            if let Err(error) = work.await {
                log::line(format_args!("{what} failed: {error:#}"));
            }
        });
    }
}

/// The same wherever in the config the hook stands. `None` is the notifications.
fn identity(hook: Option<&UserHook>) -> String {
    format!("{hook:?}")
}

fn notification(alert: &Alert) -> (Text, Text) {
    let session = &alert.session;
    let news = match session.state {
        State::Error => "failed",
        State::WaitingPermission => "needs permission",
        State::WaitingApproval => "has a plan to approve",
        State::WaitingQuestion => "has a question",
        _ => "has finished",
    };
    (format!("{} {news}", session.title()).into(), session.detail.clone())
}
