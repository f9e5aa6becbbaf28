//! The loop that owns the monitor. Each turn takes what has come in, shows the result, and then
//! writes the journal before it confirms anything or fires an alert.

use super::{catch_up::Fold, engine::Engine, lock::Lock, succession::Departure, watchers::Watchers};
use crate::{
    base::text::Text,
    host::{
        agent::Agents,
        clock,
        config::Config,
        ipc::handle::{Handle, Handled, Message},
        log, looking, os,
        outputs::alerts::Alerts,
        paths::Paths,
        sources::accounts,
    },
    model::{input::Input, monitor::Sought, problem::Problem, usage::News, view::View, vitals::Vitals},
};
use jiff::tz::TimeZone;
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::Instant,
};

/// Senders wait when this many messages are queued, and one commit covers at most as many.
const QUEUE: usize = 256;

/// The wall clock can be set, so a deadline is checked against it at least this often.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Timers stand still while the machine sleeps. While that would delay an alert or add to a work clock, the loop looks
/// this often whether it has just woken.
const SLEEP_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// After making a view the loop rests from that for so many times as long, since each subscriber has work to do on it
/// too. With tens of sessions this never holds one back.
const REST_PER_VIEW: u32 = 8;

/// A view that covers more changes than this was made during a burst, and the next waits at least `BURST_REST`.
const BURST: u64 = 3;
const BURST_REST: Duration = Duration::from_millis(4);

/// After this long without work, memory goes back to the system. A dialog's hook comes right behind its call's, so it
/// never pays for that. A status line with no news does not count, since idle sessions ask for them on a timer.
const TIDY_AFTER: Duration = Duration::from_secs(2);

/// What only the daemon's own parts may ask of the loop.
pub enum Order {
    Configure(Box<Config>),
    Leave(Departure),
}

pub type Orders = mpsc::UnboundedSender<Order>;

pub struct MainLoop<'a> {
    lock: &'a Lock,
    engine: Engine,
    watchers: Watchers,
    alerts: Alerts,
    messages: mpsc::Receiver<Message>,
    orders: mpsc::UnboundedReceiver<Order>,
    config: watch::Sender<Arc<Config>>,
    usage_read: watch::Sender<()>,
    sought: watch::Sender<Vec<Sought>>,
    views: watch::Sender<Arc<View>>,
    /// The engine's generation in the published view.
    published: u64,
    publish_at: Instant,
    /// Who waits for the next commit, and the sessions that their input ended.
    senders: Vec<(oneshot::Sender<Handled>, Vec<String>)>,
    tidy_at: Option<Instant>,
}

impl<'a> MainLoop<'a> {
    /// Returns with the state up to date, so that the first answer is already true.
    pub fn start(
        paths: Paths,
        agents: Agents,
        is_demo: bool,
        orders: mpsc::UnboundedReceiver<Order>,
        lock: &'a Lock,
    ) -> anyhow::Result<(Handle, Self)> {
        let config = agents.config(&paths);
        config.problems.iter().for_each(log::line);
        let (paths, usage_read) = (Arc::new(paths), watch::Sender::default());
        let mut engine = Engine::open(paths.clone(), &config.settings())?;
        let (sender, messages) = mpsc::channel(QUEUE);
        let config = watch::Sender::new(Arc::new(config));
        let daemon = Handle {
            paths,
            started_at: clock::now(),
            is_demo,
            config: config.subscribe(),
            messages: sender,
            usage_read: usage_read.clone(),
            pages: watch::Sender::default(),
        };
        let sought = watch::Sender::default();
        tokio::spawn(looking::follow(daemon.clone(), sought.subscribe()));
        let main_loop = Self {
            watchers: Watchers::start(daemon.clone(), agents, is_demo, &mut engine),
            lock,
            engine,
            alerts: Alerts::new(&daemon),
            messages,
            orders,
            usage_read,
            config,
            sought,
            views: watch::Sender::default(),
            published: 0,
            publish_at: Instant::now(),
            senders: Vec::new(),
            tidy_at: Some(Instant::now() + TIDY_AFTER),
        };
        Ok((daemon, main_loop))
    }

    pub async fn run(mut self) -> Departure {
        let (mut batch, mut departure) = (Vec::new(), None);
        // What has run out since the inbox's last event is over, and must not be announced as if it held.
        self.meet_deadlines();
        loop {
            if self.publish() {
                // The boards and views get theirs before the disk does.
                tokio::task::yield_now().await;
            }
            if let Some(departure) = self.commit().or(departure.take()) {
                // Callers are turned away at once, and so start the next daemon.
                drop(self.messages);
                self.alerts.finish().await;
                return departure;
            }
            let alarm = alarm(self.next_wake(), &self.engine);
            let mut order = None;
            let changed = tokio::select! {
                Some(given) = self.orders.recv() => {
                    // What was sent before the order is handled before it.
                    batch.extend(std::iter::from_fn(|| self.messages.try_recv().ok()));
                    order = Some(given);
                    None
                }
                _ = self.messages.recv_many(&mut batch, QUEUE) => None,
                changed = self.watchers.files_changed() => Some(changed),
                () = self.alerts.slot_freed() => None,
                () = alarm => None,
            };
            // What a hook could not deliver is older than anything that comes after it.
            self.watchers.catch_up(&mut self.engine);
            let has_work =
                batch.iter().any(|message| !matches!(message, Message::StatusLine(..) | Message::Question(_)));
            if has_work || order.is_some() || changed.is_some() || self.engine.next_commit() <= Instant::now() {
                self.tidy_at = Some(Instant::now() + TIDY_AFTER);
            }
            if let Some(changed) = changed {
                self.watchers.read_files(changed, &mut self.engine);
            }
            batch.drain(..).for_each(|message| self.take(message));
            match order {
                Some(Order::Configure(config)) => self.configure(*config),
                Some(Order::Leave(how)) => {
                    self.engine.note_watching();
                    departure = Some(how);
                }
                None => {}
            }
            self.meet_deadlines();
            self.watchers.look(&mut self.engine);
            if self.tidy_at.take_if(|at| *at <= Instant::now()).is_some() {
                os::process::release_memory();
            }
        }
    }

