//! Jumps into real terminals. andon itself never has a `DISPLAY` here, as under a service. Keys are then typed on the
//! desktop, and must reach the session.

use crate::{
    home::{ANDON, Home, Running, wait_for, wait_until},
    screen::{Screen, agent, agent_hook, agent_turn, await_agent},
    tmux::Tmux,
};
use andon::{
    host::{
        ipc::{client, request},
        terminals,
    },
    model::view::View,
};
use serde_json::json;
use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

/// Goes to the agent of this name, all the way, and checks that it is the one that gets the keys.
#[track_caller]
fn go(home: &Home, screen: &Screen, name: &str) {
    let went = home.andon(&["focus", name]).output().unwrap();
    assert!(went.status.success() && went.stderr.is_empty(), "{went:?}");
    let typed = || home.read(format!("{name}.typed"));
    let before = typed();
    // Zellij drops what is typed while it starts.
    let type_a_line = || {
        screen.xdotool(&["key", "x", "Return"]);
        (name, screen.active(), typed())
    };
    wait_for(type_a_line, |(.., typed)| typed.len() > before.len());
    assert!(!is_unseen(home, name));
}

fn is_unseen(home: &Home, name: &str) -> bool {
    home.list().iter().any(|session| session["label"] == name && session["unseen"] == true)
}

#[track_caller]
fn expect_in_front(home: &Home, names: &[&str]) {
    let view: View = client::ask(&home.paths, &request::View { events: false }).unwrap();
    let keys = || terminals::in_front(view.iter()).into_iter().map(|key| key.replace("-id", "")).collect::<Vec<_>>();
    wait_for(keys, |keys| keys == names);
}

fn await_agents(home: &Home, names: &[&str]) {
    for name in names {
        await_agent(home, name);
    }
}

/// The desktop's variables, to go before a command in a shell.
fn as_assignments(screen: &Screen) -> String {
    screen.variables.iter().map(|(name, value)| format!("{name}='{value}' ")).collect()
}

fn doctor(home: &Home) -> String {
    String::from_utf8(home.andon(&["doctor"]).output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "needs Xvfb, xterm and Alacritty"]
fn a_plain_terminal_is_raised_from_another_workspace_or_from_its_icon() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let (_api, api) = screen.xterm(&[&agent, "api"]);
    let (_web, web) = screen.open("alacritty", &["-e", &agent, "web"]);
    let (_other, other) = screen.xterm(&["cat"]);
    await_agents(&home, &["api", "web"]);
    expect_in_front(&home, &[]);
    screen.xdotool(&["set_desktop_for_window", &api, "2", "windowminimize", "--sync", &web]);
    for (name, window) in [("api", &api), ("web", &web)] {
        go(&home, &screen, name);
        assert_eq!(screen.active(), *window);
        expect_in_front(&home, &[name]);
    }
    assert!(doctor(&home).contains("api: its window"), "{}", doctor(&home));

    screen.activate(&other);
    home.configure(
        "focus_command = 'echo $WINDOWID $MONITOR_WINDOW_ID $(xdotool getactivewindow) $MONITOR_TTY > ~/ids'",
    );
    home.ok(&["focus", "api"]);
    let tty = fs::read_link(format!("/proc/{}/fd/0", await_agent(&home, "api"))).unwrap();
    assert_eq!(home.read("ids"), format!("{api} {api} {api} {}\n", tty.display()));
}

#[test]
#[ignore = "needs Xvfb, xterm and tmux"]
fn of_two_tmux_clients_the_one_that_has_the_session_is_raised_and_neither_is_moved() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let tmux = Tmux::start(&home, "work", (80, 24), &["cat"]);
    tmux.run(&["new-window", "-d", "-t", "main:", "cat"]);
    tmux.run(&["split-window", "-d", "-t", "main:1", &agent, "api"]);
    tmux.run(&["new-session", "-d", "-s", "second", &agent, "web"]);
    tmux.run(&["new-session", "-d", "-s", "third", &agent, "docs"]);
    await_agents(&home, &["api", "web", "docs"]);
    assert!(home.fails(&["focus", "web"]).contains("attach -t %3") && is_unseen(&home, "web"));
    let attach = |session| screen.xterm(&["tmux", "-S", tmux.socket.to_str().unwrap(), "attach", "-t", session]);
    let ((_one, one), (_two, two)) = (attach("main"), attach("second"));
    let shown = || tmux.run(&["list-clients", "-F", "#{session_name}"]);
    wait_for(shown, |shown| shown == "main\nsecond");
    expect_in_front(&home, &["web"]);

    for (name, window) in [("api", &one), ("web", &two)] {
        go(&home, &screen, name);
        assert_eq!((&screen.active(), shown().as_str()), (window, "main\nsecond"));
        expect_in_front(&home, &[name]);
    }
    // No client has this one, so one of them is moved and raised.
    go(&home, &screen, "docs");
    assert!(["main\nthird", "third\nsecond"].contains(&shown().as_str()));
    assert!(doctor(&home).contains("docs: its pane in tmux, its window"), "{}", doctor(&home));
}

