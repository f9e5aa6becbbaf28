//! The live terminal view. This file is its loop: it sleeps until a key, a new view or the next second.

mod draw;
mod inspector;
mod screen;
mod sessions;
mod text;
mod usage;

pub use draw::draw;
pub use screen::Screen;

use super::jump;
use crate::{
    host::{self, clock, config::Config, ipc::client, os, paths::Paths},
    model::view::View,
};
use ratatui::{
    DefaultTerminal,
    crossterm::event::{self, Event},
};
use screen::Action;
use std::{
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
    time::Duration,
};

/// A sender waits when this many messages are queued.
const QUEUE: usize = 16;

enum Message {
    View(View),
    Disconnected(String),
    Terminal(Event),
    Notice(String),
    Quit,
}

/// Returns when the user quits, with the terminal as it was. A panic restores it too.
pub fn run(
    paths: &Paths,
    without_daemon: fn(&Paths) -> View,
    config: fn(&Paths) -> Config,
    screen: Screen,
) -> anyhow::Result<()> {
    let (sender, messages) = mpsc::sync_channel(QUEUE);
    let runtime = host::runtime()?;
    in_background(&sender, move |sender| {
        runtime.block_on(os::spawn::termination_or_hangup());
        sender.send(Message::Quit).ok()
    });
    let watched = paths.clone();
    in_background(&sender, move |sender| {
        client::follow(&watched, without_daemon, |view| {
            let message =
                view.map_or_else(|why| Message::Disconnected(why.to_string()), |view| Message::View(view.clone()));
            sender.send(message).is_err().then_some(None)
        })
    });
    // The first frame already shows the sessions.
    let first = messages.recv()?;
    let mut terminal = ratatui::try_init().inspect_err(|_| ratatui::restore())?;
    in_background(&sender, |sender| {
        while let Ok(event) = event::read() {
            sender.send(Message::Terminal(event)).ok()?;
        }
        sender.send(Message::Quit).ok()
    });
    let outcome = show(&mut terminal, screen, first, (&sender, &messages), paths, config);
    // A terminal that has been closed can't be restored, and ratatui would panic in saying so.
    if terminal.show_cursor().is_ok() {
        ratatui::try_restore().ok();
    } else {
        std::mem::forget(terminal);
    }
    outcome
}

fn show(
    terminal: &mut DefaultTerminal,
    mut screen: Screen,
    first: Message,
    (sender, messages): (&SyncSender<Message>, &Receiver<Message>),
    paths: &Paths,
    config: fn(&Paths) -> Config,
) -> anyhow::Result<()> {
    let mut next = Some(first);
    loop {
        for message in next.into_iter().chain(messages.try_iter().take(QUEUE)) {
            match message {
                Message::View(view) => screen.show(view),
                Message::Disconnected(reason) => screen.disconnected = Some(reason.into()),
                Message::Notice(notice) => screen.notice = Some(notice.into()),
                Message::Quit => return Ok(()),
                Message::Terminal(event) => match event.as_key_press_event().and_then(|key| screen.press(key)) {
                    Some(Action::Quit) => return Ok(()),
                    Some(Action::Go(session)) => {
                        act(sender, paths, move |paths| jump::from_command(paths, &config(paths), &session))
                    }
                    Some(Action::Next) => {
                        let view = screen.view.clone();
                        act(sender, paths, move |paths| jump::to_next(paths, &config(paths), &view));
                    }
                    Some(Action::Tell(inputs)) => act(sender, paths, move |paths| {
                        inputs.into_iter().try_for_each(|input| client::tell(paths, input))?;
                        Ok(None)
                    }),
                    None => {}
                },
            }
        }
        let now = clock::now();
        terminal.draw(|frame| draw(frame, &mut screen, now))?;
        let until_next_second = Duration::from_millis(1000 - now.0.rem_euclid(1000).unsigned_abs());
        next = messages.recv_timeout(if screen.has_clocks() { until_next_second } else { Duration::MAX }).ok();
    }
}

/// Does what a key asked for without holding up the screen, which then shows what `action` said, or why it failed.
fn act(
    sender: &SyncSender<Message>,
    paths: &Paths,
    action: impl FnOnce(&Paths) -> anyhow::Result<Option<String>> + Send + 'static,
) {
    let paths = paths.clone();
    in_background(sender, move |sender| {
        let notice = action(&paths).unwrap_or_else(|failure| Some(format!("{failure:#}")))?;
        sender.send(Message::Notice(notice)).ok()
    });
}

/// `work` ends early, with `None`, when nobody listens any more.
fn in_background(sender: &SyncSender<Message>, work: impl FnOnce(&SyncSender<Message>) -> Option<()> + Send + 'static) {
    let sender = sender.clone();
    thread::spawn(move || work(&sender));
}
