//! Desktop notifications: at most one about each subject, which stays for as long as it is true. Each has a task of its
//! own, so that a slow notifier holds up no other.

use super::{click, jump};
use crate::{
    base::{format::percent, text::Text, time::Millis},
    host::{
        clock,
        ipc::handle::Handle,
        log, looking,
        os::notifications::{self, Notification},
    },
    model::{
        alert::{Alert, Trigger},
        state::State,
        usage::{Limit, UsageView, moment},
        view::{SessionView, View},
    },
};
use jiff::tz::TimeZone;
use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};
use tokio::{
    sync::{Semaphore, watch},
    task::JoinHandle,
};

/// Past this many, the oldest is withdrawn.
const MOST_STANDING: usize = 256;

/// How many are being shown or withdrawn at once. The others wait their turn.
const MOST_RUNNING: usize = 16;

pub struct Notifications {
    daemon: Handle,
    /// Oldest first.
    standing: VecDeque<Standing>,
    slots: Arc<Semaphore>,
}

struct Standing {
    tag: String,
    /// `None` if it belongs to no session.
    cause: Option<(Box<Alert>, Trigger)>,
    wish: watch::Sender<Wish>,
    was_shown: Arc<AtomicBool>,
    task: JoinHandle<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    Show,
    Withdraw,
    /// The daemon is leaving.
    Leave,
}

impl Notifications {
    pub fn new(daemon: Handle) -> Self {
        Self { daemon, standing: VecDeque::new(), slots: Arc::new(Semaphore::new(MOST_RUNNING)) }
    }

    /// Tells of a session, unless `view` shows that there is no need any more.
    pub fn announce(&mut self, alert: Box<Alert>, trigger: Trigger, view: &View) {
        if alert.stands(&trigger, view) {
            let names_agent = view.agent_to_name(&alert.session).is_some();
            let words = words(&alert, &trigger, names_agent, clock::now());
            self.show(&alert.session.key.clone(), words, Some((alert, trigger)));
        }
    }

    /// Tells that one of an account's limits will soon run out.
    pub fn warn(&mut self, account: &str, limit: &Limit, usage: &UsageView) {
        let mut limits = usage.logins(account).flat_map(|login| login.limits.iter().map(move |shown| (login, shown)));
        let found = limits.find(|(_, shown)| shown.key == limit.key && shown.resets_at == limit.resets_at);
        let Some((login, limit)) = found else { return };
        let (now, zone) = (clock::now(), TimeZone::system());
        let Some((end, reset)) = limit.runs_out_at().zip(limit.reset_words(now, &zone)) else { return };
        let title = format!("{} runs out {} · {}", limit.label, moment(end, now, &zone), login.title());
        let body = format!("{} used; {reset}", percent(limit.percent));
        self.show(&format!("{account} {} {}", login.login, limit.key), (title.into(), body.into()), None);
    }

    /// Shows a title and a body in place of the last about the same `subject`. With no `cause` it belongs to no session,
    /// and is left for the user to dismiss.
    pub fn show(&mut self, subject: &str, (title, body): (Text, Text), cause: Option<(Box<Alert>, Trigger)>) {
        let tag = click::tag(subject);
        let place = self.standing.iter().position(|standing| standing.tag == tag);
        let place = place.or((self.standing.len() >= MOST_STANDING).then_some(0));
        let replaced = place.and_then(|place| self.standing.remove(place)).map(|old| {
            old.wish.send_replace(Wish::Withdraw);
            old.task
        });
        let session = cause.as_ref().filter(|(alert, _)| alert.state.is_some()).map(|(alert, _)| alert.session.clone());
        let on_click = session.as_ref().map(|session| click::command(&session.key));
        let notification = Notification { tag: tag.clone(), title, body, on_click };
        let (wish, wishes) = watch::channel(Wish::Show);
        let (daemon, slots, was_shown) = (self.daemon.clone(), self.slots.clone(), Arc::<AtomicBool>::default());
        let life = Life { daemon, slots, wishes, was_shown: was_shown.clone(), session };
        let task = tokio::spawn(async move {
            if let Some(replaced) = replaced {
                replaced.await.ok();
            }
            if let Err(error) = life.run(notification).await {
                log::line(format_args!("a notification failed: {error:#}"));
            }
        });
        self.standing.push_back(Standing { tag, cause, wish, was_shown, task });
    }

