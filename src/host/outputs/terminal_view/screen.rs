//! What the terminal view remembers between frames, and what each key does to that.

use crate::{
    base::text::Text,
    host::os::clock,
    model::view::{SessionView, View},
};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub const KEYS: [(&str, &str); 8] = [
    ("↑ ↓  j k", "choose a session; g and G for the first and last"),
    ("Enter", "go to it, and mark it as seen"),
    ("n", "go to the one that has needed you longest"),
    ("d  Tab", "give its details the whole screen"),
    ("Esc", "go back, and follow the most urgent again"),
    ("t", "hide or show the top line"),
    ("?", "show this help"),
    ("q", "quit"),
];

/// How far Page Up and Page Down move.
const PAGE: isize = 10;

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
    /// Until the user chooses one, the selection follows the most urgent session.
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
    Quit,
}

impl Screen {
    pub fn show(&mut self, view: View) {
        self.view = view;
        self.disconnected = None;
        self.chosen.take_if(|key| self.view.session(key).is_none());
    }

    pub(super) fn selected_index(&self) -> usize {
        self.view.sessions.iter().position(|session| Some(&session.key) == self.chosen.as_ref()).unwrap_or(0)
    }

    pub(super) fn selected(&self) -> Option<&SessionView> {
        self.view.iter().nth(self.selected_index())
    }

    /// Whether anything on screen changes with time alone.
    pub(super) fn has_clocks(&self) -> bool {
        !self.view.sessions.is_empty()
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Option<Action> {
        let go = |session: Option<&SessionView>| session.map(|session| Action::Go(Box::new(session.clone())));
        let toggled = |page| if self.page == page { Page::Sessions } else { page };
        self.notice = None;
        match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => return Some(Action::Quit),
            // To many, Ctrl-N is the next line, and it must not take them to a session.
            KeyCode::Char(_) if matches!(key.modifiers, KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            KeyCode::Char('q' | 'Q') => return Some(Action::Quit),
            _ if self.page == Page::Help => self.page = Page::Sessions,
            KeyCode::Enter => return go(self.selected()),
            KeyCode::Char('n') if self.view.queue().next().is_none() => self.notice = Some("Nothing needs you".into()),
            KeyCode::Char('n') => return go(self.view.next(clock::now(), None)),
            KeyCode::Char('t' | 'T') => self.hides_header ^= true,
            KeyCode::Char('?') => self.page = Page::Help,
            KeyCode::Char('d') | KeyCode::Tab => self.page = toggled(Page::Details),
            KeyCode::Esc if self.page == Page::Sessions => self.chosen = None,
            KeyCode::Esc => self.page = Page::Sessions,
            KeyCode::Char('j') | KeyCode::Down => self.step(1),
            KeyCode::Char('k') | KeyCode::Up => self.step(-1),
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
        self.chosen = session.map(|session| session.key.clone());
    }
}
