//! Notifications and focus on a real desktop, with dunst. The daemon has none of the desktop's variables, as under a
//! service, and must ask for them.

use crate::{
    home::{Home, Running, wait_for, wait_until},
    remotes::far::script,
    screen::{Screen, agent, agent_hook, agent_turn, await_agent},
    tmux::Tmux,
};
use andon::{
    host::ipc::{client, request},
    model::view::SessionView,
};
use serde_json::{Value, json};
use std::{fs::File, sync::Arc};

struct Desk<'a> {
    /// The daemon, and dunst.
    running: [Running; 2],
    screen: Screen<'a>,
    home: &'a Home,
}

impl<'a> Desk<'a> {
    fn start(home: &'a Home) -> Self {
        let screen = Screen::start(home);
        let listed: String = screen.variables.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
        script(home, "stand-ins/systemctl", &format!("cat '{}'", home.write("variables", listed).display()));
        script(home, "stand-ins/notify-send", "echo \"$3\" >> ~/sent");
        let config = home.write("dunstrc", "[global]\nmarkup = full\n[urgency_normal]\ntimeout = 0\n");
        let printed = File::create(home.path().join("printed")).unwrap();
        let dunst = Running(
            screen
                .command("dunst")
                .args(["-print", "-verbosity", "crit", "-conf"])
                .arg(config)
                .stdout(printed)
                .spawn()
                .unwrap(),
        );
        home.configure("notify = true\nnotify_after = '0s'\nlong_turn = '1ms'");
        let desk = Self { running: [start_daemon(home), dunst], screen, home };
        wait_until(|| home.daemon().is_some() && desk.dunstctl(&["count", "displayed"]) == "0");
        desk
    }

    fn without_daemon(&mut self, work: impl FnOnce(&Self)) {
        self.home.stop_daemon();
        self.running[0].wait_for_exit();
        work(self);
        self.running[0] = start_daemon(self.home);
        wait_until(|| self.home.daemon().is_some());
    }

    fn dunstctl(&self, arguments: &[&str]) -> String {
        let output = self.screen.command("dunstctl").args(arguments).output().unwrap();
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Waits until these are all the titles that there have been, and so many are on show.
    #[track_caller]
    fn expect(&self, titles: &[&str], on_show: usize) {
        let title = |line: &str| Some(line.trim().strip_prefix("summary: ")?.trim_matches('\'').to_owned());
        wait_for(|| self.home.read("printed").lines().filter_map(title).collect::<Vec<_>>(), |all| all == titles);
        wait_for(|| self.dunstctl(&["count", "displayed"]), |count| *count == on_show.to_string());
    }

    fn hook(&self, name: &str, event: &str, fields: Value) {
        agent_hook(self.home, name, event, fields);
    }

    fn turn(&self, name: &str) {
        agent_turn(self.home, name);
    }

    #[track_caller]
    fn await_session(&self, name: &str, wanted: impl Fn(&SessionView) -> bool) {
        let sessions = || client::ask(&self.home.paths, &request::View { events: false }).unwrap().sessions;
        wait_for(sessions, |all: &Vec<Arc<SessionView>>| {
            all.iter().any(|one| one.label.as_str() == name && wanted(one))
        });
    }
}

fn start_daemon(home: &Home) -> Running {
    Running(home.andon(&["daemon"]).env("XDG_RUNTIME_DIR", home.path()).spawn().unwrap())
}

fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command } })
}

#[test]
#[ignore = "needs Xvfb, xterm and dunst"]
fn a_notification_goes_when_it_is_answered_and_a_click_goes_to_its_session() {
    let home = Home::new();
    let (desk, agent) = (Desk::start(&home), agent(&home));
    let (mut api_terminal, api) = desk.screen.xterm(&[&agent, "api"]);
    let _others = [desk.screen.xterm(&[&agent, "web"]), desk.screen.xterm(&["cat"])];
    let mut titles = vec!["api needs permission"];
    desk.hook("api", "PermissionRequest", bash("cat <b> &"));
    desk.expect(&titles, 1);
    assert!(home.read("printed").contains("Bash: cat &lt;b&gt; &amp;"), "{}", home.read("printed"));
    desk.hook("web", "StopFailure", json!({}));
    titles.push("web failed");
    desk.expect(&titles, 2);
    desk.hook("web", "UserPromptSubmit", json!({}));
    desk.expect(&titles, 1);

    desk.hook("api", "Stop", json!({}));
    desk.turn("api");
    wait_until(|| home.read("printed").contains("api is done"));
    wait_for(|| desk.dunstctl(&["count", "displayed"]), |count| count == "1");
    assert_ne!(desk.screen.active(), api);
    desk.dunstctl(&["action", "0"]);
    wait_for(|| desk.screen.active(), |active| *active == api);
    desk.await_session("api", |session| !session.unseen);
    wait_for(|| desk.dunstctl(&["count", "displayed"]), |count| count == "0");

    desk.hook("api", "UserPromptSubmit", json!({ "prompt": "again" }));
    api_terminal.kill();
    wait_until(|| home.read("printed").contains("api died mid-turn"));
    assert!(home.ok(&["notify"]).contains("notification service"));
    wait_until(|| home.read("printed").contains("andon works"));
    assert_eq!(home.read("sent"), "");
}

