//! What the terminal view remembers between frames, and what each key does to that.

use crate::{
    base::text::Text,
    host::outputs::{filter, table},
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
    ("m  M", "mark it as seen; mark all that are listed"),
    ("z", "snooze it for 15 minutes, or end its snooze"),
    ("d  Tab", "show all its details; PgUp and PgDn scroll"),
    ("/", "filter by name, task, agent or host"),
    ("Esc", "go back, clear the filter, follow the queue"),
    ("t", "hide or show the top line"),
    ("q", "quit"),
];

/// More than anyone types to find a session, though a paste may hold more.
const LONGEST_FILTER: usize = 200;

/// How far Page Up and Page Down move.
const PAGE: isize = 10;

/// The same in the details, which skips no row even on the smallest screen.
const DETAILS_PAGE: usize = 6;

#[derive(Default)]
pub struct Screen {
    pub view: View,
    /// Shown after the program's name, as the demo does.
    pub subtitle: &'static str,
    /// The address of a dashboard that can be found in no other way.
    pub dashboard: Option<String>,
    /// Whether to suggest `andon setup`.
    pub needs_setup: bool,
    pub hides_header: bool,
    /// The sessions that pass the filter.
    pub(super) matching: View,
    pub(super) filter: String,
    /// Whether letters go into the filter.
    pub(super) is_typing: bool,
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
        self.apply_filter();
    }

    fn apply_filter(&mut self) {
        self.matching.sessions.clone_from(&self.view.sessions);
        if !self.filter.is_empty() {
            self.matching.sessions.retain(|session| filter::matches(session, &self.filter));
        }
        self.chosen.take_if(|key| self.matching.session(key).is_none());
    }

    fn edit_filter(&mut self, key: KeyEvent) {
        let is_control = key.modifiers == KeyModifiers::CONTROL;
        match key.code {
            KeyCode::Char('u') if is_control => self.filter.clear(),
            KeyCode::Char('w') if is_control => {
                self.filter.truncate(self.filter.trim_end().rfind(' ').map_or(0, |space| space + 1));
            }
            // Some terminals send Ctrl-H for Backspace.
            KeyCode::Char('h') if is_control => drop(self.filter.pop()),
            KeyCode::Backspace => self.is_typing = self.filter.pop().is_some(),
            KeyCode::Char(_) if is_control || key.modifiers == KeyModifiers::ALT => {}
            KeyCode::Char(letter) if self.filter.len() < LONGEST_FILTER => self.filter.push(letter),
            KeyCode::Enter => self.is_typing = false,
            KeyCode::Esc => (self.filter, self.is_typing) = Default::default(),
            KeyCode::Down => self.step(1),
            KeyCode::Up => self.step(-1),
            _ => {}
        }
        self.apply_filter();
    }

    pub(super) fn selected_index(&self) -> usize {
        let key = self.chosen.as_ref().or(self.matching.queue().next().map(|head| &head.key));
        self.matching.iter().position(|session| Some(&session.key) == key).unwrap_or(0)
    }

    pub(super) fn selected(&self) -> Option<&SessionView> {
        self.matching.iter().nth(self.selected_index())
    }

    /// How many sessions have a row of their own. The jobs, which are last, share one unless chosen or searched for.
    pub(super) fn listed(&self) -> usize {
        let attended = self.matching.iter().take_while(|session| !table::is_job(session)).count();
        if self.selected_index() < attended && self.filter.is_empty() { attended } else { self.matching.sessions.len() }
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
            _ if self.is_typing => self.edit_filter(key),
            // To many, Ctrl-N is the next line, and it must not take them to a session.
            KeyCode::Char(_) if matches!(key.modifiers, KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            KeyCode::Char('q' | 'Q') => return Some(Action::Quit),
            _ if self.page == Page::Help => self.page = Page::Sessions,
            KeyCode::Enter => return Some(Action::Go(Box::new(self.selected()?.clone()))),
            KeyCode::Char('n') => return Some(Action::Next),
            KeyCode::Char('m' | 's') if self.selected()?.state.is_dialog() => {
                self.notice = Some("It needs you until you answer it; z snoozes it".into());
            }
            KeyCode::Char('m' | 's') => return Some(Action::Tell(vec![seen(self.selected()?)])),
            KeyCode::Char('M' | 'S') => {
                return Some(Action::Tell(self.matching.iter().filter(|session| session.unseen).map(seen).collect()));
            }
            KeyCode::Char('z') => {
                let session = self.selected()?;
                let span = if session.snoozed_until.is_some() { Duration::ZERO } else { SNOOZE };
                return Some(Action::Tell(vec![Input::Snooze(session.key.clone(), span)]));
            }
            KeyCode::Char('t' | 'T') => self.hides_header ^= true,
            KeyCode::Char('?') => self.page = Page::Help,
            KeyCode::Char('d') | KeyCode::Tab => (self.page, self.details_scroll) = (toggled(Page::Details), 0),
            KeyCode::Char('/') => (self.page, self.is_typing) = (Page::Sessions, true),
            KeyCode::Esc if self.page == Page::Sessions && !self.filter.is_empty() => self.edit_filter(key),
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
        let sessions = &self.matching.sessions;
        let session = sessions.get(self.selected_index().saturating_add_signed(rows)).or(sessions.last());
        (self.chosen, self.details_scroll) = (session.map(|session| session.key.clone()), 0);
    }
}