#[test]
#[ignore = "needs Xvfb, xterm and tmux"]
fn a_pane_that_a_terminal_has_only_inherited_is_left_alone() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let tmux = Tmux::start(&home, "work", (80, 24), &["cat"]);
    let _desk = Tmux::showing(&tmux);
    let desktop = as_assignments(&screen);
    // The first stays below the pane, and the second leaves it, as an editor does.
    tmux.run(&["new-window", "-d", &format!("{desktop} xterm -e {agent} api")]);
    tmux.run(&["new-window", "-d", &format!("({desktop} xterm -e {agent} web &); cat")]);
    // This one has a terminal of its own too, but is drawn in the pane.
    tmux.run(&["new-window", "-d", &format!("WINDOWID=7 script -qc '{agent} docs' /dev/null")]);
    await_agents(&home, &["api", "web", "docs"]);
    for session in home.list() {
        assert_eq!(session["pane_id"].as_str(), (session["label"] == "docs").then_some("%3"), "{session}");
    }
    for name in ["api", "web", "api"] {
        go(&home, &screen, name);
        assert_eq!(tmux.run(&["display-message", "-p", "-t", "main:", "#{pane_id}"]), "%0");
    }
}

#[test]
#[ignore = "needs Xvfb, xterm and kitty"]
fn kitty_selects_the_tab_with_remote_control_and_says_how_to_allow_that() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let open = |[one, two]: [&str; 2], options: &[&str]| {
        let tabs = home.write(one, format!("launch {agent} {one}\nnew_tab\nlaunch {agent} {two}\n"));
        let opened = screen.open("kitty", &[&["--session", tabs.to_str().unwrap()], options].concat());
        await_agents(&home, &[one, two]);
        opened
    };
    let socket = format!("unix:{}/kitty", home.path().display());
    let _controlled = open(["api", "web"], &["-o", "allow_remote_control=socket-only", "--listen-on", &socket]);
    let (_plain, plain) = open(["docs", "site"], &[]);
    for name in ["web", "api"] {
        go(&home, &screen, name);
        expect_in_front(&home, &[name]);
    }
    // With no remote control, only the tab that is in front already can be reached.
    assert!(home.fails(&["focus", "site"]).contains("allow_remote_control") && is_unseen(&home, "site"));
    assert_eq!(screen.active(), plain);
    expect_in_front(&home, &[]);
    go(&home, &screen, "api");
    go(&home, &screen, "docs");

    let detach = ["@", "--to", &socket, "detach-tab", "--match", "window_id:2"];
    assert!(screen.command("kitty").args(detach).status().unwrap().success());
    wait_until(|| !screen.xdotool(&["search", "--onlyvisible", "--name", "^web$"]).is_empty());
    for name in ["api", "web", "api", "web"] {
        go(&home, &screen, name);
        expect_in_front(&home, &[name]);
    }
}

