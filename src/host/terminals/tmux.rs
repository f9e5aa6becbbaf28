//! tmux. Every command goes to the server that the pane belongs to.

use super::{Environment, Found, Multiplexer, Occupant, Shown, TIMEOUT, Terminal, Variables, socket};
use crate::{host::os, model::pane::Pane};
use anyhow::{Context, bail};
use std::{cmp::Reverse, collections::BTreeMap, env, process::Command, time::Duration};

/// A jump can do without knowing where it starts from, so it hardly waits to be told.
const USERS_PANE_TIMEOUT: Duration = Duration::from_millis(500);

/// A pane is listed once for each session that has its window.
const PANES: &str = "pane #{pane_id} #{pane_pid} #{session_id} #{window_id} #{window_active}#{pane_active}";
const CLIENTS: &str = "client #{client_pid} #{session_id} #{client_activity} #{client_control_mode} #{client_name}";

pub struct Tmux;

impl Terminal for Tmux {
    fn title(&self) -> &'static str {
        "tmux"
    }

    fn part(&self) -> &'static str {
        "pane"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["tmux", "tmate"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &["TMUX_PANE", "TMUX"]
    }

    /// Only a container that was entered from a pane, as with distrobox, parts a process from its server.
    fn may_be_out_of_sight(&self, occupant: &Occupant) -> bool {
        occupant.get("container").is_some()
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        let listing = list(occupant)?;
        let (places, clients) = read(&listing, occupant)?;
        let Some(likeliest) = clients.first() else { bail!(nobody_is_attached(occupant, &places[0])) };
        let shows_it = |client: &&Client| client.place.is_some_and(|place| place.is_selected) && !client.is_program;
        let showing: Vec<_> = clients.iter().filter(shows_it).map(|client| client.pid).collect();
        let is_selected = !showing.is_empty();
        Ok(Found { is_selected, shown: Shown::ByClients(if is_selected { showing } else { vec![likeliest.pid] }) })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let listing = list(occupant)?;
        let (places, clients) = read(&listing, occupant)?;
        let place = clients.first().and_then(|client| client.place).unwrap_or(places[0]);
        let window = format!("{}:{}", place.session, place.window);
        let mut commands = vec!["select-window", "-t", &window, ";", "select-pane", "-t", place.pane];
        if let Some(elsewhere) = clients.first().filter(|client| client.place.is_none()) {
            commands.extend([";", "switch-client", "-c", elsewhere.name, "-t", place.session]);
        }
        ask(occupant, &commands)?;
        let client = clients.first().with_context(|| nobody_is_attached(occupant, &place))?;
        Ok(Shown::ByClients(vec![client.pid]))
    }

    fn as_multiplexer(&self) -> Option<&dyn Multiplexer> {
        Some(self)
    }
}

impl Multiplexer for Tmux {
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

    fn open_panes(&self, pane: &Pane) -> anyhow::Result<BTreeMap<String, String>> {
        // Without `-u`, a tmux whose locale is not UTF-8 blanks all that isn't ASCII.
        let listed =
            run(Command::new("tmux"), socket(pane), &["-u", "list-panes", "-a", "-F", "#{pane_id} #{pane_title}"])?;
        Ok(listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, title)| (id.into(), title.into()))
            .collect())
    }
}

/// A pane, in one of the sessions that have it.
#[derive(Clone, Copy)]
struct Place<'a> {
    pane: &'a str,
    session: &'a str,
    window: &'a str,
    is_selected: bool,
}

struct Client<'a> {
    pid: u32,
    name: &'a str,
    /// Where its own session has the pane.
    place: Option<Place<'a>>,
    /// It is in control mode, so a program decides what is on show.
    is_program: bool,
}

/// The places of the occupant's pane, of which there is at least one, and the clients, the best to show it first.
fn read<'a>(listing: &'a str, occupant: &Occupant) -> anyhow::Result<(Vec<Place<'a>>, Vec<Client<'a>>)> {
    let rows =
        || listing.lines().filter_map(|line| <[&str; 6]>::try_from(line.splitn(6, ' ').collect::<Vec<_>>()).ok());
    // An id could be of another server, as after `TMUX= tmux attach`. So it counts only where the ancestors can't tell.
    let id = occupant.get("TMUX_PANE").filter(|_| occupant.is_vouched_for() || Tmux.may_be_out_of_sight(occupant));
    let is_occupants = |pane: &str, pid: &str| match id {
        Some(id) => pane.trim_start_matches('%') == id.trim_start_matches('%'),
        None => pid.parse().is_ok_and(|pid| occupant.line.contains(&pid)),
    };
    let places: Vec<_> = rows()
        .filter(|[kind, pane, pid, ..]| *kind == "pane" && is_occupants(pane, pid))
        .map(|[_, pane, _, session, window, active]| Place { pane, session, window, is_selected: active == "11" })
        .collect();
    if places.is_empty() {
        bail!("its server has no pane `{}`", occupant.get("TMUX_PANE").unwrap_or("for it"));
    }
    let own = env::var("TMUX").ok().filter(|own| server(occupant).is_none_or(|socket| socket == Tmux.socket(own)));
    let own_session = own.and_then(|own| Some(format!("${}", own.rsplit(',').next()?)));
    let client = |[_, pid, session, used_at, control, name]: [&'a str; 6]| {
        let place = places.iter().find(|place| place.session == session).copied();
        let client = Client { pid: pid.parse().ok()?, name, place, is_program: control == "1" };
        // Times are in whole seconds, so the one that this command came from may only tie.
        let recency = (used_at.parse::<u64>().ok(), own_session.as_deref() == Some(session));
        Some((Reverse((!client.is_program, place.map(|place| place.is_selected), recency)), client))
    };
    let mut clients: Vec<_> = rows().filter(|[kind, ..]| *kind == "client").filter_map(client).collect();
    clients.sort_by_key(|(rank, _)| *rank);
    Ok((places, clients.into_iter().map(|(_, client)| client).collect()))
}

fn nobody_is_attached(occupant: &Occupant, place: &Place) -> String {
    let socket =
        server(occupant).and_then(|socket| shlex::try_quote(socket).ok()).map(|socket| format!(" -S {socket}"));
    format!("nobody is attached to its tmux; run `tmux{} attach -t {}`", socket.unwrap_or_default(), place.pane)
}

fn server(occupant: &Occupant) -> Option<&str> {
    occupant.get("TMUX").map(|server| Tmux.socket(server))
}

fn list(occupant: &Occupant) -> anyhow::Result<String> {
    let list = || ask(occupant, &["list-panes", "-a", "-F", PANES, ";", "list-clients", "-F", CLIENTS]);
    occupant.once(format!("tmux {:?}", server(occupant)), list)
}

fn ask(occupant: &Occupant, arguments: &[&str]) -> anyhow::Result<String> {
    run(occupant.command("tmux", &["TMUX_TMPDIR"]), server(occupant), arguments)
}

fn run(mut tmux: Command, socket: Option<&str>, arguments: &[&str]) -> anyhow::Result<String> {
    if let Some(socket) = socket {
        tmux.args(["-S", socket]).env_remove("TMUX").env_remove("TMUX_PANE");
    }
    os::spawn::output_within(tmux.args(arguments), TIMEOUT)
}
