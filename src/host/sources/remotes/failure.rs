//! Why a link is down, in words that say what to do about it.

use crate::{
    base::text::Text,
    model::{
        remote::stream::{self, Fault},
        secrets::display,
    },
};
use std::{fmt, process::ExitStatus, time::Duration};

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// The command itself could not be run.
    Unstarted(Text),
    /// There is no andon on the far side.
    Missing,
    /// What is called andon there has no `stream` command.
    Foreign,
    Login,
    HostKey,
    Silent(Duration),
    Stream(Fault),
    /// It ended some other way, with this to say.
    Ended(Text),
}

impl Failure {
    /// Reads a cause from how the command ended. `said` is the end of its complaints, else of its other output.
    pub fn of_exit(status: Option<ExitStatus>, said: &str) -> Self {
        /// What a shell exits with when it can't find a program.
        const NOT_FOUND: i32 = 127;

        let lower = said.to_lowercase().replace(['\'', '"', '‘', '’'], "");
        let lacks_andon = |line: &str| {
            // As shells, container runtimes and Windows put it.
            let phrases = ["andon: not found", "andon: command not found", "command not found: andon"];
            let others = ["executable file", "is not recognized", "unknown command", "andon: no such file"];
            phrases.iter().any(|phrase| line.contains(phrase))
                || (line.contains("andon") && others.iter().any(|phrase| line.contains(phrase)))
        };
        // ssh lists the ways to log in between brackets, where a program that can't open a file puts a number.
        let refuses_login = |line: &str| {
            (line.contains("permission denied (") && !line.contains("(os error"))
                || line.contains("too many authentication failures")
        };
        let last_line = said.lines().map(str::trim).rfind(|line| !line.is_empty());
        if lower.contains("host key verification failed") {
            Self::HostKey
        } else if lower.lines().any(refuses_login) {
            Self::Login
        } else if lower.contains("unrecognized subcommand stream") {
            Self::Foreign
        } else if lower.lines().any(lacks_andon)
            || (last_line.is_none() && status.and_then(|status| status.code()) == Some(NOT_FOUND))
        {
            Self::Missing
        } else {
            Self::Ended(match (last_line, status) {
                (Some(line), _) => display(line),
                (None, Some(status)) => format!("it ended with {status}").into(),
                (None, None) => "it closed its output".into(),
            })
        }
    }

    /// Adds what only `system`, as Rust names it, could mean by the failure.
    pub fn on(self, system: &str) -> Self {
        match self {
            // Since macOS 15 this is also what a service gets that may not use the local network.
            Self::Ended(line) if system == "macos" && line.contains("No route to host") => Self::Ended(
                format!("{line}; if it is on, allow andon in System Settings > Privacy & Security > Local Network")
                    .into(),
            ),
            other => other,
        }
    }

    /// Whether a machine that is only switched off, or off the network, would fail in this way.
    pub fn may_be_off(&self) -> bool {
        matches!(self, Self::Silent(_) | Self::Ended(_))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unstarted(reason) | Self::Ended(reason) => formatter.write_str(reason),
            Self::Missing => {
                formatter.write_str("andon was not found there; install it, or give its full path in `command`")
            }
            Self::Foreign => formatter.write_str("the andon there has no `stream` command; install this version on it"),
            Self::Login => formatter.write_str(
                "ssh could not log in without a password or passphrase, which andon never asks for; \
                 set up a key with `ssh-copy-id`, or load yours with `ssh-add`",
            ),
            Self::HostKey => {
                formatter.write_str("its host key is unknown or has changed; log in once with ssh yourself to check it")
            }
            Self::Silent(span) => write!(formatter, "nothing came from it for {} seconds", span.as_secs()),
            Self::Stream(Fault::Version(theirs)) => write!(
                formatter,
                "its andon {} writes stream version {} and this one reads version {}; upgrade andon {}",
                theirs.andon,
                theirs.version,
                stream::VERSION,
                if theirs.version > stream::VERSION { "here" } else { "there" }
            ),
            Self::Stream(Fault::Damaged) => formatter.write_str("a line of its stream was damaged"),
            Self::Stream(Fault::TooManySessions) => {
                write!(formatter, "it sent more than {} sessions", stream::MOST_SESSIONS)
            }
            Self::Stream(Fault::Noise) => formatter.write_str("what it prints is not the output of `andon stream`"),
        }
    }
}
