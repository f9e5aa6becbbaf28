//! The command that takes up a session that has ended.

use crate::{
    base::text::is_unprintable,
    host::{
        agent::Agents,
        paths::AgentHome,
        shell::{self, Shell},
    },
    model::turns::{Record, Who},
};
use std::path::Path;

/// For the shell of the session's own machine. `None` while it is open, or if nothing safe to paste would do it.
pub fn command(session: &Record, agents: Agents) -> Option<String> {
    let shell = if cfg!(windows) && session.who.host.is_none() { Shell::PowerShell } else { Shell::Posix };
    command_in(shell, &session.who, agents).filter(|_| session.ended)
}

pub fn command_in(shell: Shell, who: &Who, agents: Agents) -> Option<String> {
    let agent = agents.named(&who.agent)?;
    let quote = |word: &str| match shell {
        _ if word.contains(is_unprintable) => None,
        Shell::Posix => shlex::try_quote(word).ok().map(String::from),
        Shell::PowerShell => Some(shell::powershell_quoted(word)),
    };
    // No agent makes such an id, and it would be read as an option.
    let id = Some(who.id.as_str()).filter(|id| !id.starts_with('-'))?;
    let mut command = format!("{} {}", agent.dialect().resume?, quote(id)?);
    if let Some((variable, directory)) = agent.home().and_then(|home| other_account(home, who.account.as_deref()?)) {
        command = match shell {
            Shell::Posix => format!("{variable}={} {command}", quote(directory)?),
            Shell::PowerShell => format!("$env:{variable} = {}; {command}", quote(directory)?),
        };
    }
    // If the folder has gone, the agent must not start in another.
    Some(match shell {
        _ if who.root.is_empty() => command,
        Shell::Posix => format!("cd {} && {command}", quote(&who.root)?),
        Shell::PowerShell => format!("cd -LiteralPath {} -ErrorAction Stop; {command}", quote(&who.root)?),
    })
}

/// The variable that picks this account, unless it is the usual one.
fn other_account<'a>(home: &AgentHome, account: &'a str) -> Option<(&'static str, &'a str)> {
    let account = Some(Path::new(account)).filter(|account| home.usual().is_ok_and(|usual| usual != *account))?;
    let named = account.ancestors().nth(Path::new(home.under_variable).components().count())?;
    Some((home.variable, named.to_str()?))
}
