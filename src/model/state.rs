//! The eight states, and the words for them.

use crate::device::protocol;
use alloc::{format, string::String};
use core::{fmt, str::FromStr};
use serde::{Deserialize, Serialize};

/// What a session is doing, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Error,
    WaitingPermission,
    WaitingApproval,
    WaitingQuestion,
    Paused,
    Compacting,
    Running,
    WaitingInput,
}

impl State {
    pub const ALL: [Self; 8] = [
        Self::Error,
        Self::WaitingPermission,
        Self::WaitingApproval,
        Self::WaitingQuestion,
        Self::Paused,
        Self::Compacting,
        Self::Running,
        Self::WaitingInput,
    ];

    /// What scripts read: the name in JSON and in environment variables.
    pub fn name(self) -> &'static str {
        self.spellings().0
    }

    /// The nearest state that a board has.
    pub fn on_board(self) -> protocol::State {
        self.spellings().1
    }

    fn spellings(self) -> (&'static str, protocol::State) {
        match self {
            Self::Error => ("error", protocol::State::Error),
            Self::WaitingPermission => ("waiting_permission", protocol::State::WaitingUser),
            Self::WaitingApproval => ("waiting_approval", protocol::State::WaitingUser),
            Self::WaitingQuestion => ("waiting_question", protocol::State::Question),
            Self::Paused => ("paused", protocol::State::Paused),
            Self::Compacting => ("compacting", protocol::State::Compacting),
            Self::Running => ("running", protocol::State::Processing),
            Self::WaitingInput => ("waiting_input", protocol::State::Idle),
        }
    }

    /// The word that people read. A finished turn is `done` while it is unseen, and otherwise `idle`.
    pub fn label(self, unseen: bool) -> &'static str {
        match self {
            Self::WaitingPermission => "permission",
            Self::WaitingApproval => "plan",
            _ => self.on_board().label(unseen),
        }
    }

    pub fn is_dialog(self) -> bool {
        matches!(self, Self::WaitingPermission | Self::WaitingApproval | Self::WaitingQuestion)
    }

    /// Whether it needs you when it begins. An error stops needing you in time.
    pub fn needs_you(self) -> bool {
        self.on_board().needs_you()
    }

    pub fn is_in_turn(self) -> bool {
        self.is_working() || self.is_dialog()
    }

    pub fn is_working(self) -> bool {
        matches!(self, Self::Running | Self::Compacting)
    }
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Takes a state's name or its word.
impl FromStr for State {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let is_called = |state: &Self| [state.name(), state.label(true), state.label(false)].contains(&word);
        let (words, names) = (Self::ALL.map(|state| state.label(true)), Self::ALL.map(Self::name));
        let choices = || format!("the states are {} and idle (or {})", words.join(", "), names.join(", "));
        Self::ALL.into_iter().find(is_called).ok_or_else(choices)
    }
}
