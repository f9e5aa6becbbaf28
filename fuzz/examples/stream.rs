//! Another machine's stream, decoded and fed to a monitor.
//!
//! Any chunking gives the same batches, and the view holds exactly the sessions reported.
#![no_main]

use andon::model::{
    input::Input,
    remote::{
        Batch, News,
        stream::{Decoder, Encoder, MOST_SESSIONS},
        streamed::StreamedSession,
    },
    view::{SessionView, View},
};
use andon_fuzz::{START, assert_shown, check_view, dice, meet_deadlines, monitor, pieces};
use std::{collections::BTreeMap, sync::Arc, time::Duration};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut whole, mut trickled) = (Decoder::default(), Decoder::default());
    let heard = whole.take(bytes);
    assert_eq!(pieces(bytes).flat_map(|piece| trickled.take(piece)).collect::<Vec<_>>(), heard);
    assert_eq!(trickled.stray(), whole.stray());
    assert_shown(&whole.stray(), 160);
    assert!(heard.iter().rev().skip(1).all(Result::is_ok), "something followed a fault");

    let (mut monitor, mut now, mut states) = (monitor(), START, BTreeMap::new());
    let from_afar = |news| Input::Remote { host: Some("far".into()), news };
    for batch in heard.into_iter().flatten() {
        states.retain(|id, _| !batch.snapshot && !batch.gone.contains(id));
        states.extend(batch.sessions.iter().map(|report| (report.id.clone(), report.state)));
        now = now + Duration::from_millis(1 << (dice(&batch.now.0.to_le_bytes()) % 20));
        monitor.handle(now, &from_afar(News::Batch(batch)));

        let view = monitor.view();
        assert_eq!(states, view.sessions.iter().map(|session| (session.id.as_str().into(), session.state)).collect());
        assert!(view.sessions.len() <= MOST_SESSIONS);
        for session in &view.sessions {
            assert!(session.key.starts_with("far:") && session.pid.is_none() && session.account.is_none());
            assert!(session.state_since <= now + Duration::from_secs(1), "{session:?}");
        }
    }
    check_view(&monitor.view());
    check_round_trip(monitor.view());
    meet_deadlines(&mut monitor);
    monitor.handle(now, &from_afar(News::Lost("unplugged".into())));
    assert_eq!(monitor.view().needing_you().count(), 0);
    meet_deadlines(&mut monitor);
    assert!(monitor.view().sessions.is_empty(), "a lost machine is never forgotten");
});

/// Had these been our own sessions, another machine would have got them whole.
fn check_round_trip(view: View) {
    let mut sessions: Vec<_> =
        view.iter().map(|session| Arc::new(SessionView { host: None, ..session.clone() })).collect();
    sessions.sort_by(|one, other| one.id.cmp(&other.id));
    let reports = sessions.iter().map(|session| StreamedSession::of(session)).collect();
    let (_, bytes) = Encoder::start(Duration::from_secs(1), &View { sessions, ..View::default() }, START);
    assert_eq!(
        Decoder::default().take(&bytes),
        [Ok(Batch { now: START, snapshot: true, sessions: reports, ..Batch::default() })]
    );
}
