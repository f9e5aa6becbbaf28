//! Holds a port on both loopback addresses, and moves when the config names another.

use crate::host::{ipc::handle::Handle, log};
use std::{
    env, fs, future,
    io::{self, ErrorKind},
    net::{Ipv4Addr, Ipv6Addr},
    time::Duration,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
};

/// Overrides `http_port` in the config.
const VARIABLE: &str = "ANDON_HTTP_PORT";

/// A daemon that has been killed can lose its lock a moment before its sockets close.
const RETRY_INTERVAL: Duration = Duration::from_millis(10);
const RETRIES: usize = 3;

/// A port that is free on one address may be taken on the other.
const FREE_PORT_TRIES: usize = 8;

pub struct Port {
    daemon: Handle,
    /// Zero asks for any.
    wanted: u16,
    pub bound: watch::Sender<Option<u16>>,
    v4: Option<TcpListener>,
    v6: Option<TcpListener>,
}

impl Port {
    /// Never fails, since the daemon is of use without HTTP. The log says what happened.
    pub async fn open(daemon: Handle) -> Self {
        let mut port = Self { wanted: wanted(&daemon), daemon, bound: watch::Sender::default(), v4: None, v6: None };
        port.listen().await;
        port
    }

    pub async fn accept(&mut self) -> io::Result<TcpStream> {
        async fn on(listener: Option<&TcpListener>) -> io::Result<TcpStream> {
            match listener {
                Some(listener) => Ok(listener.accept().await?.0),
                None => future::pending().await,
            }
        }
        loop {
            tokio::select! {
                stream = on(self.v4.as_ref()) => return stream,
                stream = on(self.v6.as_ref()) => return stream,
                Ok(()) = self.daemon.config.changed() => {}
            }
            if self.wanted != wanted(&self.daemon) {
                (self.wanted, self.v4, self.v6) = (wanted(&self.daemon), None, None);
                self.listen().await;
            }
        }
    }

    async fn listen(&mut self) {
        let bound = match self.wanted {
            0 => self.bind_spare().await,
            wanted => match self.bind_patiently(wanted).await {
                Err(error) => {
                    log::line(format_args!("can't have HTTP port {wanted}: {error}"));
                    self.bind_spare().await
                }
                bound => bound,
            },
        };
        match &bound {
            Ok(port) => log::line(format_args!("serving HTTP on port {port}")),
            Err(error) => log::line(format_args!("can't serve HTTP: {error}")),
        }
        self.bound.send_replace(bound.ok());
    }

    /// Takes the last daemon's spare port if it can, so that an open dashboard finds us again.
    async fn bind_spare(&mut self) -> io::Result<u16> {
        let note = self.daemon.paths.state_dir.join("spare-port");
        let mut bound = match fs::read_to_string(&note).ok().and_then(|port| port.parse().ok()) {
            Some(last) => self.bind_patiently(last).await,
            None => self.bind(0).await,
        };
        for _ in 0..FREE_PORT_TRIES {
            if bound.is_err() {
                bound = self.bind(0).await;
            }
        }
        // Without the note, the next daemon takes another port.
        bound.inspect(|port| drop(fs::write(note, port.to_string())))
    }

    async fn bind_patiently(&mut self, port: u16) -> io::Result<u16> {
        for _ in 0..RETRIES {
            match self.bind(port).await {
                Err(error) if error.kind() == ErrorKind::AddrInUse => tokio::time::sleep(RETRY_INTERVAL).await,
                outcome => return outcome,
            }
        }
        self.bind(port).await
    }

    /// `localhost` can mean either address, so a port counts as taken if somebody has it on one.
    async fn bind(&mut self, port: u16) -> io::Result<u16> {
        let v4 = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let port = v4.local_addr()?.port();
        self.v6 = match TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await {
            Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(error),
            // Any other failure means that the machine has no IPv6.
            v6 => v6.ok(),
        };
        self.v4 = Some(v4);
        Ok(port)
    }
}

fn wanted(daemon: &Handle) -> u16 {
    let configured = daemon.config.borrow().http_port;
    let Some(value) = env::var(VARIABLE).ok().filter(|value| !value.is_empty()) else { return configured };
    value.parse().unwrap_or_else(|_| {
        log::line(format_args!("ignoring {VARIABLE}: `{value}` is not a port"));
        configured
    })
}
