//! The notification service on the session bus. Each notification has a connection of its own for as long as it is on
//! show, so an idle daemon has none, and a bus or a service that restarts needs no care.

use super::Notification;
use crate::{
    base::markup,
    host::os::{bus::address, desktop_env::DesktopEnv},
};
use anyhow::Context;
use futures_util::StreamExt;
use std::{collections::HashMap, time::Duration};
use tokio::time::timeout;
use zbus::{Connection, MatchRule, MessageStream, Variant, connection::Builder, message::Type};

/// Both its name on the bus and its interface.
const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

/// Time for the bus to start the service.
const TIMEOUT: Duration = Duration::from_secs(5);

/// The action that a click on the notification itself takes, and its label where it is drawn as a button.
const CLICK: [&str; 2] = ["default", "Go"];

pub struct Posted {
    connection: Connection,
    /// The one process that knows `id`. Its successor would give that number to someone else's notification.
    server: String,
    id: u32,
    signals: MessageStream,
}

pub async fn post(notification: &Notification, desktop: &DesktopEnv) -> anyhow::Result<Posted> {
    timeout(TIMEOUT, send(notification, &address(desktop)?))
        .await
        .context("the notification service does not answer")?
}

async fn send(Notification { title, body, on_click, .. }: &Notification, address: &str) -> anyhow::Result<Posted> {
    let connection = Builder::address(address).build().await.context("the session bus is out of reach")?;
    let reply = connection.call_method(Some(SERVICE), PATH, Some(SERVICE), "GetCapabilities", &()).await;
    let reply = reply.context("no notification service runs")?;
    let server = reply.header().sender().context("the notification service has no name")?.to_string();
    let capabilities: Vec<String> = reply.body().deserialize()?;
    let can = |wanted: &str| capabilities.iter().any(|capability| capability == wanted);

    let rule = MatchRule::builder().msg_type(Type::Signal).sender(server.as_str()).interface(SERVICE).build()?;
    let signals = MessageStream::for_match_rule(rule, &connection, None).await?;
    let body = if can("body-markup") { markup::escape(body) } else { body.to_string() };
    // A service with no actions may turn a notification that has one into a dialog.
    let actions = if on_click.is_some() && can("actions") { &CLICK[..] } else { &[] };
    let (replaces, icon, hints, usual_timeout) = (0_u32, "", HashMap::<&str, Variant>::new(), -1_i32);
    let arguments = ("andon", replaces, icon, title.as_str(), body, actions, hints, usual_timeout);
    let reply = connection.call_method(Some(server.as_str()), PATH, Some(SERVICE), "Notify", &arguments).await;
    let id = reply.context("the notification service refused")?.body().deserialize()?;
    Ok(Posted { connection, server, id, signals })
}

impl Posted {
    /// `false` once it has been closed in any other way.
    pub async fn clicked(&mut self) -> bool {
        while let Some(Ok(signal)) = self.signals.next().await {
            let body = signal.body();
            match signal.header().member().map(|member| member.as_str()) {
                Some("ActionInvoked") if body.deserialize().is_ok_and(|(id, _): (u32, &str)| id == self.id) => {
                    return true;
                }
                Some("NotificationClosed") if body.deserialize().is_ok_and(|(id, _): (u32, u32)| id == self.id) => {
                    return false;
                }
                _ => {}
            }
        }
        false
    }

    pub async fn close(self) -> anyhow::Result<()> {
        let Self { connection, server, id, signals } = self;
        drop(signals);
        let call = connection.call_method(Some(server.as_str()), PATH, Some(SERVICE), "CloseNotification", &id);
        // An error says that it has gone already.
        timeout(TIMEOUT, call).await.map(drop).context("the notification service does not answer")
    }
}
