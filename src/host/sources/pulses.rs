//! Looks now and then for the two things that nothing announces: that a client has been stopped, as by Ctrl-Z, and that
//! a session with no events is still writing its transcript.

use crate::{
    host::{
        clock,
        ipc::handle::{Gone, Handle},
        os::{bounded, process},
    },
    model::{
        input::{Clue, Input},
        monitor::Pulse,
    },
};
use std::{fs, path::Path, time::Duration};

/// The longer nothing has happened, the less often we look, within these bounds.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_INTERVAL: Duration = Duration::from_secs(10);

/// With hundreds of sessions the interval grows, so that the cost does not.
const INTERVAL_PER_SESSION: Duration = Duration::from_millis(40);

/// For the daemon.
pub async fn follow(daemon: Handle) -> Result<(), Gone> {
    loop {
        let pulses = daemon.pulses(clock::now()).await?;
        let calm = pulses.iter().map(|pulse| clock::now().since(pulse.updated_at)).min().unwrap_or_default();
        let interval = (calm / 16).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        let interval = interval.max(INTERVAL_PER_SESSION * pulses.len() as u32);
        let mut inputs: Vec<_> = stops(&pulses).collect();
        if pulses.iter().any(|pulse| pulse.transcript.is_some()) {
            inputs.extend(tokio::task::spawn_blocking(move || growth(pulses)).await.unwrap_or_default());
        }
        for input in inputs {
            daemon.send(input).await?;
        }
        tokio::time::sleep(interval).await;
    }
}

/// For a command with no daemon.
pub fn take(pulses: Vec<Pulse>) -> Vec<Input> {
    let stops: Vec<_> = stops(&pulses).collect();
    stops.into_iter().chain(growth(pulses)).collect()
}

fn stops(pulses: &[Pulse]) -> impl Iterator<Item = Input> {
    pulses.iter().filter_map(|pulse| {
        let client = pulse.process?;
        let is_stopped = process::is_stopped(client.local_pid()?);
        (is_stopped != pulse.suspended).then_some(Input::Suspended(client, is_stopped))
    })
}

fn growth(pulses: Vec<Pulse>) -> Vec<Input> {
    let looks = pulses.into_iter().filter_map(|Pulse { session, transcript, .. }| {
        let transcript = transcript?;
        Some(move |files: &bounded::Files| {
            let written = files.touch(Path::new(&transcript), |path| fs::metadata(path)?.modified()).ok()?.ok()?;
            Some(Input::Clue { session, clue: Clue::WrittenAt(clock::instant_of(written).min(clock::now())) })
        })
    });
    bounded::each(bounded::TIMEOUT, looks, drop).into_iter().flatten().collect()
}
