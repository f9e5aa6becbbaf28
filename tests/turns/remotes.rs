//! Another machine's turns, over the real stream.

use super::Desk;
use crate::scenarios::START;
use andon::{
    agents::{self, claude::host::scenario::GRAMMAR},
    base::time::Millis,
    host::scenario,
    model::{
        input::Input,
        monitor::Monitor,
        remote::{
            News,
            stream::{Decoder, Encoder},
        },
    },
};
use std::time::Duration;

/// Plays a scenario on a machine whose clock is an hour ahead. A line may also be `TIME cut`, `TIME remove`,
/// `TIME connect`, or `TIME restart` for this machine's daemon, which then connects.
fn watched(scenario: &str) -> Vec<String> {
    const AHEAD: Duration = Duration::from_hours(1);
    let (mut near, mut far, mut link) = (Desk::new(), Monitor::new(agents::settings()), None);
    let tell = |near: &mut Desk, at: Millis, news| near.take(at, &Input::Remote { host: Some("box".into()), news });
    for line in scenario.lines() {
        let (time, action) = line.trim().split_once(' ').unwrap();
        let at = START + scenario::span(time).unwrap();
        let bytes = match action {
            "cut" => {
                link = None;
                tell(&mut near, at, News::Lost("no route to host".into()));
                continue;
            }
            "remove" => {
                tell(&mut near, at, News::Removed);
                continue;
            }
            "connect" | "restart" => {
                if action == "restart" {
                    near.restart();
                }
                let (encoder, opening) = Encoder::start(Duration::from_secs(3), &far.view(), at + AHEAD);
                link = Some((encoder, Decoder::default()));
                opening
            }
            _ => {
                far.handle(at + AHEAD, &scenario::parse(&GRAMMAR, line, START + AHEAD).unwrap()[0].input);
                let Some((encoder, _)) = &mut link else { continue };
                encoder.change(&far.view(), at + AHEAD).unwrap_or_else(|| encoder.beat(at + AHEAD))
            }
        };
        for batch in link.as_mut().unwrap().1.take(&bytes) {
            tell(&mut near, at, News::Batch(batch.unwrap()));
        }
    }
    near.turns()
}

const DAY: [&str; 8] = [
    "10s hook api UserPromptSubmit",
    "20s hook api PermissionRequest Bash",
    "30s hook api PostToolUse Bash",
    "40s hook api Stop",
    "50s hook api UserPromptSubmit text=b",
    "60s hook api Interrupt",
    "70s hook api UserPromptSubmit text=c",
    "80s exit api",
];

const TURNS: [&str; 3] = [
    "box:api done: working 10-20, permission Bash 20-30, working 30-40",
    "box:api interrupted: working 50-60",
    "box:api died: working 70-80",
];

#[test]
fn neither_a_reconnect_nor_a_restart_changes_a_turn() {
    for after_each in [&[][..], &["cut", "connect"], &["restart"], &["cut", "restart", "cut", "connect"]] {
        let mut scenario = vec!["0s connect".to_owned()];
        for (step, second) in DAY.iter().zip((15..).step_by(10)) {
            scenario.push(step.to_string());
            scenario.extend(after_each.iter().map(|action| format!("{second}s {action}")));
        }
        assert_eq!(watched(&scenario.join("\n")), TURNS, "{after_each:?}");
    }
}

#[test]
fn what_happened_out_of_reach_is_made_up_for_as_far_as_it_is_known() {
    let begun = "0s connect\n10s hook api UserPromptSubmit\n14s wait\n17s cut";
    assert_eq!(watched(begun), ["box:api runs: working 10-14"]);
    assert_eq!(watched(&format!("{begun}\n40s hook api Stop\n90s connect")), ["box:api done: working 10-40"]);
    assert_eq!(watched(&format!("{begun}\n40s exit api\n90s connect")), ["box:api interrupted: working 10-14"]);
    assert_eq!(watched(&format!("{begun}\n40s exit api\n90s restart")), ["box:api interrupted: working 10-14"]);
    let gone_on =
        format!("{begun}\n40s hook api StopFailure server_error\n50s hook api UserPromptSubmit text=b\n90s connect");
    assert_eq!(watched(&gone_on), ["box:api interrupted: working 10-14", "box:api runs: working 50-"]);
    assert_eq!(watched(&format!("{begun}\n20s remove")), ["box:api interrupted: working 10-14"]);
    assert_eq!(watched(&format!("{begun}\n20s remove\n21s connect")), ["box:api runs: working 10-"]);
    assert_eq!(
        watched(&format!("{begun}\n20s remove\n40s hook api Stop\n90s connect")),
        ["box:api done: working 10-40"]
    );
    let whole_turn = "10s hook api UserPromptSubmit\n40s hook api StopFailure server_error\n90s connect\n95s restart";
    assert_eq!(watched(whole_turn), ["box:api failed: working 10-40"]);
}
