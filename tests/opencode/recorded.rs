//! What OpenCode 1.19.5 wrote in each of these situations, reduced to the rows and lines that matter.

use super::{
    stand_in::{OpenCode, REFUSED},
    watched::Watched,
};
use serde_json::json;

const DONE: &str = "waiting_input unseen: All done.";
const IDLE: &str = "waiting_input";

fn ask_question(client: &mut OpenCode) -> String {
    client.call("question", json!({ "questions": [{ "header": "Colour", "question": "Which colour?" }] }))
}

#[test]
fn plain_turns_a_new_conversation_and_a_continued_one() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Take your time");
    watched.expect(&["running: Take your time"]);
    client.answer("All done.").title("Demo task");
    watched.expect(&[DONE]);
    let session = watched.look().sessions[0].clone();
    assert_eq!(
        (&*session.id, session.task.as_deref(), session.model.as_deref()),
        ("ses_a", Some("Demo task"), Some("demo"))
    );
    client.open("ses_b").prompt("Say hello").answer("Hello.");
    watched.expect(&["waiting_input unseen: Hello."]);
    assert_eq!(watched.look().sessions[0].label.as_str(), "api");
    client.log("\"disposing instance\"");
    drop(client);
    watched.expect(&[]);
    let mut client = watched.start();
    watched.expect(&[IDLE]);
    client.open("ses_b").prompt("Say more").answer("All done.");
    watched.expect(&[DONE]);
}

#[test]
fn permission_approved() {
    let (mut watched, mut client) = Watched::with_client();
    let call = client.prompt("Run it").ask_to_run("touch made");
    watched.expect(&["waiting_permission: bash: touch made"]);
    client.begin(&call);
    watched.expect(&["running: bash: touch made"]);
    client.end(&call).calls_done();
    watched.expect(&["running: Run it"]);
    client.step("build").answer("All done.");
    watched.expect(&[DONE]);
}

#[test]
fn permission_denied_alone_and_after_an_approval() {
    let (mut watched, mut client) = Watched::with_client();
    let call = client.prompt("Run it").ask_to_run("touch made");
    watched.expect(&["waiting_permission: bash: touch made"]);
    client.end_in_error(&call, REFUSED).calls_done();
    watched.expect(&[IDLE]);
    let (one, two) = (client.prompt("Run both").ask_to_run("touch one"), client.ask_to_run("touch two"));
    watched.expect(&["waiting_permission: bash: touch one"]);
    client.begin(&one);
    watched.expect(&["waiting_permission: bash: touch two"]);
    client.end(&one);
    watched.expect(&["waiting_permission: bash: touch two"]);
    client.end_in_error(&two, REFUSED).calls_done();
    watched.expect(&[IDLE]);
}

#[test]
fn interrupts() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Ponder");
    watched.expect(&["running: Ponder"]);
    client.fail("MessageAbortedError", "Aborted");
    watched.expect(&[IDLE]);
    let call = client.prompt("Wait").call("bash", json!({ "command": "sleep 60" }));
    client.begin(&call);
    watched.expect(&["running: bash: sleep 60"]);
    client.end(&call).fail("MessageAbortedError", "Aborted");
    watched.expect(&[IDLE]);
}

#[test]
fn a_question_answered_and_one_dismissed() {
    let (mut watched, mut client) = Watched::with_client();
    let call = ask_question(client.prompt("Ask me"));
    client.log("asking id=que_1 questions=1");
    watched.expect(&["waiting_question: Which colour?"]);
    client.end(&call).calls_done().step("build");
    watched.expect(&["running: Ask me"]);
    client.answer("All done.");
    watched.expect(&[DONE]);
    let call = ask_question(client.prompt("Ask again"));
    watched.expect(&["waiting_question: Which colour?"]);
    client.end_in_error(&call, "The user dismissed this question").calls_done();
    watched.expect(&[IDLE]);
}

