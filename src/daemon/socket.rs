//! Answers hooks and commands on the private channel.

use super::{
    Options,
    main_loop::{Order, Orders},
    succession::{self, Departure, Rival},
};
use crate::{
    host::{
        ipc::{
            handle::{Gone, Handle},
            request::{self, Request},
            wire::{self, About, Build, Envelope, LONGEST_REQUEST, Receipt, Refusal},
        },
        log,
        os::{
            channel::{self, Listener, Stream},
            process::namespace,
        },
        outputs::{boards, notifications},
        sources::{pids, remotes::Links},
    },
    model::{input::Input, view::View},
};
use boards::Boards;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::{sync::Arc, time::Duration};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    sync::watch,
    time::timeout,
};

/// A caller that has sent no request in this long is dropped.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Accepting fails while descriptors are short, and would otherwise spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Each variant is named as its request is on the wire.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum AnyRequest {
    Event(request::Event),
    StatusLine(request::StatusLine),
    Edit(request::Edit),
    View(request::View),
    Boards(boards::Request),
    GoFar(request::GoFar),
    Yield(request::Yield),
    Watch,
    Usage,
    Notify,
    About,
    Quit,
}

pub struct Server {
    pub daemon: Handle,
    pub options: Options,
    pub boards: Boards,
    pub links: Links,
    pub http_port: watch::Receiver<Option<u16>>,
    pub orders: Orders,
}

impl Server {
    pub async fn serve(self: Arc<Self>, mut listener: Listener) {
        loop {
            match listener.accept().await {
                Ok(stream) => drop(tokio::spawn(self.clone().answer(Caller(BufReader::new(stream))))),
                Err(error) => {
                    log::line(format_args!("can't accept a connection: {error}"));
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }

    /// One request for each connection. An error means only that the caller, or the daemon, has gone.
    async fn answer(self: Arc<Self>, mut caller: Caller) -> anyhow::Result<()> {
        let (daemon, mut line) = (&self.daemon, Vec::new());
        timeout(TIMEOUT, (&mut caller.0).take(LONGEST_REQUEST).read_until(b'\n', &mut line)).await??;
        let envelope: Envelope<&RawValue> = serde_json::from_slice(&line)?;
        let peer = channel::peer(caller.0.get_ref())?;
        let rival = Rival::new(&self.options, envelope.build, peer, envelope.boxed);
        let request = serde_json::from_str(envelope.request.get());
        if let Ok(AnyRequest::Event(request::Event(_, Input::Event(_, origin)))) = &request
            && let Some(client) = origin.process.filter(|_| !peer.is_visible)
        {
            namespace::note_out_of_sight(client.pid);
        }
        let leave = |departure| self.orders.send(Order::Leave(departure)).map_err(|_| Gone);
        match request {
            Ok(AnyRequest::Yield(request::Yield { foreground, program })) => {
                let (departure, answer) = succession::answer(&self.options, rival, foreground, program);
                caller.write(&answer).await?;
                Ok(departure.map_or(Ok(()), leave)?)
            }
            Ok(AnyRequest::Quit) => {
                caller.reply::<request::Quit>(()).await?;
                Ok(leave(Departure::Exit)?)
            }
            // Asking who the daemon is must not make it seem absent to `uninstall`.
            Ok(AnyRequest::About) if envelope.build <= Build::OWN || !rival.should_take_over() => {
                let (foreground, http_port) = (!self.options.on_demand, *self.http_port.borrow());
                let about = About { build: Build::OWN, pid: std::process::id(), foreground, http_port };
                caller.reply::<request::About>(about).await
            }
            Ok(AnyRequest::About) => caller.refuse(Refusal::Outdated).await,
            _ if rival.should_take_over() => caller.refuse(Refusal::Outdated).await,
            Ok(AnyRequest::Event(request::Event(stamp, input))) => {
                let journalled = daemon.handle(Some(stamp), input).await?.journalled;
                let log_payload = daemon.config.borrow().log_events;
                caller.reply::<request::Event>(Receipt { journalled, log_payload }).await
            }
            Ok(AnyRequest::StatusLine(request::StatusLine(mut vitals))) => {
                vitals.client = vitals.client.map(pids::local_pid);
                caller.reply::<request::StatusLine>(daemon.status_line(vitals).await?).await
            }
            Ok(AnyRequest::Edit(request::Edit(input))) => {
                caller.reply::<request::Edit>(daemon.handle(None, input).await?.ended).await
            }
            Ok(AnyRequest::View(request::View { events })) => {
                let view = daemon.view().await?;
                caller.reply::<request::View>(if events { view } else { view.without_events() }).await
            }
            Ok(AnyRequest::Boards(request)) => {
                caller.reply::<boards::Request>(boards::ask(&self.boards, request).await).await
            }
            Ok(AnyRequest::Usage) => caller.reply::<request::Usage>(daemon.usage().await?).await,
            Ok(AnyRequest::GoFar(request::GoFar { host, id, in_latest })) => {
                match self.links.go(&host, id, in_latest).await {
                    Ok(arrival) => caller.reply::<request::GoFar>(arrival).await,
                    Err(why) => caller.refuse(Refusal::Failed(format!("{why:#}"))).await,
                }
            }
            Ok(AnyRequest::Notify) => match notifications::test().await {
                Ok(way) => caller.reply::<request::Notify>(way.into()).await,
                Err(why) => caller.refuse(Refusal::Failed(format!("can't show a notification: {why:#}"))).await,
            },
            Ok(AnyRequest::Watch) => caller.watch(daemon.subscribe().await?).await,
            Err(error) => {
                let reason = format!("the daemon (andon {}) does not understand this andon: {error}", Build::OWN);
                caller.refuse(Refusal::Failed(reason)).await
            }
        }
    }
}

struct Caller(BufReader<Stream>);

impl Caller {
    async fn watch(&mut self, mut views: watch::Receiver<Arc<View>>) -> anyhow::Result<()> {
        let mut told = views.borrow_and_update().clone();
        self.reply::<request::Watch>(told.change_since(&View::default()).unwrap_or_default()).await?;
        loop {
            tokio::select! {
                changed = views.changed() => changed.map_err(|_| Gone)?,
                // A watcher sends nothing more, so this is it hanging up.
                _ = self.0.read_u8() => return Ok(()),
            }
            let view = views.borrow_and_update().clone();
            if let Some(change) = view.change_since(&told) {
                self.reply::<request::Watch>(change).await?;
            }
            told = view;
        }
    }

    async fn reply<R: Request>(&mut self, reply: R::Reply) -> anyhow::Result<()> {
        self.write(&Ok::<_, Refusal>(reply)).await
    }

    async fn refuse(&mut self, refusal: Refusal) -> anyhow::Result<()> {
        self.write(&Err::<(), _>(refusal)).await
    }

    async fn write(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        Ok(self.0.write_all(&wire::line(value)).await?)
    }
}
