//! An HTTP client plain enough to send what a well-behaved one would not.

use crate::home::{Home, TIMEOUT};
use serde_json::Value;
use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpStream},
};

#[derive(Clone, Copy)]
pub struct Http(pub SocketAddr);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Http {
    /// The server of this home's daemon, which is started if need be.
    pub fn of(home: &Home) -> Self {
        home.ok(&["list"]);
        Self((Ipv4Addr::LOCALHOST, home.daemon().unwrap().http_port.unwrap()).into())
    }

    pub fn get(self, path: &str) -> Reply {
        self.request("GET", path, &[], "")
    }

    pub fn post(self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.request("POST", path, &[], body)
    }

    pub fn request(self, method: &str, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Reply {
        let mut connection = self.connect();
        connection.send(self.head(method, path, headers, body.as_ref().len()));
        connection.send(body);
        connection.reply()
    }

    /// A request up to its body. `Host` is ours unless `headers` has one.
    pub fn head(self, method: &str, path: &str, headers: &[(&str, &str)], length: usize) -> String {
        let host = format!("localhost:{}", self.0.port());
        let own_host = headers.iter().all(|(name, _)| *name != "Host").then_some(("Host", host.as_str()));
        let lines: String =
            headers.iter().chain(&own_host).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        format!("{method} {path} HTTP/1.1\r\n{lines}Content-Length: {length}\r\n\r\n")
    }

    pub fn connect(self) -> Connection {
        let stream = TcpStream::connect(self.0).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        Connection(BufReader::new(stream))
    }
}

pub struct Connection(pub BufReader<TcpStream>);

impl Connection {
    /// The server may have refused and hung up already, which the reply will show.
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).ok();
    }

    pub fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.0.read_line(&mut line).unwrap(), 0, "the server hung up");
        line.trim_end().into()
    }

    /// The body of a stream is left unread.
    pub fn reply(&mut self) -> Reply {
        let status = self.line().split(' ').nth(1).unwrap().parse().unwrap();
        let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.into()));
        let mut reply =
            Reply { status, headers: std::iter::from_fn(|| header(self.line())).collect(), body: String::new() };
        let length = reply.header("content-length").map_or(0, |length| length.parse().unwrap());
        (&mut self.0).take(length).read_to_string(&mut reply.body).unwrap();
        reply
    }

    /// Waits until the server hangs up, and says whether it did.
    pub fn is_dropped(&mut self) -> bool {
        let outcome = self.0.read_to_end(&mut Vec::new());
        outcome.map_or_else(|error| error.kind() == std::io::ErrorKind::ConnectionReset, |_| true)
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0 == name).map(|header| header.1.as_str())
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"), "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }
}
