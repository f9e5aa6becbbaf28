//! The task that keeps one board connected: it finds the port, carries a [`Conversation`] over it, and starts again
//! when it is lost. It never blocks the daemon's thread.

use super::{
    Action, Delivery, Order,
    address::Address,
    conversation::{Conversation, Press},
    picture,
    port::{Fault, Port},
    sent::Now,
    status::{BoardStatus, Condition},
};
use crate::host::{clock, ipc::handle::Handle, log, os, outputs::jump};
use crate::{
    device::protocol::Button,
    model::{input::Input, queue::SNOOZE, view::View},
};
use futures_util::future::OptionFuture;
use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    sync::{mpsc, watch},
    task::{JoinHandle, spawn_blocking, yield_now},
    time::{Instant, sleep_until},
};

/// A board that has just gone is likely to be restarting, so the pause between tries starts short and doubles.
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// A press this soon after a jump has failed is a second press.
const SECOND_PRESS: Duration = Duration::from_secs(5);

/// A port that takes no byte for this long is closed and opened again.
const STALL_TIMEOUT: Duration = Duration::from_secs(2);

struct BoardLink {
    daemon: Handle,
    /// Those that the daemon was given with `--port`.
    ports: Arc<[String]>,
    address: Address,
    orders: mpsc::Receiver<Order>,
    report: watch::Sender<BoardStatus>,
    /// The order that woke the link, which is carried out once it is known whether the board is there.
    waiting: Option<Order>,
    /// The system's plug mark when the board was last found to be unplugged.
    searched_at: Option<SystemTime>,
    /// The latest jump. It ends with the time, if it was to the head of the queue and failed.
    jump: Option<JoinHandle<Option<Instant>>>,
}

/// Why a connection ended.
enum End {
    Closed(Condition),
    /// This order needs the port closed.
    Ordered(Order),
    Unwanted,
}

