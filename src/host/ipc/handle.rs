//! How everything else in the daemon reaches the loop that owns the monitor: it sends an input or reads a view.

use crate::{
    base::{text::Text, time::Millis},
    daemon::{Options, succession::Departure},
    host::{config::Config, outputs::boards::Boards, paths::Paths, store::inbox::Stamp},
    model::{input::Input, monitor::Monitor, view::View, vitals::Vitals},
};
use jiff::tz::TimeZone;
use std::{fmt, sync::Arc};
use tokio::sync::{Notify, mpsc, oneshot, watch};

#[derive(Clone)]
pub struct Daemon {
    pub paths: Arc<Paths>,
    pub options: Arc<Options>,
    pub started_at: Millis,
    /// The config in force, which changes when its file is saved.
    pub config: watch::Receiver<Arc<Config>>,
    /// The port that the HTTP server has, which only it sets.
    pub http_port: watch::Sender<Option<u16>>,
    pub boards: Boards,
    pub messages: mpsc::Sender<Message>,
    /// Wakes the scanner, since a reading may be the first of a week.
    pub usage_read: Arc<Notify>,
}

pub enum Message {
    Input {
        stamp: Option<Stamp>,
        input: Box<Input>,
        done: Option<oneshot::Sender<Handled>>,
    },
    Ask(Box<dyn FnOnce(&Monitor) + Send>),
    /// Answered with the line, unless the payload is news.
    Redraw(Vitals, oneshot::Sender<Option<Text>>),
    View(oneshot::Sender<View>),
    Subscribe(oneshot::Sender<watch::Receiver<Arc<View>>>),
    Configure(Box<Config>),
    Leave(Departure),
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

impl Daemon {
    /// Queues an input. It is handled before anything that is asked later.
    pub async fn send(&self, input: Input) -> Result<(), Gone> {
        self.post(Message::Input { stamp: None, input: Box::new(input), done: None }).await
    }

    /// Returns once the input has been handled and the journal written.
    pub async fn handle(&self, stamp: Option<Stamp>, input: Input) -> Result<Handled, Gone> {
        self.call(|done| Message::Input { stamp, input: Box::new(input), done: Some(done) }).await
    }

    /// Runs `question` on the loop's thread, so it must be quick.
    pub async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Monitor) -> T + Send + 'static,
    ) -> Result<T, Gone> {
        self.call(|answer| Message::Ask(Box::new(move |monitor| drop(answer.send(question(monitor)))))).await
    }

    pub async fn view(&self) -> Result<View, Gone> {
        self.call(Message::View).await
    }

    /// Holds the present view, and is marked changed at each new one. Views are made only while
    /// someone subscribes, and a slow subscriber skips to the latest.
    pub async fn subscribe(&self) -> Result<watch::Receiver<Arc<View>>, Gone> {
        self.call(Message::Subscribe).await
    }

    /// Takes a status-line payload, and returns the line to print.
    pub async fn status_line(&self, mut status: Vitals) -> Result<Text, Gone> {
        if status.account.is_none() {
            let session = status.session.clone();
            let known = self.ask(move |monitor| monitor.account_of(&session).map(String::from)).await?;
            status.account = known.or_else(|| self.paths.account(""));
        }
        if let Some(line) = self.call(|answer| Message::Redraw(status.clone(), answer)).await? {
            return Ok(line);
        }
        self.send(Input::Vitals(status.clone())).await?;
        self.usage_read.notify_one();
        self.ask(move |monitor| monitor.status_line(&status, &TimeZone::system())).await
    }

    pub async fn post(&self, message: Message) -> Result<(), Gone> {
        self.messages.send(message).await.map_err(|_| Gone)
    }

    async fn call<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> Message) -> Result<T, Gone> {
        let (sender, receiver) = oneshot::channel();
        self.post(message(sender)).await?;
        receiver.await.map_err(|_| Gone)
    }
}