#[test]
#[ignore = "needs Xvfb and Konsole"]
fn a_konsole_tab_is_followed_to_the_window_that_it_was_dragged_to() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let tabs = home.write("tabs", format!("title: one;; command: {agent} api\ntitle: two;; command: {agent} web\n"));
    let (konsole, first) = screen.open("konsole", &["--tabs-from-file", tabs.to_str().unwrap()]);
    await_agents(&home, &["api", "web"]);
    go(&home, &screen, "web");
    let mut detach = screen.command("dbus-send");
    detach.args(["--print-reply", &format!("--dest=org.kde.konsole-{}", konsole.0.id()), "/konsole/MainWindow_1"]);
    let detached = detach.args(["org.kde.KMainWindow.activateAction", "string:detach-tab"]).output().unwrap();
    assert!(detached.status.success(), "{detached:?}");
    let second = wait_for(|| screen.active(), |active| !active.is_empty() && *active != first);
    for (name, window) in [("api", &first), ("web", &second)] {
        go(&home, &screen, name);
        assert_eq!(screen.active(), *window);
        expect_in_front(&home, &[name]);
    }
    wait_for(|| screen.xdotool(&["getactivewindow", "getwindowname"]), |title| title.starts_with("two"));
}

#[test]
#[ignore = "needs Xvfb, xterm and tmux"]
fn a_tmux_client_with_no_window_does_not_take_a_jump_from_the_desks() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let tmux = Tmux::start(&home, "work", (80, 24), &[&agent, "api"]);
    tmux.run(&["new-session", "-d", "-s", "misc", "cat"]);
    let _terminal = screen.xterm(&["tmux", "-S", tmux.socket.to_str().unwrap(), "attach", "-t", "misc"]);
    let _left_attached = Tmux::showing(&tmux);
    wait_for(|| tmux.run(&["list-clients", "-F", "#S"]), |shown| shown.contains("main") && shown.contains("misc"));
    await_agent(&home, "api");
    assert!(doctor(&home).contains("api: its pane in tmux, its window"), "{}", doctor(&home));
    go(&home, &screen, "api");
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_stays_unseen_while_nobody_is_attached_to_the_tmux_around_its_own() {
    let home = Home::new();
    let inner = Tmux::start(&home, "inner", (80, 24), &[&agent(&home), "api"]);
    let outer = Tmux::start(&home, "outer", (80, 24), &[&format!("TMUX= tmux -S {} attach", inner.socket.display())]);
    await_agent(&home, "api");
    wait_until(|| !inner.run(&["list-clients"]).is_empty());
    assert!(home.fails(&["focus", "api"]).contains("nobody is attached") && is_unseen(&home, "api"));
    assert!(doctor(&home).contains("api: out of reach"), "{}", doctor(&home));
    let _desk = Tmux::showing(&outer);
    wait_until(|| !outer.run(&["list-clients"]).is_empty());
    home.ok(&["focus", "api"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_jump_from_an_inner_tmux_asks_the_default_server_around_it() {
    let home = Home::new();
    let inner = Tmux::start(&home, "inner", (80, 24), &[&agent(&home), "api"]);
    let outer = Tmux::start_default(&home, &format!("TMUX= tmux -S {} attach", inner.socket.display()));
    let _desk = Tmux::showing(&outer);
    await_agent(&home, "api");
    wait_until(|| [&inner, &outer].iter().all(|tmux| !tmux.run(&["list-clients"]).is_empty()));
    let mut focus = home.andon(&["focus", "api"]);
    focus.env("TMUX", format!("{},1,0", inner.socket.display())).env("TMUX_TMPDIR", home.path());
    let went = focus.output().unwrap();
    assert!(went.status.success(), "{went:?}");
}

#[test]
#[ignore = "needs Xvfb, xterm and Python"]
fn an_unknown_program_that_shows_no_tabs_title_is_raised_with_a_remark() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    // It makes a terminal for the agent, and then becomes a window with another.
    let editor = "import os, pty, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[1], [sys.argv[1], 'api'])
os.set_inheritable(terminal, True)
os.execvp('xterm', ['xterm', '-e', 'cat'])";
    let (_editor, window) = screen.open("python3", &["-c", editor, &agent]);
    let _other = screen.xterm(&["cat"]);
    await_agent(&home, "api");
    let went = home.andon(&["focus", "api"]).output().unwrap();
    assert!(went.status.success() && String::from_utf8_lossy(&went.stderr).contains("may not be in front"), "{went:?}");
    assert!(screen.active() == window && !is_unseen(&home, "api"));
}

#[test]
#[ignore = "needs Xvfb, xterm and tmux"]
fn next_does_not_pass_over_a_pane_that_its_terminal_has_only_inherited() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let desktop = as_assignments(&screen);
    let editor = format!("xterm -e sh -c 'until [ -e ~/now ]; do sleep 0.1; done; {ANDON} next; echo $? > ~/went'");
    let tmux = Tmux::start(&home, "work", (80, 24), &[&format!("{desktop} {editor} & exec {agent} api")]);
    let _desk = Tmux::showing(&tmux);
    wait_until(|| !screen.active().is_empty() && !tmux.run(&["list-clients"]).is_empty());
    let _others = [screen.xterm(&[&agent, "web"]), screen.xterm(&["cat"])];
    agent_turn(&home, "web");
    wait_until(|| is_unseen(&home, "web"));
    home.write("now", "");
    wait_for(|| home.read("went"), |status| status == "0\n");
    assert_eq!(["api", "web"].map(|name| is_unseen(&home, name)), [false, true]);
}

#[test]
#[ignore = "needs Xvfb and xterm"]
fn next_from_no_pane_moves_on_from_the_dialog_that_is_in_front() {
    let goes_round = || {
        let home = Home::new();
        let (screen, agent) = (Screen::start(&home), agent(&home));
        let [(_api, api), (_web, web)] = ["api", "web"].map(|name| screen.xterm(&[&agent, name]));
        screen.activate(&api);
        for name in ["api", "web"] {
            agent_hook(&home, name, "PermissionRequest", json!({ "tool_name": "Bash" }));
        }
        home.expect(&["api waiting_permission", "web waiting_permission"]);
        [web, api].into_iter().all(|window| {
            home.ok(&["next"]);
            screen.active() == window
        })
    };
    // `next` does without a look that takes half a second, as one can on a busy machine.
    wait_until(goes_round);
}

#[test]
#[ignore = "needs Xvfb, xterm and Konsole"]
fn konsole_selects_the_tab_that_holds_a_tmux_client() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let tmux = Tmux::start(&home, "work", (80, 24), &[&agent, "web"]);
    let tabs = format!("command: {agent} api\ncommand: tmux -S {} attach\n", tmux.socket.display());
    let _konsole = screen.open("konsole", &["--tabs-from-file", home.write("tabs", tabs).to_str().unwrap()]);
    await_agents(&home, &["api", "web"]);
    wait_until(|| !tmux.run(&["list-clients"]).is_empty());
    let _other = screen.xterm(&["cat"]);
    for name in ["api", "web"] {
        go(&home, &screen, name);
        expect_in_front(&home, &[name]);
    }
}