#[test]
fn a_subagent_asks_for_permission() {
    let (mut watched, mut client) = Watched::with_client();
    let task = client.prompt("Delegate").call("task", json!({ "description": "Demo" }));
    client.begin(&task).open_subagent("ses_child").prompt("Child job");
    watched.expect(&["running: task: Demo"]);
    assert_eq!(watched.look().sessions[0].subagents, 1);
    let call = client.ask_to_run("touch made");
    watched.expect(&["waiting_permission: bash: touch made"]);
    client.begin(&call);
    watched.expect(&["running: task: Demo"]);
    client.end(&call).calls_done().step("general").answer("Child done.");
    watched.expect(&["running: task: Demo"]);
    assert_eq!(watched.look().sessions[0].subagents, 0);
    client.open("ses_a").end(&task).calls_done().step("build").answer("All done.");
    watched.expect(&[DONE]);
}

#[test]
fn a_subagent_in_the_background() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Delegate").open_subagent("ses_child").prompt("Child job");
    client.open("ses_a").answer("It is under way.");
    assert_eq!((watched.look().sessions[0].state.name(), watched.look().sessions[0].subagents), ("running", 1));
    client.open("ses_child").answer("Child done.");
    client.open("ses_a").type_in(json!({ "type": "text", "synthetic": true, "text": "<task>" })).step("build");
    watched.expect(&["running: It is under way."]);
    client.answer("All done.");
    watched.expect(&[DONE]);
}

#[test]
fn compaction_by_hand_and_in_a_turn() {
    let (mut watched, mut client) = Watched::with_client();
    client.type_in(json!({ "type": "compaction", "auto": false })).step("compaction");
    watched.expect(&["compacting"]);
    client.answer("A summary.");
    watched.expect(&[IDLE]);
    client.prompt("Fill it");
    watched.expect(&["running: Fill it"]);
    client.calls_done().type_in(json!({ "type": "compaction", "auto": true })).step("compaction");
    watched.expect(&["compacting"]);
    client.complete(json!({ "finish": "stop" }));
    watched.expect(&["compacting"]);
    client.type_in(json!({ "type": "text", "synthetic": true, "text": "Continue" })).step("build");
    watched.expect(&["running: Fill it"]);
    client.answer("All done.");
    watched.expect(&[DONE]);
}

#[test]
fn errors_retries_and_a_limit() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Fail").fail("APIError", "Bad request");
    watched.expect(&["error: Bad request"]);
    client.prompt("Go down").retry("Outage");
    watched.ticks.skip(70);
    watched.expect(&["running: Go down"]);
    client.complete(json!({})).log_own("cancel", "");
    watched.expect(&[IDLE]);
    client.prompt("Use it up").retry("Usage limit reached");
    watched.expect(&["running: Use it up"]);
    watched.ticks.skip(70);
    watched.expect(&["paused: Usage limit reached"]);
    client.log_own("stream", "small=false");
    watched.expect(&["running: Use it up"]);
    client.retry("Usage limit reached");
    watched.ticks.skip(70);
    watched.expect(&["paused: Usage limit reached"]);
    client.complete(json!({}));
    watched.expect(&[IDLE]);
}

#[test]
fn a_prompt_typed_during_a_turn() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Slow").type_in(json!({ "type": "text", "text": "Queued" })).complete(json!({ "finish": "stop" }));
    watched.expect(&["running: Slow"]);
    client.step("build");
    watched.expect(&["running: Queued"]);
}

/// The call stays `running` in the database for good.
#[cfg(target_os = "linux")]
#[test]
fn killed_at_a_dialog_and_continued() {
    let (mut watched, mut client) = Watched::with_client();
    client.prompt("Run it").ask_to_run("touch made");
    watched.expect(&["waiting_permission: bash: touch made"]);
    drop(client);
    assert_eq!(watched.look().died, ["ses_a"]);
    let mut client = super::stand_in::Launch::with(&watched.home, "api", &[]).start(&watched.ticks);
    watched.expect(&[IDLE]);
    client.open("ses_a").prompt("Say hello").answer("All done.");
    watched.expect(&[DONE]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_is_a_job_whose_requests_wait_for_nobody() {
    let mut watched = Watched::new();
    let mut client = super::stand_in::Launch::with(&watched.home, "api", &["run", "Run it"]).start(&watched.ticks);
    watched.expect(&[]);
    client.open("ses_a").prompt("Run it").ask_to_run("touch made");
    watched.expect(&["running: bash: touch made"]);
    assert!(watched.look().sessions[0].job);
    drop(client);
    assert!(watched.look().sessions.is_empty() && watched.look().died.is_empty());
}
