//! Talks to tmux and WezTerm, always to the server that a pane belongs to.

use super::os;
use crate::{
    base::text::Text,
    model::pane::{Pane, TMUX, WEZTERM},
};
use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use std::{
    process::{Command, Stdio},
    time::Duration,
};

/// The variables that the daemon must keep in order to reach the terminals.
pub const KEPT_VARIABLES: &[&str] = &["TMUX_TMPDIR", "WEZTERM_UNIX_SOCKET"];

/// Either answers in milliseconds, unless its server is stopped.
const TIMEOUT: Duration = Duration::from_secs(3);

/// The ids of the panes on the same server as `pane`.
pub fn open_panes(pane: &Pane) -> anyhow::Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Listed {
        pane_id: u64,
    }
    if pane.terminal.as_str() == TMUX {
        return Ok(run(pane, &["list-panes", "-a", "-F", "#{pane_id}"])?.lines().map(String::from).collect());
    }
    let listed: Vec<Listed> = serde_json::from_str(&run(pane, &["cli", "list", "--format", "json"])?)?;
    Ok(listed.iter().map(|listed| listed.pane_id.to_string()).collect())
}

/// Brings `pane` to the front of its terminal.
pub fn show(pane: &Pane) -> anyhow::Result<()> {
    let id = pane.id.as_str();
    // Any other text would be a target expression or an option.
    let number = id.strip_prefix('%').unwrap_or(id);
    ensure!(number.parse::<u64>().is_ok(), "`{id}` is not the id of a pane");
    if pane.terminal.as_str() != TMUX {
        return run(pane, &["cli", "activate-pane", "--pane-id", id]).map(drop);
    }
    run(pane, &["select-window", "-t", id, ";", "select-pane", "-t", id])?;
    if run(pane, &["list-clients"])?.is_empty() {
        let server = pane.socket().map(shlex::try_quote).transpose()?.map(|socket| format!(" -S {socket}"));
        bail!("nobody is attached to its tmux; run `tmux{} attach -t {id}`", server.unwrap_or_default());
    }
    run(pane, &["switch-client", "-t", id]).map(drop)
}

fn run(pane: &Pane, arguments: &[&str]) -> anyhow::Result<String> {
    let mut command = match (pane.terminal.as_str(), pane.socket()) {
        (TMUX, socket) => {
            let mut tmux = Command::new("tmux");
            tmux.args(socket.into_iter().flat_map(|socket| ["-S", socket]));
            // tmux finds "the current client" from this pane, which is only meaningful on its own server.
            let own = Pane::from_variables(|name| std::env::var(name).ok());
            if socket.is_some() && own.as_ref().and_then(Pane::socket) != socket {
                tmux.env_remove("TMUX").env_remove("TMUX_PANE");
            }
            tmux
        }
        (WEZTERM, socket) => {
            let mut wezterm = Command::new("wezterm");
            wezterm.envs(socket.map(|socket| ("WEZTERM_UNIX_SOCKET", socket)));
            wezterm
        }
        (other, _) => bail!("`{other}` is not a terminal that andon knows; set focus_command"),
    };
    let program = command.get_program().display().to_string();
    os::spawn::without_window(os::spawn::away_from_here(&mut command)).args(arguments).stdin(Stdio::null());
    let finished = async {
        tokio::time::timeout(TIMEOUT, tokio::process::Command::from(command).kill_on_drop(true).output()).await
    };
    let output = super::runtime()?.block_on(finished).with_context(|| format!("{program} does not answer"))?;
    let output = output.with_context(|| format!("can't run {program}"))?;
    ensure!(output.status.success(), "{program}: {}", Text::new(&String::from_utf8_lossy(&output.stderr)));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
