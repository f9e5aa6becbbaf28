//! WezTerm, through `wezterm cli` on the socket that the pane belongs to.

use super::{TIMEOUT, Terminal, Variables};
use crate::{host::os, model::pane::Pane};
use anyhow::ensure;
use std::{collections::BTreeMap, process::Command};

const SOCKET: &str = "WEZTERM_UNIX_SOCKET";

pub struct WezTerm;

impl Terminal for WezTerm {
    fn name(&self) -> &'static str {
        "wez"
    }

    fn title(&self) -> &'static str {
        "WezTerm"
    }

    fn variables(&self) -> Variables {
        Variables { pane: "WEZTERM_PANE", server: SOCKET, kept: &[SOCKET] }
    }

    fn focus(&self, pane: &Pane) -> anyhow::Result<()> {
        ensure!(pane.id.parse::<u64>().is_ok(), "`{}` is not the id of a pane", pane.id);
        run(pane, &["activate-pane", "--pane-id", &pane.id]).map(drop)
    }

    fn open_panes(&self, pane: &Pane) -> anyhow::Result<BTreeMap<String, String>> {
        #[derive(serde::Deserialize)]
        struct Listed {
            pane_id: u64,
            #[serde(default)]
            title: String,
        }
        let listed: Vec<Listed> = serde_json::from_str(&run(pane, &["list", "--format", "json"])?)?;
        Ok(listed.into_iter().map(|listed| (listed.pane_id.to_string(), listed.title)).collect())
    }
}

fn run(pane: &Pane, arguments: &[&str]) -> anyhow::Result<String> {
    let socket = pane.server.iter().map(|socket| (SOCKET, socket));
    os::spawn::output_within(Command::new("wezterm").envs(socket).arg("cli").args(arguments), TIMEOUT)
}