    fn next_wake(&self) -> Instant {
        let deadline = self.engine.monitor().next_deadline();
        let deadline = deadline.map(|due| Instant::now() + due.since(clock::now()).min(LONGEST_WAIT));
        let publish = self.owes_view().then_some(self.publish_at);
        let wakes = [deadline, publish, self.watchers.next_look(), self.tidy_at];
        wakes.into_iter().flatten().fold(self.engine.next_commit(), Instant::min)
    }

    fn meet_deadlines(&mut self) {
        let now = self.engine.now();
        if self.engine.monitor().next_deadline().is_some_and(|due| due <= now) {
            self.engine.enter(None, &Input::Tick);
        }
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Input { stamp, input, done } => {
                if matches!(&*input, Input::Usage { news, .. } if matches!(**news, News::Cache(_))) {
                    self.usage_read.send_replace(());
                }
                let ended = self.watchers.take(stamp, *input, &mut self.engine);
                self.senders.extend(done.map(|done| (done, ended)));
            }
            Message::StatusLine(vitals, answer) => drop(answer.send(self.status_line(vitals))),
            Message::Question(question) => question.answer(self.engine.monitor()),
            Message::View(answer) => {
                self.meet_deadlines();
                answer.send(self.view()).ok();
            }
            Message::Subscribe(answer) => {
                self.meet_deadlines();
                self.send_view();
                answer.send(self.views.subscribe()).ok();
            }
        }
    }

    fn status_line(&mut self, mut vitals: Vitals) -> Text {
        vitals.account = vitals.account.or_else(|| self.engine.monitor().account_of(&vitals.session).map(String::from));
        vitals.account.iter_mut().for_each(|account| accounts::respell_name(account, self.engine.monitor()));
        let input = Input::Vitals(vitals.clone());
        if self.engine.monitor().is_news(&input) {
            self.watchers.take(None, input, &mut self.engine);
            self.usage_read.send_replace(());
            self.tidy_at = Some(Instant::now() + TIDY_AFTER);
        }
        self.engine.monitor().status_line(&vitals, &TimeZone::system())
    }

    fn configure(&mut self, config: Config) {
        if **self.config.borrow() == config {
            return;
        }
        // What has happened so far is for the old triggers.
        self.engine.enter(None, &Input::Tick);
        // An alert names its trigger by its place in the config that it was made under.
        self.commit();
        log::line("read the config again");
        config.problems.iter().for_each(log::line);
        self.engine.configure(config.settings());
        self.config.send_replace(Arc::new(config));
        self.watchers.follow_accounts(&mut self.engine);
    }

    fn view(&self) -> View {
        let mut view = self.engine.monitor().view();
        let config = self.config.borrow();
        view.problems.splice(..0, config.problems.iter().cloned().map(Problem::Config).chain(self.engine.problems()));
        view
    }

    fn owes_view(&self) -> bool {
        self.published != self.engine.generation && self.views.receiver_count() > 0
    }

    fn publish(&mut self) -> bool {
        let began = Instant::now();
        let due = self.owes_view() && self.publish_at <= began;
        if due {
            let least = if self.engine.generation - self.published > BURST { BURST_REST } else { Duration::ZERO };
            self.send_view();
            self.publish_at = Instant::now() + (began.elapsed() * REST_PER_VIEW).max(least);
        }
        due
    }

    fn send_view(&mut self) {
        self.published = self.engine.generation;
        let view = self.view();
        self.views.send_if_modified(|shown| {
            **shown != view && {
                *shown = Arc::new(view);
                true
            }
        });
    }

    /// Without its lock the daemon must leave instead: the files are being deleted, or are another daemon's.
    fn commit(&mut self) -> Option<Departure> {
        if self.lock.is_gone() {
            return Some(Departure::Exit);
        }
        let (journalled, alerts) = self.engine.commit();
        for (sender, ended) in self.senders.drain(..) {
            sender.send(Handled { journalled, ended }).ok();
        }
        self.alerts.fire(alerts, &self.config.borrow(), self.engine.monitor().debts());
        self.alerts.follow_status(&self.config.borrow(), || self.engine.monitor().view().overall_state());
        let sought = self.engine.monitor().sought();
        if *self.sought.borrow() != sought {
            self.sought.send_replace(sought);
        }
        None
    }
}

/// Returns at `time`, or soon after the machine has slept.
async fn alarm(time: Instant, engine: &Engine) {
    while Instant::now() + SLEEP_CHECK_INTERVAL < time {
        tokio::time::sleep(SLEEP_CHECK_INTERVAL).await;
        if engine.has_slept() {
            return;
        }
        if !engine.monitor().minds_sleep() {
            break;
        }
    }
    tokio::time::sleep_until(time).await;
}
