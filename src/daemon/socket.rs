//! Answers hooks and commands on the private channel.

use super::succession::{self, Departure, Rival};
use crate::{
    host::{
        ipc::{
            handle::{Daemon, Gone, Message},
            wire::{self, About, Build, Envelope, LONGEST_REQUEST, Receipt, Refusal, Request},
        },
        log,
        os::{
            channel::{self, Listener, Stream},
            process::namespace,
        },
        outputs::boards,
        sources::pids,
    },
    model::{input::Input, view::View},
};
use serde::Serialize;
use serde_json::value::RawValue;
use std::{sync::Arc, time::Duration};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    time::timeout,
};

/// A caller that has sent no request in this long is dropped.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Accepting fails while descriptors are short, and would otherwise spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub async fn serve(mut listener: Listener, daemon: Daemon) {
    loop {
        match listener.accept().await {
            Ok(stream) => drop(tokio::spawn(Caller { stream: BufReader::new(stream), daemon: daemon.clone() }.serve())),
            Err(error) => {
                log::line(format_args!("can't accept a connection: {error}"));
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

struct Caller {
    stream: BufReader<Stream>,
    daemon: Daemon,
}

impl Caller {
    /// One request for each connection. An error means only that the caller, or the daemon, has gone.
    async fn serve(mut self) -> anyhow::Result<()> {
        let mut line = Vec::new();
        timeout(TIMEOUT, (&mut self.stream).take(LONGEST_REQUEST).read_until(b'\n', &mut line)).await??;
        let envelope: Envelope<&RawValue> = serde_json::from_slice(&line)?;
        let peer = channel::peer(self.stream.get_ref())?;
        let rival = Rival::new(&self.daemon.options, envelope.build, peer, envelope.boxed);
        let request = serde_json::from_str(envelope.request.get());
        if let Ok(Request::Event(_, Input::Event(_, origin))) = &request
            && let Some(client) = origin.process.filter(|_| !peer.is_visible)
        {
            namespace::note_out_of_sight(client.pid);
        }
        match request {
            Ok(Request::Yield { foreground, program }) => {
                let (departure, answer) = succession::answer(&self.daemon.options, rival, foreground, program);
                self.write(&answer).await?;
                if let Some(departure) = departure {
                    self.daemon.post(Message::Leave(departure)).await?;
                }
                Ok(())
            }
            Ok(Request::Quit) => {
                self.reply(()).await?;
                Ok(self.daemon.post(Message::Leave(Departure::Exit)).await?)
            }
            // Asking who the daemon is must not make it seem absent to `uninstall`.
            Ok(Request::About) if envelope.build <= Build::OWN => self.answer(Request::About).await,
            _ if rival.should_take_over() => self.write(&Err::<(), _>(Refusal::Outdated)).await,
            Ok(request) => self.answer(request).await,
            Err(error) => {
                let reason = format!("the daemon (andon {}) does not understand this andon: {error}", Build::OWN);
                self.write(&Err::<(), _>(Refusal::Failed(reason))).await
            }
        }
    }

    async fn answer(&mut self, request: Request) -> anyhow::Result<()> {
        let daemon = self.daemon.clone();
        match request {
            Request::Event(stamp, input) => {
                let journalled = daemon.handle(Some(stamp), input).await?.journalled;
                let log_payload = daemon.config.borrow().log_events;
                self.reply(Receipt { journalled, log_payload }).await
            }
            Request::StatusLine(mut status) => {
                status.client = status.client.map(pids::local_pid);
                self.reply(daemon.status_line(status).await?).await
            }
            Request::Edit(input) => self.reply(daemon.handle(None, input).await?.ended).await,
            Request::View { events: true } => self.reply(daemon.view().await?).await,
            Request::View { events: false } => self.reply(daemon.view().await?.without_events()).await,
            Request::Boards(request) => self.reply(boards::ask(&daemon, request).await).await,
            Request::Usage => {
                self.reply(daemon.ask(|monitor| (monitor.usage().clone(), monitor.usage_accounts())).await?).await
            }
            Request::Watch => self.watch().await,
            Request::About => {
                let (foreground, http_port) = (!daemon.options.on_demand, *daemon.http_port.borrow());
                self.reply(About { build: Build::OWN, pid: std::process::id(), foreground, http_port }).await
            }
            Request::Yield { .. } | Request::Quit => Ok(()),
        }
    }

    async fn watch(&mut self) -> anyhow::Result<()> {
        let mut views = self.daemon.subscribe().await?;
        let mut told: Arc<View> = views.borrow_and_update().clone();
        self.reply(told.change_since(&View::default()).unwrap_or_default()).await?;
        loop {
            tokio::select! {
                changed = views.changed() => changed.map_err(|_| Gone)?,
                // A watcher sends nothing more, so this is it hanging up.
                _ = self.stream.read_u8() => return Ok(()),
            }
            let view = views.borrow_and_update().clone();
            if let Some(change) = view.change_since(&told) {
                self.reply(change).await?;
            }
            told = view;
        }
    }

    async fn reply(&mut self, value: impl Serialize) -> anyhow::Result<()> {
        self.write(&Ok::<_, Refusal>(value)).await
    }

    async fn write(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        Ok(self.stream.write_all(&wire::line(value)).await?)
    }
}
