//! Calls to programs on a Linux desktop's session bus, each of which blocks for a limited time.

use super::desktop_env::DesktopEnv;
use anyhow::{Context, ensure};
use serde::{Serialize, de::DeserializeOwned};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use zbus::{Connection, DynamicType, Type};

const TIMEOUT: Duration = Duration::from_secs(2);

/// Not for a thread that drives a runtime.
pub struct Bus {
    connection: Connection,
    runtime: Runtime,
}

impl Bus {
    pub fn of(desktop: &DesktopEnv) -> anyhow::Result<Self> {
        let address = address(desktop)?;
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let connection = wait(&runtime, zbus::connection::Builder::address(address.as_str()).build());
        Ok(Self { connection: connection.context("can't reach the session bus")?, runtime })
    }

    /// `method` is the interface and the method's name, joined by a dot.
    pub fn call<Reply: DeserializeOwned + Type>(
        &self,
        service: &str,
        path: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> anyhow::Result<Reply> {
        let (interface, name) = method.rsplit_once('.').context("a method needs an interface")?;
        let call = self.connection.call_method(Some(service), path, Some(interface), name, arguments);
        Ok(wait(&self.runtime, call)?.body().deserialize()?)
    }

    /// An object's description, in XML.
    pub fn describe(&self, service: &str, path: &str) -> anyhow::Result<String> {
        self.call(service, path, "org.freedesktop.DBus.Introspectable.Introspect", &())
    }

    /// The paths of the objects just below `path`.
    pub fn children(&self, service: &str, path: &str) -> anyhow::Result<Vec<String>> {
        let about = self.describe(service, path)?;
        let names = about.split("<node name=\"").skip(1).filter_map(|rest| rest.split('"').next());
        Ok(names.map(|name| format!("{path}/{name}")).collect())
    }
}

/// Only a local socket's. Other kinds of address reach over the network, or name a program to run.
pub(super) fn address(desktop: &DesktopEnv) -> anyhow::Result<String> {
    let address = desktop.bus_address().context("there is no session bus")?;
    ensure!(address.starts_with("unix:"), "the session bus is not a local socket");
    Ok(address)
}

fn wait<T>(runtime: &Runtime, work: impl Future<Output = zbus::Result<T>>) -> anyhow::Result<T> {
    Ok(runtime.block_on(async { tokio::time::timeout(TIMEOUT, work).await }).ok().context("there was no answer")??)
}
