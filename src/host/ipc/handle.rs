//! How a task in the daemon reaches the loop that owns the monitor: it sends an input, reads a view, or asks one of the
//! questions listed here.

use crate::{
    base::{text::Text, time::Millis},
    host::{config::Config, paths::Paths, store::inbox::Stamp},
    model::{
        dialect::Dialect,
        input::Input,
        monitor::{Enrolled, KnownUsage, Monitor, Pulse, RecentEvent},
        usage::Refresh,
        view::{SessionView, View},
        vitals::Vitals,
    },
};
use std::{fmt, sync::Arc};
use tokio::sync::{mpsc, oneshot, watch};

#[derive(Clone)]
pub struct Handle {
    pub paths: Arc<Paths>,
    pub started_at: Millis,
    /// The sessions are made up.
    pub is_demo: bool,
    /// The config in force, which changes when its file is saved.
    pub config: watch::Receiver<Arc<Config>>,
    /// Marked changed whenever a plan's limits may have been read anew, or a page has begun to show them.
    pub usage_read: watch::Sender<()>,
    /// Each open dashboard holds a receiver.
    pub pages: watch::Sender<()>,
    pub messages: mpsc::Sender<Message>,
}

pub enum Message {
    Input {
        stamp: Option<Stamp>,
        input: Box<Input>,
        done: Option<oneshot::Sender<Handled>>,
    },
    /// Answered with the line to print.
    StatusLine(Vitals, oneshot::Sender<Text>),
    Question(Question),
    View(oneshot::Sender<View>),
    Subscribe(oneshot::Sender<watch::Receiver<Arc<View>>>),
}

/// Only this file can make one, so no task ever holds the monitor.
pub struct Question(Box<dyn FnOnce(&Monitor) + Send>);

impl Question {
    pub fn answer(self, monitor: &Monitor) {
        self.0(monitor);
    }
}

#[derive(Debug, Default)]
pub struct Handled {
    pub journalled: bool,
    /// The sessions that the input ended.
    pub ended: Vec<String>,
}

/// The daemon is shutting down.
#[derive(Debug)]
pub struct Gone;

impl fmt::Display for Gone {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the daemon is shutting down")
    }
}

impl std::error::Error for Gone {}

impl Handle {
    /// Queues an input. It is handled before anything that is asked later.
    pub async fn send(&self, input: Input) -> Result<(), Gone> {
        self.post(Message::Input { stamp: None, input: Box::new(input), done: None }).await
    }

    /// Returns once the input has been handled and the journal written.
    pub async fn handle(&self, stamp: Option<Stamp>, input: Input) -> Result<Handled, Gone> {
        self.call(|done| Message::Input { stamp, input: Box::new(input), done: Some(done) }).await
    }

    /// Takes a session's vitals, and returns its status line.
    pub async fn status_line(&self, vitals: Vitals) -> Result<Text, Gone> {
        self.call(|answer| Message::StatusLine(vitals, answer)).await
    }

    pub async fn view(&self) -> Result<View, Gone> {
        self.call(Message::View).await
    }

    /// Holds the present view, and is marked changed at each new one. Views are made only while
    /// someone subscribes, and a slow subscriber skips to the latest.
    pub async fn subscribe(&self) -> Result<watch::Receiver<Arc<View>>, Gone> {
        self.call(Message::Subscribe).await
    }

    /// Those of the sessions with these keys that there are.
    pub async fn sessions(&self, keys: Vec<String>) -> Result<Vec<Arc<SessionView>>, Gone> {
        self.ask(move |monitor| monitor.view().sessions.into_iter().filter(|one| keys.contains(&one.key)).collect())
            .await
    }

    pub async fn knows_process_of(&self, session: String) -> Result<bool, Gone> {
        self.ask(move |monitor| monitor.process_of(&session).is_some()).await
    }

    pub async fn depends_on_panes(&self) -> Result<bool, Gone> {
        self.ask(Monitor::depends_on_panes).await
    }

    pub async fn pulses(&self, now: Millis) -> Result<Vec<Pulse>, Gone> {
        self.ask(move |monitor| monitor.pulses(now).collect()).await
    }

    /// Newest first, each with the name of its session's project.
    pub async fn recent_events(&self) -> Result<Vec<(RecentEvent, Text)>, Gone> {
        self.ask(Monitor::recent_events).await
    }

    pub async fn usage(&self) -> Result<KnownUsage, Gone> {
        self.ask(Monitor::known_usage).await
    }

    pub async fn enrolled(&self, agent: &'static Dialect) -> Result<Enrolled, Gone> {
        self.ask(|monitor| monitor.enrolled(agent)).await
    }

    pub async fn last_refresh(&self, account: String) -> Result<Option<Refresh>, Gone> {
        self.ask(move |monitor| monitor.usage().account(&account)?.refresh.clone()).await
    }

    /// How many of the agent's accounts have a weekly limit.
    pub async fn weeks(&self, agent: &'static Dialect) -> Result<usize, Gone> {
        self.ask(move |monitor| monitor.weeks(agent)).await
    }

    /// See [`Monitor::needs_scan`].
    pub async fn needs_scan(&self, agent: &'static Dialect, scanned: Millis) -> Result<bool, Gone> {
        let has_page = self.pages.receiver_count() > 0;
        self.ask(move |monitor| monitor.needs_scan(agent, scanned, has_page)).await
    }

    async fn ask<T: Send + 'static>(&self, question: impl FnOnce(&Monitor) -> T + Send + 'static) -> Result<T, Gone> {
        self.call(|answer| Message::Question(Question(Box::new(|monitor| drop(answer.send(question(monitor))))))).await
    }

    async fn call<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> Message) -> Result<T, Gone> {
        let (sender, receiver) = oneshot::channel();
        self.post(message(sender)).await?;
        receiver.await.map_err(|_| Gone)
    }

    async fn post(&self, message: Message) -> Result<(), Gone> {
        self.messages.send(message).await.map_err(|_| Gone)
    }
}
