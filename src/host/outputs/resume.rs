//! The command that takes up a session that has ended.

use crate::{
    base::text::is_unprintable,
    host::{agent::Agents, paths::AgentHome},
    model::turns::Record,
};
use std::path::Path;

/// For the shell of the session's own machine. `None` while it is open, or if nothing safe to paste would do it.
pub fn command(session: &Record, agents: Agents) -> Option<String> {
    let who = &session.who;
    let agent = agents.named(&who.agent).filter(|_| session.ended)?;
    let resume = agent.dialect().resume?;
    // No agent makes such an id, and it would be read as an option.
    let id = Some(who.id.as_str()).filter(|id| !id.starts_with('-'))?;
    let shell = if cfg!(windows) && who.host.is_none() { Shell::Power } else { Shell::Posix };
    let mut command = format!("{resume} {}", shell.quote(id)?);
    if let Some((variable, directory)) = agent.home().and_then(|home| other_account(home, who.account.as_deref()?)) {
        command = shell.with_variable(variable, directory, &command)?;
    }
    if who.root.is_empty() { Some(command) } else { shell.in_directory(&who.root, &command) }
}

/// The variable that picks this account, unless it is the usual one.
fn other_account<'a>(home: &AgentHome, account: &'a str) -> Option<(&'static str, &'a str)> {
    let account = Some(Path::new(account)).filter(|account| home.usual().is_ok_and(|usual| usual != *account))?;
    let named = account.ancestors().nth(Path::new(home.under_variable).components().count())?;
    Some((home.variable, named.to_str()?))
}

#[derive(Clone, Copy)]
enum Shell {
    Posix,
    Power,
}

impl Shell {
    fn quote(self, word: &str) -> Option<String> {
        let word = Some(word).filter(|word| !word.contains(is_unprintable))?;
        match self {
            Self::Posix => shlex::try_quote(word).ok().map(Into::into),
            // PowerShell takes the typographic single quotes for plain ones.
            Self::Power => {
                let doubled = |quoted: String, quote| quoted.replace(quote, &format!("{quote}{quote}"));
                Some(format!("'{}'", ['\'', '‘', '’', '‚', '‛'].into_iter().fold(word.into(), doubled)))
            }
        }
    }

    fn with_variable(self, name: &str, value: &str, command: &str) -> Option<String> {
        Some(match self {
            Self::Posix => format!("{name}={} {command}", self.quote(value)?),
            Self::Power => format!("$env:{name} = {}; {command}", self.quote(value)?),
        })
    }

    fn in_directory(self, directory: &str, command: &str) -> Option<String> {
        Some(match self {
            Self::Posix => format!("cd {} && {command}", self.quote(directory)?),
            Self::Power => format!("cd -LiteralPath {}; {command}", self.quote(directory)?),
        })
    }
}