pub(super) async fn run(
    daemon: Handle,
    ports: Arc<[String]>,
    orders: mpsc::Receiver<Order>,
    report: watch::Sender<BoardStatus>,
) {
    let address = report.borrow().address.clone();
    let mut link = BoardLink { daemon, ports, address, orders, report, waiting: None, searched_at: None, jump: None };
    let mut pause = SHORTEST_PAUSE;
    loop {
        let mut first = None;
        if let Some(mut port) = link.open().await {
            let began = Instant::now();
            let end = link.converse(&mut port).await;
            spawn_blocking(move || drop(port)).await.ok();
            match end {
                End::Closed(condition) => link.set_condition(condition),
                End::Ordered(order) => first = Some(order),
                End::Unwanted => return,
            }
            if began.elapsed() > LONGEST_PAUSE {
                pause = SHORTEST_PAUSE;
            }
        }
        // An order that was waiting for this try has failed with it.
        link.waiting = None;
        if !link.rest(Instant::now() + pause, first).await {
            return;
        }
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

impl BoardLink {
    async fn open(&mut self) -> Option<Port> {
        let mark = os::serial::plug_mark().filter(|_| matches!(self.address, Address::Serial(_)));
        if mark.is_some() && mark == self.searched_at && self.waiting.is_none() {
            return None;
        }
        let (address, daemon, ports) = (self.address.clone(), self.daemon.clone(), self.ports.clone());
        let attempt = move || {
            let Some(name) = address.locate() else { return (None, Err(Condition::Unplugged)) };
            if is_also_named(&address, &name, &daemon, &ports) {
                return (Some(name), Err(Condition::Named));
            }
            let opened = Port::open(&name).map_err(|fault| match fault {
                Fault::Missing => Condition::Unplugged,
                fault => Condition::Unusable(fault.to_string().into()),
            });
            (Some(name), opened)
        };
        let (name, opened) = spawn_blocking(attempt).await.ok()?;
        self.searched_at = mark.filter(|_| name.is_none());
        self.report.send_modify(|report| report.port = name);
        opened.map_err(|condition| self.set_condition(condition)).ok()
    }

    /// Takes orders with the port closed, until it is time to try it again. Returns whether the board is still wanted.
    async fn rest(&mut self, mut until: Instant, mut first: Option<Order>) -> bool {
        let (mut released, mut borrower) = (false, None);
        while self.waiting.is_none() {
            let order = match first.take() {
                None => tokio::select! {
                    order = self.orders.recv() => order,
                    () = sleep_until(until) => break,
                    Some(()) = OptionFuture::from(borrower.map(os::process::exited)) => break,
                },
                first => first,
            };
            let Some(order) = order else { return false };
            match order.action {
                Action::Release(span, process) => {
                    // One in another pid namespace would seem to have ended already.
                    borrower = process.filter(|process| os::process::is_alive(*process));
                    let span = span.min(super::LONGEST_RELEASE);
                    (until, released, self.searched_at) = (Instant::now() + span, true, None);
                    self.set_condition(Condition::Released(clock::now() + span));
                    order.done.send(Delivery::Done).ok();
                }
                Action::Look | Action::Say(_) if released => {}
                Action::Look | Action::Say(_) => self.waiting = Some(order),
                Action::Reconnect => {
                    self.set_condition(Condition::Connecting);
                    self.waiting = Some(Order { action: Action::Look, ..order });
                }
            }
        }
        true
    }

    async fn converse(&mut self, port: &mut Port) -> End {
        // Views are made only while someone subscribes, so an unplugged board costs none.
        let Ok(mut views) = self.daemon.subscribe().await else { return End::Unwanted };
        let mut configs = self.daemon.config.clone();
        let (view, config) = (views.borrow_and_update().clone(), configs.borrow_and_update().clone());
        let mut conversation = Conversation::start(view, config, now());
        let (mut reader, mut writer) = tokio::io::split(&mut port.0);
        let (mut buffer, mut progress_at) = (vec![0; 4096], Instant::now());
        loop {
            if conversation.outbox.unwritten().is_empty() {
                progress_at = Instant::now();
            }
            let mut wake_at = conversation.advance(Now { wall: clock::now(), steady: now() }).into();
            let is_settled = self.publish(&conversation);
            let is_due =
                |order: &mut Order| is_settled || matches!(order.action, Action::Release(..) | Action::Reconnect);
            if let Some(order) = self.waiting.take_if(is_due) {
                match order.action {
                    Action::Look => drop(order.done.send(Delivery::Done)),
                    Action::Say(line) => conversation.say(&line, order.done),
                    Action::Release(..) | Action::Reconnect => return End::Ordered(order),
                }
                continue;
            }
            let unwritten = conversation.outbox.unwritten();
            if !unwritten.is_empty() {
                wake_at = Instant::min(wake_at, progress_at + STALL_TIMEOUT);
                if progress_at.elapsed() >= STALL_TIMEOUT {
                    return End::Closed(Condition::Unresponsive);
                }
            }
            // Writing comes first, so that a change leaves before the journal is written.
            tokio::select! {
                biased;
                written = writer.write(unwritten), if !unwritten.is_empty() => match written {
                    Ok(0) | Err(_) => return End::Closed(Condition::Unplugged),
                    Ok(count) => {
                        conversation.outbox.mark_written(count);
                        progress_at = Instant::now();
                    }
                },
                Ok(()) = views.changed() => conversation.show(views.borrow_and_update().clone(), now()),
                Ok(()) = configs.changed() => {
                    conversation.configure(configs.borrow_and_update().clone(), now());
                    if self.report.borrow().port.as_ref().is_some_and(|port| is_also_named(&self.address, port, &self.daemon, &self.ports)) {
                        return End::Closed(Condition::Named);
                    }
                }
                order = self.orders.recv(), if self.waiting.is_none() => match order {
                    Some(order) => self.waiting = Some(order),
                    None => return End::Unwanted,
                },
                read = reader.read(&mut buffer) => match read {
                    Ok(0) | Err(_) => return End::Closed(Condition::Unplugged),
                    Ok(count) => {
                        for press in conversation.hear(&buffer[..count], now()) {
                            self.obey(press).await;
                        }
                        // A board that babbles gets no more of the thread than anyone else.
                        yield_now().await;
                    }
                },
                () = sleep_until(wake_at) => {}
            }
        }
    }

    /// Returns whether it is known how the board stands.
    fn publish(&self, conversation: &Conversation) -> bool {
        self.report.send_modify(|report| {
            report.told = conversation.told();
            if report.banner.as_ref() != conversation.banner() {
                report.banner = conversation.banner().cloned();
            }
        });
        let condition = conversation.condition();
        // One that was stuck stays so, and is not waited for, until it has answered.
        if *condition != Condition::Connecting || self.report.borrow().condition != Condition::Unresponsive {
            self.set_condition(condition.clone());
        }
        self.report.borrow().condition != Condition::Connecting
    }

    fn set_condition(&self, condition: Condition) {
        if self.report.borrow().condition != condition {
            self.report.send_modify(|report| report.condition = condition);
            let report = self.report.borrow();
            if !matches!(report.condition, Condition::Connecting | Condition::Named) {
                log::line(format_args!("{}: {}", *report, report.condition));
            }
        }
    }

    /// Go, while the last jump is still being made, is dropped.
    async fn obey(&mut self, Press(button, tile): Press) {
        let Ok(view) = self.daemon.view().await else { return };
        let key = tile.map(|id| {
            let session = view.iter().find(|session| picture::tile_id(&session.key) == id);
            session.map_or_else(|| id.to_string(), |session| session.key.clone())
        });
        let input = match (button, key) {
            (Button::Go, key) => return self.go(key, &view).await,
            (Button::Seen, Some(key)) => Input::Seen(key),
            (Button::Snooze, Some(key)) => Input::Snooze(key, SNOOZE),
            (Button::Unsnooze, Some(key)) => Input::Snooze(key, Duration::ZERO),
            (_, None) => return,
        };
        self.daemon.send(input).await.ok();
    }

    /// The cube has no other button. So that a result which is out of reach can't hold it for ever, a second press
    /// right after a failure marks that result as seen.
    async fn go(&mut self, key: Option<String>, view: &View) {
        if self.jump.as_ref().is_some_and(|jump| !jump.is_finished()) {
            return;
        }
        let failed_at = if let Some(last) = self.jump.take() { last.await.ok().flatten() } else { None };
        let is_second_press = key.is_none() && failed_at.is_some_and(|at| at.elapsed() < SECOND_PRESS);
        let given_up = view.queue().next().filter(|_| is_second_press).map(|head| head.key.clone());
        let daemon = self.daemon.clone();
        self.jump = Some(tokio::spawn(async move {
            let error = jump::from_daemon(&daemon, key.as_deref()).await.err()?;
            let Some(head) = given_up else {
                log::line(format_args!("a board's button did nothing: {error:#}"));
                return key.is_none().then(Instant::now);
            };
            daemon.send(Input::Seen(head)).await.ok().and(None)
        }));
    }
}

/// Whether a paired board's port is one that the user also named, and so has another link.
fn is_also_named(address: &Address, port: &str, daemon: &Handle, ports: &[String]) -> bool {
    let config = daemon.config.borrow().clone();
    let mut named = ports.iter().chain(&config.ports);
    matches!(address, Address::Serial(_)) && named.any(|named| os::serial::is_same_port(named, port))
}

fn now() -> std::time::Instant {
    Instant::now().into_std()
}