#[test]
#[ignore = "needs Xvfb, xterm, tmux and dunst"]
fn only_the_pane_in_front_of_the_user_is_seen_and_keeps_quiet() {
    let home = Home::new();
    let (desk, agent) = (Desk::start(&home), agent(&home));
    let tmux = Tmux::start(&home, "work", (80, 24), &[&agent, "api"]);
    tmux.run(&["split-window", "-d", &agent, "web"]);
    let (_other, other) = desk.screen.xterm(&["cat"]);
    let (_terminal, terminal) = desk.screen.xterm(&["tmux", "-S", tmux.socket.to_str().unwrap(), "attach"]);
    await_agent(&home, "api");
    desk.await_session("api", |session| !session.unseen);

    // One is in front, and the other only beside it.
    desk.turn("api");
    desk.await_session("api", |session| session.turns_ended > 0 && !session.state.is_working() && !session.unseen);
    desk.turn("web");
    let mut titles = vec!["web is done"];
    desk.expect(&titles, 1);
    tmux.run(&["select-pane", "-t", "%1"]);
    desk.await_session("web", |session| !session.unseen);
    desk.expect(&titles, 0);

    // A dialog stays red, and is announced when the user turns away from it.
    desk.hook("web", "PermissionRequest", bash("make"));
    desk.await_session("web", |session| session.needs_you && session.watched);
    desk.turn("api");
    titles.push("api is done");
    desk.expect(&titles, 1);
    desk.screen.activate(&other);
    titles.push("web needs permission");
    desk.expect(&titles, 2);

    // The active pane of a window that is behind another is not in front.
    desk.hook("web", "PostToolUse", bash("make"));
    desk.hook("web", "Stop", json!({}));
    titles.push("web is done");
    desk.expect(&titles, 2);
    desk.screen.activate(&terminal);
    desk.expect(&titles, 1);
    desk.await_session("api", |session| session.unseen);
}

#[test]
#[ignore = "needs Xvfb and dunst"]
fn a_restart_brings_back_only_the_notifications_that_it_took_from_waiting_dialogs() {
    let home = Home::new();
    let mut desk = Desk::start(&home);
    let [dismissed, waiting, done] = ["old", "api", "web"].map(|name| home.client(name));
    let mut titles = vec!["old needs permission"];
    dismissed.hook("PermissionRequest", bash("make"));
    desk.expect(&titles, 1);
    desk.dunstctl(&["close-all"]);
    done.hook("UserPromptSubmit", json!({}));
    done.hook("Stop", json!({}));
    titles.push("web is done");
    desk.expect(&titles, 1);
    waiting.hook("PermissionRequest", bash("make"));
    titles.push("api needs permission");
    desk.expect(&titles, 2);
    for _ in 0..2 {
        desk.without_daemon(|desk| desk.expect(&titles, 0));
        titles.push("api needs permission");
        desk.expect(&titles, 1);
    }
    waiting.hook("PostToolUse", bash("make"));
    desk.expect(&titles, 0);
    desk.without_daemon(|_| {});
    done.hook("StopFailure", json!({}));
    titles.push("web failed");
    desk.expect(&titles, 1);
}

#[test]
#[ignore = "needs Xvfb, tmux and dunst"]
fn word_of_a_click_that_failed_is_withdrawn_with_the_answer() {
    let home = Home::new();
    let (desk, agent) = (Desk::start(&home), agent(&home));
    let _detached = Tmux::start(&home, "work", (80, 24), &[&agent, "api"]);
    desk.hook("api", "PermissionRequest", bash("make"));
    desk.expect(&["api needs permission"], 1);
    desk.dunstctl(&["action", "0"]);
    let titles = ["api needs permission", "andon can't go there"];
    desk.expect(&titles, 1);
    desk.hook("api", "PostToolUse", bash("make"));
    desk.expect(&titles, 0);
}

#[test]
#[ignore = "needs Xvfb, xterm, tmux and dunst"]
fn a_stopped_tmux_holds_up_neither_the_look_at_another_session_nor_next() {
    let home = Home::new();
    let (desk, agent) = (Desk::start(&home), agent(&home));
    let tmux = Tmux::start(&home, "work", (80, 24), &[&agent, "one"]);
    tmux.run(&["new-window", &agent, "two"]);
    for name in ["one", "two"] {
        await_agent(&home, name);
    }
    let ((_api, api), (_other, other)) = (desk.screen.xterm(&[&agent, "api"]), desk.screen.xterm(&["cat"]));
    let noting = r#"case "$*" in *list-clients*) echo >> ~/looks; esac; PATH=${PATH#*:} exec tmux "$@""#;
    script(&home, "stand-ins/tmux", noting);
    tmux.while_stopped(|| {
        desk.turn("api");
        desk.await_session("api", |session| session.unseen);
        let went = home.andon(&["next"]).output().unwrap();
        assert!(went.status.success() && desk.screen.active() == api, "{went:?}");

        // A look at tmux comes round now and then, but the looks at `api` are not part of it.
        let is_seen_without_tmux = || {
            desk.screen.activate(&other);
            let looks = home.read("looks");
            desk.turn("api");
            desk.await_session("api", |session| session.unseen);
            desk.screen.activate(&api);
            desk.await_session("api", |session| !session.unseen);
            !looks.is_empty() && home.read("looks") == looks
        };
        wait_until(is_seen_without_tmux);
    });
}
