//! What the terminal view remembers between frames, and what each key does to that.

use crate::{
    base::text::Text,
    host::outputs::table,
    model::{
        input::Input,
        queue::SNOOZE,
        view::{SessionView, View},
    },
};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::time::Duration;

pub const KEYS: [(&str, &str); 10] = [
    ("↑ ↓  j k", "choose a session; g and G for the first and last"),
    ("Enter", "go to it, and mark it as seen"),
    ("n", "go to the next one that waits for you"),
    ("s  S", "mark it as seen; mark all"),
    ("z", "snooze it for 15 minutes, or end its snooze"),
    ("d  Tab", "show all its details; PgUp and PgDn scroll"),
    ("Esc", "go back, and follow the head of the queue again"),
    ("t", "hide or show the top line"),
    ("?", "show this help"),
    ("q", "quit"),
];

/// How far Page Up and Page Down move.
const PAGE: isize = 10;

/// The same in the details, which skips no row even on the smallest screen.
const DETAILS_PAGE: usize = 6;

#[derive(Default)]
pub struct Screen {
    pub view: View,
    /// Shown after the program's name, as the demo does.
    pub subtitle: &'static str,
    /// Whether `andon setup` has yet to be run.
    pub needs_setup: bool,
    pub hides_header: bool,
    /// Why the view is not live.
    pub(super) disconnected: Option<Text>,
    /// Shown in place of the key hints until the next key.
    pub(super) notice: Option<Text>,
    pub(super) page: Page,
    /// The first row on show.
    pub(super) scroll: usize,
    /// The first row on show on the page of details.
    pub(super) details_scroll: usize,
    /// Until the user chooses one, the selection follows the head of the queue.
    chosen: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Page {
    #[default]
    Sessions,
    Details,
    Help,
}

pub(super) enum Action {
    Go(Box<SessionView>),
    Next,
    Tell(Vec<Input>),
    Quit,
}

impl Screen {
    pub fn show(&mut self, view: View) {
        self.view = view;
        self.view.sessions.sort_by_key(|session| table::is_job(session));
        self.disconnected = None;
        self.chosen.take_if(|key| self.view.session(key).is_none());
    }

    pub(super) fn selected_index(&self) -> usize {
        let key = self.chosen.as_ref().or(self.view.queue().next().map(|head| &head.key));
        self.view.iter().position(|session| Some(&session.key) == key).unwrap_or(0)
    }

    pub(super) fn selected(&self) -> Option<&SessionView> {
        self.view.iter().nth(self.selected_index())
    }

    /// How many sessions have a row of their own. The jobs, which are last, share one until a job is chosen.
    pub(super) fn listed(&self) -> usize {
        let attended = self.view.iter().take_while(|session| !table::is_job(session)).count();
        if self.selected_index() < attended { attended } else { self.view.sessions.len() }
    }

    /// Whether anything on screen changes with time alone.
    pub(super) fn has_clocks(&self) -> bool {
        !self.view.sessions.is_empty()
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Option<Action> {
        let seen = |session: &SessionView| Input::Seen(session.key.clone());
        let toggled = |page| if self.page == page { Page::Sessions } else { page };
        self.notice = None;
        match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => return Some(Action::Quit),
            // To many, Ctrl-N is the next line, and it must not take them to a session.
            KeyCode::Char(_) if matches!(key.modifiers, KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            KeyCode::Char('q' | 'Q') => return Some(Action::Quit),
            _ if self.page == Page::Help => self.page = Page::Sessions,
            KeyCode::Enter => return Some(Action::Go(Box::new(self.selected()?.clone()))),
            KeyCode::Char('n') => return Some(Action::Next),
            KeyCode::Char('s') if self.selected()?.state.is_dialog() => {
                self.notice = Some("It needs you until you answer it; z snoozes it".into());
            }
            KeyCode::Char('s') => return Some(Action::Tell(vec![seen(self.selected()?)])),
            KeyCode::Char('S') => {
                return Some(Action::Tell(self.view.iter().filter(|session| session.unseen).map(seen).collect()));
            }
            KeyCode::Char('z') => {
                let session = self.selected()?;
                let span = if session.snoozed_until.is_some() { Duration::ZERO } else { SNOOZE };
                return Some(Action::Tell(vec![Input::Snooze(session.key.clone(), span)]));
            }
            KeyCode::Char('t' | 'T') => self.hides_header ^= true,
            KeyCode::Char('?') => self.page = Page::Help,
            KeyCode::Char('d') | KeyCode::Tab => (self.page, self.details_scroll) = (toggled(Page::Details), 0),
            KeyCode::Esc if self.page == Page::Sessions => self.chosen = None,
            KeyCode::Esc => self.page = Page::Sessions,
            KeyCode::Char('j') | KeyCode::Down => self.step(1),
            KeyCode::Char('k') | KeyCode::Up => self.step(-1),
            KeyCode::PageDown if self.page == Page::Details => self.details_scroll += DETAILS_PAGE,
            KeyCode::PageUp if self.page == Page::Details => {
                self.details_scroll = self.details_scroll.saturating_sub(DETAILS_PAGE);
            }
            KeyCode::PageDown => self.step(PAGE),
            KeyCode::PageUp => self.step(-PAGE),
            KeyCode::Char('G') | KeyCode::End => self.step(isize::MAX),
            KeyCode::Char('g') | KeyCode::Home => self.step(isize::MIN),
            _ => {}
        }
        None
    }

    fn step(&mut self, rows: isize) {
        let sessions = &self.view.sessions;
        let session = sessions.get(self.selected_index().saturating_add_signed(rows)).or(sessions.last());
        (self.chosen, self.details_scroll) = (session.map(|session| session.key.clone()), 0);
    }
}
