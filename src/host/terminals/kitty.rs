//! kitty, through its remote control. The socket is spoken to directly, since `kitty @` takes long to start.

use super::{Found, Occupant, Shown, TIMEOUT, Terminal, Which};
use crate::base::text::Text;
use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    io::{BufReader, Read, Write},
    os::unix::net::UnixStream,
};

const WINDOW: &str = "KITTY_WINDOW_ID";
const SOCKET: &str = "KITTY_LISTEN_ON";

/// What begins a message in either direction.
const OPENING: &str = "\x1bP@kitty-cmd";

const MOST_BYTES: u64 = 16 << 20;

const ADVICE: &str = "put `allow_remote_control socket-only` and `listen_on unix:/tmp/kitty` in kitty.conf";

pub struct Kitty;

/// One of the desktop's windows, a tab in that, or one of kitty's own windows in that.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    id: u64,
    is_focused: bool,
    /// Of a desktop's window, on X11.
    platform_window_id: Option<u32>,
    #[serde(alias = "tabs", alias = "windows")]
    inside: Vec<Listed>,
}

impl Terminal for Kitty {
    fn title(&self) -> &'static str {
        "kitty"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["kitty"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &[WINDOW, SOCKET, "KITTY_PID"]
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        fn focused(all: &[Listed]) -> Option<&Listed> {
            all.iter().find(|it| it.is_focused)
        }
        let (listed, id) = (list(occupant)?, occupant.id(WINDOW)?);
        let window = focused(&listed).and_then(|top| focused(&focused(&top.inside)?.inside));
        Ok(Found { is_selected: Some(window.is_some_and(|it| it.id == id)), shown: window_of(id, &listed) })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let id = occupant.id::<u64>(WINDOW)?;
        send(occupant, "focus-window", &json!({ "match": format!("id:{id}") }))?;
        Ok(window_of(id, &list(occupant).unwrap_or_default()))
    }
}

fn window_of(id: u64, listed: &[Listed]) -> Shown {
    let top = listed.iter().find(|top| top.inside.iter().flat_map(|tab| &tab.inside).any(|window| window.id == id));
    Shown::InWindow(top.and_then(|top| top.platform_window_id).map_or(Which::Named, Which::X11))
}

fn list(occupant: &Occupant) -> anyhow::Result<Vec<Listed>> {
    let listed = occupant.once(format!("kitty {:?}", occupant.get(SOCKET)), || send(occupant, "ls", &json!({})))?;
    Ok(serde_json::from_str(&listed)?)
}

fn send(occupant: &Occupant, command: &str, payload: &Value) -> anyhow::Result<String> {
    #[derive(Deserialize)]
    struct Reply {
        ok: bool,
        data: Option<String>,
        error: Option<String>,
    }
    let address = occupant.get(SOCKET).and_then(|address| address.strip_prefix("unix:")).context(ADVICE)?;
    let mut socket = connect(address).with_context(|| format!("can't reach {address}"))?;
    socket.set_read_timeout(Some(TIMEOUT))?;
    // kitty refuses a version later than its own.
    let request = json!({ "cmd": command, "version": [0, 14, 2], "no_response": false, "payload": payload });
    socket.write_all(format!("{OPENING}{request}\x1b\\").as_bytes())?;
    let mut answer = BufReader::new(socket.take(MOST_BYTES));
    answer.read_exact(&mut [0; OPENING.len()]).context("kitty did not answer")?;
    let reply = Reply::deserialize(&mut serde_json::Deserializer::from_reader(answer))?;
    ensure!(reply.ok, "kitty refused ({}); {ADVICE}", Text::new(&reply.error.unwrap_or_default()));
    Ok(reply.data.unwrap_or_default())
}

fn connect(address: &str) -> std::io::Result<UnixStream> {
    #[cfg(target_os = "linux")]
    if let Some(name) = address.strip_prefix('@') {
        use std::os::{linux::net::SocketAddrExt, unix::net::SocketAddr};
        return UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?);
    }
    UnixStream::connect(address)
}
