//! tmux. Every command goes to the server that the pane belongs to.

use super::{
    Environment, Found, Multiplexer, Occupant, Shown, TIMEOUT, Terminal, User, Variables, socket, trip::is_at_desk,
};
use crate::{
    host::os::{self, process},
    model::pane::Pane,
};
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
        let viewers = if is_selected && occupant.user == User::Anywhere { showing } else { vec![likeliest.pid] };
        Ok(Found { is_selected: Some(is_selected), shown: Shown::ByClients(viewers) })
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
        let later = clients.iter().filter(|other| !other.is_program && other.recency > client.recency);
        Ok(Shown::ByClients([client].into_iter().chain(later).map(|client| client.pid).collect()))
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
        let server = socket(pane).map(at_socket).unwrap_or_default();
        let listed = run(Command::new("tmux"), &server, &["-u", "list-panes", "-a", "-F", "#{pane_id} #{pane_title}"])?;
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
    /// When it was last used, in whole seconds, and whether it has the session that this command came from.
    recency: (Option<u64>, bool),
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
        let recency = (used_at.parse().ok(), own_session.as_deref() == Some(session));
        Some(Client { pid: pid.parse().ok()?, name, place, is_program: control == "1", recency })
    };
    let mut clients: Vec<_> = rows().filter(|[kind, ..]| *kind == "client").filter_map(client).collect();
    rank(&mut clients, occupant);
    Ok((places, clients))
}

/// That a client has the pane's session counts only among those that the user can be at: one may have been left
/// attached from elsewhere.
fn rank(clients: &mut [Client], occupant: &Occupant) {
    if clients.len() < 2 {
        return;
    }
    let latest = clients.iter().max_by_key(|client| (!client.is_program, client.recency));
    let callers = latest.filter(|client| client.recency.1 && occupant.user == User::Here).map(|client| client.pid);
    clients.sort_by_cached_key(|client| {
        let process = || occupant.client(client.pid);
        let nearness = match occupant.user {
            User::Anywhere => 0,
            User::Afar | User::AtLatestLogin => process().is_login().into(),
            User::Here => match process() {
                process if is_at_desk(&process) => 2,
                // The user is at it, and would not see a window being raised.
                _ if callers == Some(client.pid) => 3,
                process => u8::from(!process.is_login()),
            },
        };
        let place = client.place.filter(|_| occupant.user != User::AtLatestLogin).map(|place| place.is_selected);
        Reverse((!client.is_program, nearness, place, client.recency))
    });
}

fn nobody_is_attached(occupant: &Occupant, place: &Place) -> String {
    let options = server_options(occupant);
    let tmux = shlex::try_join(["tmux"].into_iter().chain(options.iter().map(String::as_str))).unwrap_or_default();
    format!("nobody is attached to its tmux; run `{tmux} attach -t {}`", place.pane)
}

fn server(occupant: &Occupant) -> Option<&str> {
    occupant.get("TMUX").map(|server| Tmux.socket(server))
}

/// The options that choose its server. A nested client has no `TMUX`, which leaves those that started the server.
fn server_options(occupant: &Occupant) -> Vec<String> {
    let as_started = || {
        let mut words = process::arguments(occupant.line[occupant.distance_to(&Tmux)?]).into_iter().skip(1);
        while let Some(word) = words.next().filter(|word| word.starts_with('-')) {
            let Some(at) = word.find(['L', 'S', 'T', 'c', 'f']) else { continue };
            let (option, value) = word[at..].split_at(1);
            let value = if value.is_empty() { words.next()? } else { value.into() };
            if ["L", "S"].contains(&option) {
                return Some(vec![format!("-{option}"), value]);
            }
        }
        // With no option, tmux would go by our own `TMUX`.
        Some(vec!["-L".into(), "default".into()])
    };
    server(occupant).map(at_socket).or_else(as_started).unwrap_or_default()
}

fn at_socket(socket: &str) -> Vec<String> {
    vec!["-S".into(), socket.into()]
}

fn list(occupant: &Occupant) -> anyhow::Result<String> {
    let list = || ask(occupant, &["list-panes", "-a", "-F", PANES, ";", "list-clients", "-F", CLIENTS]);
    occupant.once(format!("tmux {:?}", server_options(occupant)), list)
}

fn ask(occupant: &Occupant, arguments: &[&str]) -> anyhow::Result<String> {
    run(occupant.command("tmux", &["TMUX_TMPDIR"]), &server_options(occupant), arguments)
}

fn run(mut tmux: Command, server: &[String], arguments: &[&str]) -> anyhow::Result<String> {
    if !server.is_empty() {
        tmux.args(server).env_remove("TMUX").env_remove("TMUX_PANE");
    }
    os::spawn::output_within(tmux.args(arguments), TIMEOUT)
}