    /// Withdraws those that are no longer true. `view` is asked for only if there are any.
    pub fn review<'a>(&mut self, view: impl Fn() -> &'a View) {
        self.standing.retain(|standing| !standing.task.is_finished());
        for standing in &mut self.standing {
            if standing.cause.take_if(|(alert, trigger)| !alert.stands(trigger, view())).is_some() {
                standing.wish.send_replace(Wish::Withdraw);
            }
        }
    }

    /// The tags of those on show that say that a session needs the user.
    pub fn of_waits(&self) -> impl Iterator<Item = String> {
        let on_show = self.standing.iter().filter(|it| it.was_shown.load(Relaxed) && !it.task.is_finished());
        on_show.filter(|it| matches!(it.cause, Some((_, Trigger::NeedsYou { .. })))).map(|it| it.tag.clone())
    }

    /// Withdraws those that need the daemon, which is leaving.
    pub async fn finish(self) {
        for standing in self.standing.iter().filter(|standing| *standing.wish.borrow() == Wish::Show) {
            standing.wish.send_replace(Wish::Leave);
        }
        for standing in self.standing {
            standing.task.await.ok();
        }
    }
}

/// What one notification's task needs.
struct Life {
    daemon: Handle,
    slots: Arc<Semaphore>,
    wishes: watch::Receiver<Wish>,
    was_shown: Arc<AtomicBool>,
    /// The session that a click goes to.
    session: Option<SessionView>,
}

impl Life {
    async fn run(mut self, notification: Notification) -> anyhow::Result<()> {
        if let Some(session) = &self.session {
            let _slot = self.slots.acquire().await?;
            looking::before_announcing(&self.daemon, session.clone()).await;
        }
        let key = self.session.as_ref().map(|session| session.key.clone());
        if self.stand(&notification).await?
            && let Err(why) = jump::from_daemon(&self.daemon, key.as_deref()).await
        {
            let (title, body) = ("andon can't go there".into(), format!("{why:#}").into());
            self.stand(&Notification { title, body, on_click: None, ..notification }).await?;
        }
        Ok(())
    }

    /// Shows it for as long as that is wished, and returns whether it was clicked.
    async fn stand(&mut self, notification: &Notification) -> anyhow::Result<bool> {
        let slot = self.slots.acquire().await?;
        if *self.wishes.borrow() == Wish::Withdraw {
            return Ok(false);
        }
        let mut shown = notifications::show(notification).await?;
        drop(slot);
        // No later daemon will tell of this, and the user has had no time to read it.
        if *self.wishes.borrow() == Wish::Leave {
            return Ok(false);
        }
        self.was_shown.store(true, Relaxed);
        let is_clicked = tokio::select! {
            is_clicked = shown.clicked() => if is_clicked { true } else { return Ok(false) },
            _ = self.wishes.wait_for(|wish| *wish != Wish::Show) => false,
        };
        // News of a death or a limit stays true with no daemon.
        if *self.wishes.borrow() == Wish::Leave && self.session.is_none() {
            return Ok(false);
        }
        let _slot = self.slots.acquire().await?;
        shown.withdraw().await.map(|()| is_clicked)
    }
}

/// Shows one that is about nothing, and returns what showed it.
pub async fn test() -> anyhow::Result<&'static str> {
    let (title, body) = ("andon works".into(), "This is how you will be told that a session needs you".into());
    Ok(notifications::show(&Notification { tag: "test".into(), title, body, on_click: None }).await?.way)
}

/// The title and the body.
fn words(alert: &Alert, trigger: &Trigger, names_agent: bool, now: Millis) -> (Text, Text) {
    let session = &alert.session;
    let detail = session.detail.to_string();
    let (news, body) = match trigger {
        Trigger::Died if detail.is_empty() || session.suspended => (session.news_of_death(), String::new()),
        Trigger::Died => (session.news_of_death(), format!("It was at: {detail}")),
        Trigger::Limit if alert.state == Some(State::Paused) => {
            let resets = session.resets_at.map(|at| format!("Resets {}", moment(at, now, &TimeZone::system())));
            (session.news(), resets.unwrap_or(detail))
        }
        Trigger::Limit => (format!("{} can go on", session.title()).into(), "The plan limit has reset".into()),
        _ => (session.news(), detail),
    };
    // A number does not say which session this is, and jobs have none. The task comes last, as a desktop cuts the end.
    let task = session.task.as_ref().filter(|_| session.number.is_some() || session.job);
    let parts = [Some(news.as_str()), names_agent.then_some(&*session.agent), task.map(Text::as_str)];
    (parts.into_iter().flatten().collect::<Vec<_>>().join(" · ").into(), body.into())
}
