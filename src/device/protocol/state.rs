//! The states that a board can show, with their words and one-letter codes.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum State {
    Error,
    WaitingUser,
    Question,
    Paused,
    Compacting,
    Processing,
    #[default]
    Idle,
    Off,
}

impl State {
    /// Most urgent first.
    pub const ALL: [Self; 8] = [
        Self::Error,
        Self::WaitingUser,
        Self::Question,
        Self::Paused,
        Self::Compacting,
        Self::Processing,
        Self::Idle,
        Self::Off,
    ];

    const fn facts(self) -> (&'static str, char, u8) {
        match self {
            Self::Error => ("error", 'e', 6),
            Self::WaitingUser => ("waiting_user", 'w', 5),
            Self::Question => ("question", 'q', 5),
            Self::Paused => ("paused", 'h', 4),
            Self::Compacting => ("compacting", 'c', 3),
            Self::Processing => ("processing", 'p', 2),
            Self::Idle => ("idle", 'i', 1),
            Self::Off => ("off", '-', 0),
        }
    }

    pub const fn word(self) -> &'static str {
        self.facts().0
    }

    pub const fn code(self) -> char {
        self.facts().1
    }

    pub const fn priority(self) -> u8 {
        self.facts().2
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|state| state.word() == word)
    }

    /// An unknown code reads as [`State::Off`], which is drawn as a dull dot.
    pub fn from_code(code: char) -> Self {
        Self::ALL.into_iter().find(|state| state.code() == code).unwrap_or(Self::Off)
    }

    /// Whether changing into this state zeroes a board's subagent counter, tool flag and work timer.
    pub const fn ends_work(self) -> bool {
        matches!(self, Self::Idle | Self::Off | Self::Error | Self::Paused)
    }

    /// Whether the work timer runs.
    pub const fn is_working(self) -> bool {
        matches!(self, Self::Processing | Self::Compacting)
    }

    /// Whether a session in this state needs you, when the host doesn't say.
    pub const fn needs_you(self) -> bool {
        matches!(self, Self::Error | Self::WaitingUser | Self::Question)
    }
}

/// Decides which sessions the host sends and which the board shows. It is coarse, so that tiles hold their places: one
/// gives way only to a session of greater importance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Lost,
    Seen,
    /// A finished turn that you have not been to, or an error that no longer needs you.
    News,
    /// At work, or sitting out a limit.
    Busy,
    NeedsYou,
}

impl Importance {
    pub const fn of(state: State, needs_you: bool, unseen: bool, lost: bool) -> Self {
        match state {
            _ if lost => Self::Lost,
            _ if needs_you => Self::NeedsYou,
            State::Processing | State::Compacting | State::Paused => Self::Busy,
            State::Error => Self::News,
            _ if unseen => Self::News,
            _ => Self::Seen,
        }
    }
}
