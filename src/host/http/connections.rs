//! Accepts connections, finds out whose they are, and sees that none can hold up another.

use super::port::Port;
use crate::{
    host::{
        agent::Agent,
        log,
        os::{peer, process},
    },
    model::process::Process,
};
use axum::{Router, extract::Request};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tokio::{
    net::TcpStream,
    sync::OnceCell,
    task::{JoinHandle, spawn_blocking},
};

/// Each client and each browser keeps a few. One more than this closes the oldest.
const MOST_CONNECTIONS: usize = 256;

/// Other users' connections live only to be told no. They are counted apart, so they can't push ours out.
const MOST_STRANGERS: usize = 8;

/// A connection that has not sent its first request's headers in this long is dropped.
const TIMEOUT: Duration = Duration::from_secs(3);

/// The same for later requests. It is longer than clients keep an idle connection, since a hook
/// that is sent just as we close would show an error in its agent.
const IDLE_TIMEOUT: Duration = Duration::from_mins(10);

/// Browsers send every cookie that any server on `localhost` has set. This is also the most that is read at once.
const LARGEST_HEAD: usize = 128 << 10;

/// Accepting fails while descriptors are short, and would otherwise spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The user's own end of a connection. A request from anybody else has none among its extensions.
#[derive(Clone)]
pub struct Caller {
    owner: peer::Owner,
    client: Arc<OnceCell<Option<Process>>>,
}

impl Caller {
    async fn of(stream: &TcpStream) -> Option<Self> {
        let (local, remote) = (stream.local_addr().ok()?, stream.peer_addr().ok()?);
        let owner = spawn_blocking(move || peer::owner(local, remote)).await.ok()?.ok()?;
        owner.is_trusted().then(|| Self { owner, client: Arc::default() })
    }

    /// The process that holds the connection, if it is the agent itself: `curl` ends at once, and `sshd` never.
    pub async fn client(&self, agent: &'static dyn Agent) -> Option<Process> {
        let owner = self.owner;
        let find = move || owner.pid().filter(|&pid| agent.is_client(pid)).and_then(process::identify);
        *self.client.get_or_init(async || spawn_blocking(find).await.ok().flatten()).await
    }
}

pub async fn serve(mut port: Port, router: Router) {
    let (mut own, mut strangers) = (VecDeque::<JoinHandle<()>>::new(), VecDeque::new());
    loop {
        let stream = match port.accept().await {
            Ok(stream) => stream,
            Err(error) => {
                log::line(format_args!("can't accept an HTTP connection: {error}"));
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        let caller = Caller::of(&stream).await;
        let (open, most) =
            if caller.is_some() { (&mut own, MOST_CONNECTIONS) } else { (&mut strangers, MOST_STRANGERS) };
        open.retain(|task| !task.is_finished());
        if open.len() == most {
            open.pop_front().inspect(|oldest| oldest.abort());
        }
        open.push_back(tokio::spawn(converse(stream, caller, router.clone())));
    }
}

async fn converse(stream: TcpStream, caller: Option<Caller>, router: Router) {
    // A change to the view is a small write that must not wait for the last one's acknowledgement.
    stream.set_nodelay(true).ok();
    let (router, asked) = (TowerToHyperService::new(router), AtomicBool::new(false));
    let service = service_fn(|mut request: Request<_>| {
        asked.store(true, Ordering::Relaxed);
        if let Some(caller) = &caller {
            request.extensions_mut().insert(caller.clone());
        }
        router.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(LARGEST_HEAD)
        .keep_alive(caller.is_some())
        .serve_connection(TokioIo::new(stream), service);
    tokio::pin!(connection);
    // An error is the caller's own, and has been answered if it could be.
    if tokio::time::timeout(TIMEOUT, &mut connection).await.is_err() && asked.load(Ordering::Relaxed) {
        connection.await.ok();
    }
}
