//! Zellij, through `zellij action` on the session that the pane belongs to.

use super::{Found, Multiplexer, Occupant, Shown, TIMEOUT, Terminal, User, Variables, looking::is_in_front};
use crate::{
    host::os::{
        self,
        process::{self, search},
    },
    model::pane::Pane,
};
use anyhow::{Context, bail, ensure};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

const PANE: &str = "ZELLIJ_PANE_ID";
const SESSION: &str = "ZELLIJ_SESSION_NAME";

/// How long the search through an older Zellij's panes may take.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Zellij;

impl Terminal for Zellij {
    fn title(&self) -> &'static str {
        "Zellij"
    }

    fn part(&self) -> &'static str {
        "pane"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["zellij"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &[PANE, SESSION]
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        let clients = clients(occupant);
        // To ask Zellij costs several times as much as to ask the desktop.
        if occupant.user == User::Anywhere && !clients.iter().any(|&pid| is_in_front(&occupant.client(pid))) {
            return Ok(Found { is_selected: None, shown: Shown::ByClients(Vec::new()) });
        }
        let (wanted, focused) = (pane(occupant)?, focused(occupant)?);
        // Which client is which process is not said.
        let is_selected = Some(focused.iter().all(|pane| *pane == wanted));
        Ok(Found { is_selected, shown: Shown::ByClients(clients) })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let wanted = pane(occupant)?;
        let current = focused(occupant)?.swap_remove(0);
        if current != wanted && act(occupant, &["focus-pane-id", &wanted]).is_err() {
            search_for(&wanted, current, occupant)?;
        }
        Ok(Shown::ByClients(clients(occupant)))
    }

    fn as_multiplexer(&self) -> Option<&dyn Multiplexer> {
        Some(self)
    }
}

impl Multiplexer for Zellij {
    fn name(&self) -> &'static str {
        "zellij"
    }

    fn variables(&self) -> Variables {
        Variables { pane: PANE, server: SESSION, kept: &[] }
    }

    fn open_panes(&self, _pane: &Pane) -> anyhow::Result<BTreeMap<String, String>> {
        bail!("Zellij's panes are not listed")
    }
}

fn pane(occupant: &Occupant) -> anyhow::Result<String> {
    Ok(format!("terminal_{}", occupant.id::<u32>(PANE)?))
}

/// The pane that each client is in. There is at least one.
fn focused(occupant: &Occupant) -> anyhow::Result<Vec<String>> {
    let listed = act(occupant, &["list-clients"])?;
    let panes: Vec<_> = listed.lines().skip(1).filter_map(|row| Some(row.split_whitespace().nth(1)?.into())).collect();
    ensure!(
        !panes.is_empty(),
        "nobody is attached to its Zellij; run `zellij attach {}`",
        shlex::try_quote(&session(occupant)?)?
    );
    Ok(panes)
}

/// Before 0.44.1 no action takes a pane's id. So this goes once round each tab, which leaves the tab as it was.
fn search_for(wanted: &str, mut current: String, occupant: &Occupant) -> anyhow::Result<()> {
    let (began, mut tried) = (Instant::now(), BTreeSet::new());
    let step = |action| act(occupant, &[action]).and_then(|_| Ok(focused(occupant)?.swap_remove(0)));
    while current != wanted {
        let is_new = tried.insert(current.clone());
        current = step(if is_new { "focus-next-pane" } else { "go-to-next-tab" })?;
        let is_exhausted = !is_new && tried.contains(&current);
        ensure!(
            !is_exhausted && began.elapsed() < SEARCH_TIMEOUT,
            "it is hidden or floats; Zellij 0.44.1 can reach it"
        );
    }
    Ok(())
}

/// Zellij doesn't name its clients' processes. One is started with the session's name, or else has started the server.
fn clients(occupant: &Occupant) -> Vec<u32> {
    let server = occupant.distance_to(&Zellij).and_then(|at| process::identify(occupant.line[at]));
    let home = |pid| search::Variables::of(pid, &[]).home();
    let own_home = home(server.map(|server| server.pid).or(occupant.pid()).unwrap_or(std::process::id()));
    let is_ours = |pid| search::is_interactive(pid) && home(pid) == own_home;
    let names = [occupant.get(SESSION).map(String::from), new_name(occupant)];
    let mut ranked = Vec::new();
    for client in search::named(|name| name == "zellij").into_iter().filter(|it| is_ours(it.pid)) {
        let words = process::arguments(client.pid);
        let is_named = words.iter().skip(1).any(|word| names.iter().flatten().any(|name| name == word));
        let is_name = |word: &&String| !word.starts_with('-') && *word != "options";
        let mut rest = words.iter().skip_while(|word| !["attach", "a", "-s", "--session"].contains(&word.as_str()));
        let names_one = rest.next().is_some() && rest.any(|word| is_name(&word));
        let head_start = server.and_then(|server| server.start.checked_sub(client.start)).unwrap_or(u64::MAX);
        ranked.extend((is_named || (server.is_some() && !names_one)).then_some((!is_named, head_start, client.pid)));
    }
    ranked.into_iter().min().map(|(.., pid)| pid).into_iter().collect()
}

fn session(occupant: &Occupant) -> anyhow::Result<String> {
    let name = new_name(occupant).or_else(|| occupant.get(SESSION).map(String::from));
    name.filter(|name| !name.starts_with('-')).context("its session has no name")
}

/// Renaming a session renames its socket, but leaves its panes the old name. The new one is that of the socket which no
/// server was started with, if there is only one such.
fn new_name(occupant: &Occupant) -> Option<String> {
    let first_socket =
        |pid| process::arguments(pid).into_iter().skip_while(|word| word != "--server").nth(1).map(PathBuf::from);
    let own = first_socket(occupant.line[occupant.distance_to(&Zellij)?])?;
    if own.with_file_name(occupant.get(SESSION)?).exists() {
        return None;
    }
    let servers = search::named(|name| name == "zellij");
    let taken: Vec<_> = servers.into_iter().filter_map(|server| first_socket(server.pid)).collect();
    let sockets = fs::read_dir(own.parent()?).ok()?.flatten().filter(|socket| !taken.contains(&socket.path()));
    let [socket] = <[_; 1]>::try_from(sockets.collect::<Vec<_>>()).ok()?;
    socket.file_name().into_string().ok()
}

fn act(occupant: &Occupant, action: &[&str]) -> anyhow::Result<String> {
    let session = session(occupant)?;
    let mut zellij = occupant.command("zellij", &["ZELLIJ_SOCKET_DIR", "XDG_RUNTIME_DIR", "TMPDIR"]);
    if occupant.pid().is_some() && occupant.get("XDG_RUNTIME_DIR").is_none() {
        // Its sockets are then in the temporary directory.
        zellij.env_remove("XDG_RUNTIME_DIR");
    }
    os::spawn::output_within(zellij.args(["-s", &session, "action"]).args(action), TIMEOUT)
}
