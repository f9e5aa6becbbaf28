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

    /// The word that people read, where [`Self::word`] is the protocol's.
    pub const fn label(self, unseen: bool) -> &'static str {
        match self {
            Self::Question => "question",
            Self::Off => "off",
            _ => Attention::of(self, matches!(self, Self::WaitingUser), unseen, false).words(1),
        }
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

/// How much of your attention a session asks for, least first. Every surface orders, groups and counts by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attention {
    Lost,
    /// Nobody attends it.
    Job,
    #[default]
    Idle,
    /// It would be in the queue, but you have put it off.
    Snoozed,
    /// A finished turn that you have not been to.
    Done,
    /// An error that no longer needs you.
    Failed,
    Working,
    Compacting,
    Paused,
    NeedsYou,
}

impl Attention {
    pub const fn of(state: State, needs_you: bool, unseen: bool, lost: bool) -> Self {
        match state {
            _ if lost => Self::Lost,
            _ if needs_you => Self::NeedsYou,
            State::Paused => Self::Paused,
            State::Compacting => Self::Compacting,
            State::Processing => Self::Working,
            State::Error => Self::Failed,
            _ if unseen => Self::Done,
            _ => Self::Idle,
        }
    }

    /// What people read after a count of sessions, as in `2 working`.
    pub const fn words(self, count: usize) -> &'static str {
        match self {
            Self::Lost => "out of reach",
            Self::Job if count == 1 => "job",
            Self::Job => "jobs",
            Self::Idle => "idle",
            Self::Snoozed => "snoozed",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Working => "working",
            Self::Compacting => "compacting",
            Self::Paused => "paused",
            Self::NeedsYou if count == 1 => "needs you",
            Self::NeedsYou => "need you",
        }
    }

    /// Merges the classes that count as equal when sessions outside the queue compete for tiles, so that tiles stay put.
    pub const fn coarse(self) -> Self {
        match self {
            Self::Paused | Self::Compacting => Self::Working,
            Self::Failed => Self::Done,
            other => other,
        }
    }
}
