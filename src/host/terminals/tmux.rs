//! tmux. Every command goes to the server that the pane belongs to.

use super::{Environment, TIMEOUT, Terminal, Variables, socket};
use crate::{host::os, model::pane::Pane};
use anyhow::{bail, ensure};
use std::{collections::BTreeMap, env, process::Command, time::Duration};

/// A jump can do without knowing where it starts from, so it hardly waits to be told.
const USERS_PANE_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Tmux;

impl Terminal for Tmux {
    fn name(&self) -> &'static str {
        "tmux"
    }

    fn variables(&self) -> Variables {
        Variables { pane: "TMUX_PANE", server: "TMUX", kept: &["TMUX_TMPDIR"] }
    }

    /// `TMUX` also holds the server's pid and a session number.
    fn socket<'a>(&self, server: &'a str) -> &'a str {
        server.rsplitn(3, ',').last().unwrap_or(server)
    }

    /// A key binding or a popup is in no pane. It has no `TMUX_PANE`, or the one that the server itself was started with.
    fn users_pane(&self, environment: Environment) -> Option<Pane> {
        let own = self.locate(environment);
        let active = || {
            let server = environment("TMUX")?;
            let session = format!("${}:", server.rsplit(',').next()?);
            let mut tmux = Command::new("tmux");
            tmux.args(["-S", self.socket(&server), "display-message", "-p", "-t", &session, "#{pane_id} #{TMUX_PANE}"]);
            let answer = os::spawn::output_within(&mut tmux, USERS_PANE_TIMEOUT).ok()?;
            let (active, inherited) = answer.split_once(' ')?;
            let is_in_no_pane = own.as_ref().is_none_or(|own| own.id.as_str() == inherited.trim());
            is_in_no_pane.then(|| Pane { terminal: self.name().into(), id: active.into(), server: Some(server) })
        };
        active().or(own)
    }

    fn focus(&self, pane: &Pane) -> anyhow::Result<()> {
        let id = pane.id.as_str();
        // Any other text would be a target expression or an option.
        ensure!(id.strip_prefix('%').unwrap_or(id).parse::<u64>().is_ok(), "`{id}` is not the id of a pane");
        run(pane, &["select-window", "-t", id, ";", "select-pane", "-t", id])?;
        if run(pane, &["list-clients"])?.is_empty() {
            let server = socket(pane).map(shlex::try_quote).transpose()?.map(|socket| format!(" -S {socket}"));
            bail!("nobody is attached to its tmux; run `tmux{} attach -t {id}`", server.unwrap_or_default());
        }
        run(pane, &["switch-client", "-t", id]).map(drop)
    }

    fn open_panes(&self, pane: &Pane) -> anyhow::Result<BTreeMap<String, String>> {
        // Without `-u`, a tmux whose locale is not UTF-8 blanks all that isn't ASCII.
        let listed = run(pane, &["-u", "list-panes", "-a", "-F", "#{pane_id} #{pane_title}"])?;
        Ok(listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, title)| (id.into(), title.into()))
            .collect())
    }
}

fn run(pane: &Pane, arguments: &[&str]) -> anyhow::Result<String> {
    let mut tmux = Command::new("tmux");
    if let Some(socket) = socket(pane) {
        tmux.args(["-S", socket]);
        // tmux finds "the current client" from our own pane, which is only meaningful on its own server.
        if !env::var("TMUX").is_ok_and(|own| Tmux.socket(&own) == socket) {
            tmux.env_remove("TMUX").env_remove("TMUX_PANE");
        }
    }
    os::spawn::output_within(tmux.args(arguments), TIMEOUT)
}
