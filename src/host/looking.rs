//! Finds out whether the user is already looking at a session that waits for them. What follows from that is the
//! monitor's business. Nothing is asked while nothing waits.

use super::{
    clock,
    ipc::handle::{Gone, Handle},
    terminals,
};
use crate::model::{input::Input, monitor::Sought, view::SessionView};
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use tokio::{
    sync::watch,
    time::{Instant, timeout},
};

/// The wait between two looks is a sixtieth of the time that the newest session has waited, within these bounds.
const REST: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(15)];

/// A slow look makes it longer: so many times what that look took.
const REST_PER_LOOK: u32 = 20;

/// A notification waits this long for the answer.
const NOTIFICATION_TIMEOUT: Duration = Duration::from_secs(2);

/// For the daemon. Each multiplexer's server is followed apart, so that one that has stopped holds up no other.
pub async fn follow(daemon: Handle, mut sought: watch::Receiver<Vec<Sought>>) {
    let mut followers = BTreeMap::<_, watch::Sender<Vec<Sought>>>::new();
    while sought.changed().await.is_ok() {
        let mut shares = BTreeMap::<_, Vec<Sought>>::new();
        for one in sought.borrow_and_update().iter() {
            shares.entry(one.pane.as_ref().map(terminals::server_of)).or_default().push(one.clone());
        }
        followers.retain(|server, _| shares.contains_key(server));
        for (server, share) in shares {
            let follower = followers.entry(server).or_insert_with(|| {
                let follower = watch::Sender::default();
                tokio::spawn(follow_server(daemon.clone(), follower.subscribe()));
                follower
            });
            if *follower.borrow() != share {
                follower.send_replace(share);
            }
        }
    }
}

/// Looks when a session is newly `sought`, and then at intervals for those that still are.
async fn follow_server(daemon: Handle, mut sought: watch::Receiver<Vec<Sought>>) -> Result<(), Gone> {
    let mut known = Vec::new();
    loop {
        sought.changed().await.map_err(|_| Gone)?;
        loop {
            let wanted = sought.borrow_and_update().clone();
            let is_due = |one: &&Sought| one.recurs || !known.contains(*one);
            let due: Vec<_> = wanted.iter().filter(is_due).map(|one| one.id.clone()).collect();
            let newest = wanted.iter().filter(|one| one.recurs).map(|one| one.since).max();
            known = wanted;
            let began = Instant::now();
            if !due.is_empty() {
                tell(&daemon, look(daemon.sessions(due).await?).await).await?;
            }
            let Some(newest) = newest else { break };
            let rest = (clock::now().since(newest) / 60).max(began.elapsed() * REST_PER_LOOK).clamp(REST[0], REST[1]);
            if let Ok(changed) = timeout(rest, sought.changed()).await {
                changed.map_err(|_| Gone)?;
            }
        }
    }
}

/// Looks once more, just before a notification. The monitor has the answer when this returns.
pub async fn before_announcing(daemon: &Handle, session: SessionView) {
    if session.host.is_none()
        && (session.unseen || session.state.is_dialog())
        && let Ok(news) = timeout(NOTIFICATION_TIMEOUT, look(vec![session.into()])).await
    {
        tell(daemon, news).await.ok();
    }
}

/// What the monitor has yet to learn about these sessions.
async fn look(sessions: Vec<Arc<SessionView>>) -> Vec<Input> {
    let news = move || {
        let in_front = terminals::in_front(sessions.iter().map(Arc::as_ref));
        let answers = sessions.iter().map(|session| (session, in_front.contains(&session.key)));
        let news = answers.filter(|(session, is_in_front)| *is_in_front != session.watched);
        news.map(|(session, is_in_front)| Input::InFront(session.key.clone(), is_in_front)).collect()
    };
    tokio::task::spawn_blocking(news).await.unwrap_or_default()
}

async fn tell(daemon: &Handle, news: Vec<Input>) -> Result<(), Gone> {
    for input in news {
        daemon.handle(None, input).await?;
    }
    Ok(())
}