#[test]
#[ignore = "needs Xvfb and GNOME Terminal"]
fn gnome_terminal_selects_the_tab_of_the_right_window_with_its_search_on_or_off() {
    for has_search in [true, false] {
        let home = Home::new();
        let (mut screen, agent) = (Screen::start(&home), agent(&home));
        let settings = format!("[org/gnome/terminal/legacy]\nshell-integration-enabled={has_search}\n");
        home.write(".config/glib-2.0/settings/keyfile", settings);
        screen.variables.push(("GSETTINGS_BACKEND", "keyfile".into()));
        // It leaves if no window is opened for ten seconds.
        let _server = screen.spawn("/usr/libexec/gnome-terminal-server", &[]);
        for names in [["api", "web"], ["docs", "site"]] {
            let [one, two] = names.map(|name| format!("{agent} {name}"));
            let open = || screen.command("gnome-terminal").args(["--window", "-e", &one, "--tab", "-e", &two]).output();
            wait_for(|| open().unwrap(), |opened| !String::from_utf8_lossy(&opened.stderr).contains("Error creating"));
            await_agents(&home, &names);
        }
        for name in ["api", "docs", "web", "site"] {
            go(&home, &screen, name);
            wait_for(|| screen.xdotool(&["getactivewindow", "getwindowname"]), |title| title == name);
        }
        agent_hook(&home, "api", "UserPromptSubmit", json!({}));
        let obstacle = if has_search { "once it has stopped working" } else { "shell-integration-enabled" };
        wait_for(|| doctor(&home), |said| said.contains(obstacle));
    }
}

