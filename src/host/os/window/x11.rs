//! X11, through the properties and requests that every window manager follows (EWMH).

use super::{DesktopEnv, Manager, TIMEOUT, Window};
use crate::host::os::{bounded, dirs, machine};
use anyhow::{Context, ensure};
use std::{
    fs, iter,
    net::Shutdown,
    os::{fd::AsFd, unix::net::UnixStream},
    path::PathBuf,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};
use x11rb::{
    connection::Connection,
    protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, GetPropertyReply},
    reexports::x11rb_protocol::parse_display::{ConnectAddress, parse_display},
    rust_connection::{DefaultStream, RustConnection},
};

/// How long a window manager may take to hand over the focus.
const FOCUS_TIMEOUT: Duration = Duration::from_millis(1500);

/// Says that a request comes from a taskbar or the like, which a window manager does not take for focus stealing.
const FROM_PAGER: u32 = 2;

const COOKIE: &[u8] = b"MIT-MAGIC-COOKIE-1";

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_CURRENT_DESKTOP, _NET_WM_DESKTOP, _NET_WM_NAME, _NET_WM_PID,
    }
}

pub struct X11;

impl Manager for X11 {
    /// A display with a host's name is another machine's, as under `ssh -X`, and its windows have that one's pids.
    fn is_present(&self, desktop: &DesktopEnv) -> bool {
        desktop.get("DISPLAY").is_some_and(|display| display.starts_with(':') || display.starts_with("unix:"))
    }

    fn list(&self, desktop: &DesktopEnv, _pids: &[u32]) -> anyhow::Result<Vec<Window>> {
        with_display(desktop, |display| {
            let (atoms, active) = (&display.atoms, display.active());
            let listed = display.property(display.root, atoms._NET_CLIENT_LIST);
            let ids = listed.as_ref().and_then(GetPropertyReply::value32).context("it has no window manager")?;
            let window = |id: u32| {
                let text = |name| display.property(id, name).filter(|text| !text.value.is_empty());
                let title = text(atoms._NET_WM_NAME).or_else(|| text(AtomEnum::WM_NAME.into()));
                Window {
                    id: id.to_string(),
                    x11_id: Some(id),
                    pid: display.number(id, atoms._NET_WM_PID),
                    title: title.map(|title| String::from_utf8_lossy(&title.value).into()).unwrap_or_default(),
                    is_focused: active == Some(id),
                }
            };
            Ok(ids.map(window).collect())
        })
    }

    fn raise(&self, desktop: &DesktopEnv, window: &Window) -> anyhow::Result<()> {
        let id = window.id.parse()?;
        with_display(desktop, |display| {
            let atoms = &display.atoms;
            // Some managers would bring the window here instead. The highest number stands for every workspace.
            let workspace = display.number(id, atoms._NET_WM_DESKTOP).filter(|&number| number != u32::MAX);
            let current = display.number(display.root, atoms._NET_CURRENT_DESKTOP);
            if let Some(workspace) = workspace.filter(|_| workspace != current) {
                display.request(display.root, atoms._NET_CURRENT_DESKTOP, workspace)?;
            }
            display.request(id, atoms._NET_ACTIVE_WINDOW, FROM_PAGER)?;
            let began = Instant::now();
            while display.active() != Some(id) {
                ensure!(began.elapsed() < FOCUS_TIMEOUT, "the window manager did not give it the focus");
                thread::sleep(Duration::from_millis(2));
            }
            Ok(())
        })
    }
}

struct Display {
    connection: RustConnection,
    root: u32,
    atoms: Atoms,
}

impl Display {
    /// `None` if the window has closed meanwhile.
    fn property(&self, window: u32, name: u32) -> Option<GetPropertyReply> {
        const MOST_WORDS: u32 = 4096;
        self.connection.get_property(false, window, name, AtomEnum::ANY, 0, MOST_WORDS).ok()?.reply().ok()
    }

    fn number(&self, window: u32, name: u32) -> Option<u32> {
        self.property(window, name)?.value32()?.next()
    }

    fn active(&self) -> Option<u32> {
        self.number(self.root, self.atoms._NET_ACTIVE_WINDOW)
    }

    fn request(&self, window: u32, kind: u32, value: u32) -> anyhow::Result<()> {
        let message = ClientMessageEvent::new(32, window, kind, [value, 0, 0, 0, 0]);
        let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self.connection.send_event(false, self.root, to_manager, message)?.check()?)
    }
}

/// The library's own way to connect takes the display's key from our environment, and waits for ever.
fn with_display<T>(desktop: &DesktopEnv, work: impl FnOnce(&Display) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let name = desktop.get("DISPLAY").unwrap_or_default();
    let attempt = || {
        let parsed = parse_display(Some(name))?;
        let mut local = parsed.connect_instruction().filter(|address| matches!(address, ConnectAddress::Socket(_)));
        let (stream, _) = DefaultStream::connect(&local.next().context("it is not local")?)?;
        let socket = UnixStream::from(stream.as_fd().try_clone_to_owned()?);
        let (_until_done, done) = mpsc::channel::<()>();
        thread::Builder::new().spawn(move || {
            if done.recv_timeout(TIMEOUT) == Err(RecvTimeoutError::Timeout) {
                socket.shutdown(Shutdown::Both).ok();
            }
        })?;
        let (kind, key) = key(desktop, parsed.display).map(|key| (COOKIE.to_vec(), key)).unwrap_or_default();
        let screen = parsed.screen.into();
        let connection = RustConnection::connect_to_stream_with_auth_info(stream, screen, kind, key)?;
        let (root, atoms) = (connection.setup().roots[screen].root, Atoms::new(&connection)?.reply()?);
        work(&Display { connection, root, atoms })
    };
    attempt().with_context(|| format!("the display {name} failed"))
}

/// What the X server asks of its clients. Each entry of the file is two bytes and four strings, each after its length.
fn key(desktop: &DesktopEnv, display: u16) -> Option<Vec<u8>> {
    let file = desktop.get("XAUTHORITY").map(PathBuf::from).or_else(|| Some(dirs::home().ok()?.join(".Xauthority")))?;
    let bytes = bounded::within(bounded::TIMEOUT, &file, |file| fs::read(file)).ok()?.ok()?;
    let mut rest = &bytes[..];
    let entries = iter::from_fn(|| {
        rest = rest.get(2..)?;
        let mut string = || {
            let (length, after) = rest.split_first_chunk()?;
            let string;
            (string, rest) = after.split_at_checked(u16::from_be_bytes(*length).into())?;
            Some(string)
        };
        Some([string()?, string()?, string()?, string()?])
    });
    let (wanted, own_host) = (display.to_string(), machine::host_name());
    let fitting = entries.filter(|[_, number, kind, _]| *kind == COOKIE && [wanted.as_bytes(), b""].contains(number));
    // A home on the network has other machines' keys too.
    fitting.min_by_key(|[host, ..]| *host != own_host.as_bytes()).map(|[.., key]| key.to_vec())
}
