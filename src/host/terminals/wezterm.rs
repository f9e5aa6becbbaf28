//! WezTerm, through `wezterm cli` on the socket that the pane belongs to.

use super::{Found, Multiplexer, Occupant, Shown, TIMEOUT, Terminal, Variables, Which};
use crate::{host::os, model::pane::Pane};
use std::{collections::BTreeMap, process::Command};

const PANE: &str = "WEZTERM_PANE";
const SOCKET: &str = "WEZTERM_UNIX_SOCKET";

pub struct WezTerm;

impl Terminal for WezTerm {
    fn title(&self) -> &'static str {
        "WezTerm"
    }

    fn part(&self) -> &'static str {
        "pane"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["wezterm"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &[PANE, SOCKET]
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        #[derive(serde::Deserialize)]
        struct Client {
            focused_pane_id: Option<u64>,
        }
        let pane = occupant.id(PANE)?;
        let list = || run(occupant.command("wezterm", &[SOCKET]), &["list-clients", "--format", "json"]);
        let listed = occupant.once(format!("wezterm {:?}", occupant.get(SOCKET)), list)?;
        let clients: Vec<Client> = serde_json::from_str(&listed)?;
        let is_selected = Some(clients.iter().any(|client| client.focused_pane_id == Some(pane)));
        Ok(Found { is_selected, shown: Shown::InWindow(Which::Named) })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let pane = occupant.id::<u64>(PANE)?.to_string();
        run(occupant.command("wezterm", &[SOCKET]), &["activate-pane", "--pane-id", &pane])
            .map(|_| Shown::InWindow(Which::Named))
    }

    fn as_multiplexer(&self) -> Option<&dyn Multiplexer> {
        Some(self)
    }
}

impl Multiplexer for WezTerm {
    fn name(&self) -> &'static str {
        "wez"
    }

    fn variables(&self) -> Variables {
        Variables { pane: PANE, server: SOCKET, kept: &[SOCKET] }
    }

    fn has_clients(&self) -> bool {
        false
    }

    fn open_panes(&self, pane: &Pane) -> anyhow::Result<BTreeMap<String, String>> {
        #[derive(serde::Deserialize)]
        struct Listed {
            pane_id: u64,
            #[serde(default)]
            title: String,
        }
        let mut wezterm = Command::new("wezterm");
        wezterm.envs(pane.server.iter().map(|socket| (SOCKET, socket)));
        let listed: Vec<Listed> = serde_json::from_str(&run(wezterm, &["list", "--format", "json"])?)?;
        Ok(listed.into_iter().map(|listed| (listed.pane_id.to_string(), listed.title)).collect())
    }
}

/// With its socket gone, WezTerm would otherwise start a server that nobody asked for.
fn run(mut wezterm: Command, arguments: &[&str]) -> anyhow::Result<String> {
    os::spawn::output_within(wezterm.args(["cli", "--no-auto-start"]).args(arguments), TIMEOUT)
}