#[test]
#[ignore = "needs Xvfb, xterm and Zellij"]
fn zellij_selects_the_tab_and_the_pane_and_its_own_client_is_raised() {
    let home = Home::new();
    let (screen, agent) = (Screen::start(&home), agent(&home));
    let config =
        "show_startup_tips false\nshow_release_notes false\nsession_serialization false\non_force_close \"quit\"\n";
    home.write(".config/zellij/config.kdl", config);
    let pane = |name: &str| format!("pane command=\"{agent}\" {{ args \"{name}\"; }}\n");
    let open = |file: &str, tabs: String, options: &[&str]| {
        let layout = home.write(file, format!("layout {{\n{tabs}}}\n"));
        screen.xterm(&[&["zellij", "--new-session-with-layout", layout.to_str().unwrap()], options].concat())
    };
    let tabs = format!("tab {{\n{}}}\ntab {{\n{}{}}}\n", pane("api"), pane("web"), pane("docs"));
    let _sessions = Zellijs(&screen);
    let (_unnamed, unnamed) = open("one.kdl", tabs, &[]);
    await_agents(&home, &["api", "web", "docs"]);
    let (_named, named) = open("two.kdl", pane("site"), &["-s", "named"]);
    await_agent(&home, "site");
    for (name, window) in [("docs", &unnamed), ("site", &named), ("api", &unnamed), ("web", &unnamed)] {
        go(&home, &screen, name);
        assert_eq!(screen.active(), *window, "{name}");
        expect_in_front(&home, &[name]);
    }
    let _other = screen.xterm(&["cat"]);
    expect_in_front(&home, &[]);
    let zellij = |words: &[&str]| screen.command("zellij").args(words).output().unwrap().stdout;
    zellij(&["-s", "named", "action", "rename-session", "my shop"]);
    wait_until(|| String::from_utf8_lossy(&zellij(&["list-sessions", "--short"])).contains("my shop"));
    go(&home, &screen, "site");
    assert_eq!(screen.active(), named);
    expect_in_front(&home, &["site"]);
}

/// Ends the Zellij servers whose sockets are in this desktop's own runtime directory.
struct Zellijs<'a>(&'a Screen<'a>);

impl Drop for Zellijs<'_> {
    fn drop(&mut self) {
        self.0.command("zellij").args(["kill-all-sessions", "--yes"]).output().ok();
    }
}

#[test]
#[ignore = "needs Sway and foot"]
fn sway_tells_apart_the_windows_of_one_foot_server() {
    let home = Home::new();
    let (agent, runtime) = (agent(&home), home.path().join("run"));
    let config = home.write("run/config", "xwayland disable\nexec 'echo $WAYLAND_DISPLAY > ~/display'\n");
    fs::set_permissions(&runtime, fs::Permissions::from_mode(0o700)).unwrap();
    let command = |program: &str| {
        let mut command = home.command(program);
        command.env("XDG_RUNTIME_DIR", &runtime).env("SWAYSOCK", runtime.join("sway")).stderr(Stdio::null());
        command.envs(home.read("display").lines().map(|display| ("WAYLAND_DISPLAY", display)));
        command
    };
    // Sway refuses to run as root, so it is another user in a namespace of its own.
    let mut sway = command("unshare");
    sway.args(["--map-user=1000", "--map-group=1000", "sway", "-c"]).arg(config);
    let _sway = Running(sway.env("WLR_BACKENDS", "headless").env("WLR_RENDERER", "pixman").spawn().unwrap());
    wait_until(|| home.read("display").ends_with('\n'));
    let _server = Running(command("foot").arg("--server").spawn().unwrap());
    wait_until(|| runtime.join(format!("foot-{}.sock", home.read("display").trim())).exists());
    let swaymsg = |words: &[&str]| String::from_utf8(command("swaymsg").args(words).output().unwrap().stdout).unwrap();
    let has_focus = |name: &str| {
        let criteria = format!("[con_id=__focused__ title=^{name}$] nop");
        swaymsg(&[&criteria]).contains("\"success\": true")
    };
    let _windows = [("foot", "api"), ("footclient", "web"), ("footclient", "docs")].map(|(program, name)| {
        swaymsg(&["workspace", name]);
        let window = Running(command(program).args([&agent, name]).spawn().unwrap());
        await_agent(&home, name);
        wait_until(|| has_focus(name));
        window
    });
    for name in ["web", "docs", "api"] {
        home.ok(&["focus", name]);
        wait_until(|| has_focus(name));
    }
    assert!(!has_focus("web"));
    expect_in_front(&home, &["api"]);
}
