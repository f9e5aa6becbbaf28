//! Going to a session on another machine.

use super::{
    far::{self, Unlink, expect},
    ssh::{Network, Quiet, Server, install},
};
use crate::{
    home::{ANDON, Home, Running, wait_for},
    screen::{Screen, agent, await_agent},
    tmux::Tmux,
};
use serde_json::json;
use std::process::Stdio;

#[test]
#[ignore = "needs sshd, tmux, Xvfb and xterm"]
fn the_far_pane_is_selected_and_the_window_of_its_own_login_is_raised() {
    // Only the connection can tell the first way's logins, which name the host otherwise, and only their ages the rest.
    for (host, is_translated, sharing) in [("alias", false, "no"), ("devbox", true, "no"), ("devbox", false, "auto")] {
        let (server, near, far) = (Server::start(), Home::new(), Home::new());
        let (screen, agent, _quiet) = (Screen::start(&near), agent(&far), Quiet(&[&far]));
        server.introduce(&near, if is_translated { Network::to(server.port).port } else { server.port });
        let config = near.read("ssh_config").replace("Host devbox", "Host devbox alias");
        near.write("ssh_config", format!("SessionType default\nStdinNull no\nForkAfterAuthentication no\n{config}"));
        server.admit(&near, &far);
        install(&far, ".cargo/bin");
        let tmux = Tmux::start(&far, "work", (80, 24), &["cat"]);
        let logins = ["api", "web"].map(|name| {
            tmux.run(&["new-session", "-d", "-s", name, "cat"]);
            tmux.run(&["new-window", "-d", "-t", &format!("{name}:"), &agent, name]);
            await_agent(&far, name);
            let attach = format!("-oRemoteCommand=TERM=xterm exec tmux -S {} attach -t {name}", tmux.socket.display());
            let ssh = near.path().join("stand-ins/ssh");
            let sharing = format!("-oControlMaster={sharing}");
            let login = screen.xterm(&[ssh.to_str().unwrap(), "-oClearAllForwardings=yes", &sharing, &attach, host]);
            wait_for(|| tmux.run(&["list-clients", "-F", "#{session_name}"]), |shown| shown.contains(name));
            (name, login)
        });
        let (_other, _unlink) = (screen.xterm(&["cat"]), Unlink(&near));
        near.ok(&["remote", "add", "devbox"]);
        expect(&near, &["devbox:api waiting_input", "devbox:web waiting_input"]);

        for (name, (_, window)) in &logins {
            let went = near.andon(&["next"]).output().unwrap();
            assert!(went.status.success() && went.stderr.is_empty(), "{host} {sharing}: {went:?}");
            assert_eq!(screen.active(), *window, "{host} {sharing}");
            screen.xdotool(&["key", "x", "Return"]);
            wait_for(|| far.read(format!("{name}.typed")), |typed| typed == "x\n");
        }
        assert!(near.list().iter().all(|session| session["unseen"] == false));
        let doctor = near.andon(&["doctor"]).output().unwrap();
        assert!(String::from_utf8_lossy(&doctor.stdout).contains("api: the link to devbox"), "{doctor:?}");
    }
}

#[test]
#[ignore = "needs sshd, tmux, Xvfb and xterm"]
fn a_login_that_is_out_of_sight_fails_the_jump_or_gives_way_to_a_later_one() {
    let alone = |near: &Home| {
        assert!(near.fails(&["next"]).contains("nobody is attached") && near.list()[0]["unseen"] == true);
    };
    beside_a_later_login(&[], alone, |near, far, screen, window| {
        near.ok(&["next"]);
        assert_eq!(screen.active(), window);
        screen.xdotool(&["key", "x", "Return"]);
        wait_for(|| far.read("api.typed"), |typed| typed == "x\n");
    });
}

#[test]
#[ignore = "needs sshd, tmux, Xvfb and xterm"]
fn a_login_whose_window_andon_has_no_way_to_raise_moves_no_other() {
    let on_wayland = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "WAYLAND_DISPLAY=wayland-0"];
    let check = |near: &Home, _: &Home, screen: &Screen, window: &str| {
        let went = near.andon(&["next"]).output().unwrap();
        assert!(String::from_utf8_lossy(&went.stderr).contains("Wayland") && screen.active() != window, "{went:?}");
    };
    beside_a_later_login(&on_wayland, |_| {}, check);
}

/// The first login shows `api`, from a detached tmux here and through `wrapper`, and `alone` is called. Then a
/// second shows another session, and `check` gets the near and far homes, the screen and that login's window.
fn beside_a_later_login(wrapper: &[&str], alone: impl Fn(&Home), check: impl Fn(&Home, &Home, &Screen, &str)) {
    let (server, near, far) = (Server::start(), Home::new(), Home::new());
    let (screen, agent, _quiet) = (Screen::start(&near), agent(&far), Quiet(&[&far]));
    server.introduce(&near, server.port);
    let config = near.read("ssh_config");
    near.write("ssh_config", format!("SessionType default\nStdinNull no\nForkAfterAuthentication no\n{config}"));
    server.admit(&near, &far);
    install(&far, ".cargo/bin");
    let tmux = Tmux::start(&far, "work", (80, 24), &[&agent, "api"]);
    tmux.run(&["new-session", "-d", "-s", "misc", "cat"]);
    await_agent(&far, "api");
    let ssh = near.path().join("stand-ins/ssh");
    let [old, new] = ["main", "misc"]
        .map(|name| format!("-oRemoteCommand=TERM=xterm exec tmux -S {} attach -t {name}", tmux.socket.display()));
    let [old, new] = [&old, &new].map(|attach| [ssh.to_str().unwrap(), "-oClearAllForwardings=yes", attach, "devbox"]);
    let used_at = || tmux.run(&["list-clients", "-F", "#{client_activity}"]);
    let (_detached, _unlink) = (Tmux::start(&near, "local", (80, 24), &[wrapper, &old].concat()), Unlink(&near));
    wait_for(used_at, |times| !times.is_empty());
    near.ok(&["remote", "add", "devbox"]);
    expect(&near, &["devbox:api waiting_input"]);
    alone(&near);

    let (_login, window) = screen.xterm(&new);
    let use_it = || {
        screen.xdotool(&["key", "Return"]);
        used_at()
    };
    wait_for(use_it, |times| times.split_once('\n').is_some_and(|(one, other)| one != other));
    let _other = screen.xterm(&["cat"]);
    check(&near, &far, &screen, &window);
}

#[test]
fn a_jump_that_fails_says_why_and_tells_the_other_machine_only_the_sessions_id() {
    let (near, far) = (Home::new(), Home::new());
    let (_unlink, api) = (Unlink(&near), far.client("api"));
    let mut hook = api.hook_command();
    let hook = hook.env("TMUX_PANE", "%7").env("TMUX", format!("{},1,0", far.path().join("gone").display()));
    crate::home::run_hook(hook, api.payload("Stop", json!({})).as_bytes());
    let stream = format!("{} '{ANDON}' stream", far::inside(&far));
    let refusal = |line: &str| {
        near.stop_daemon();
        near.configure(&far::scripted("box", line));
        expect(&near, &["box:api waiting_input"]);
        let said = near.fails(&["next"]);
        assert_eq!(near.list()[0]["unseen"], true);
        said
    };
    let said = refusal(&format!("tee ~/told | {stream}"));
    assert!(said.contains("on box, can't select its pane in tmux"), "{said}");
    wait_for(|| near.read("told"), |told| told == "andon is reading\n{\"go\":\"api-id\"}\n");
    let said = refusal(&format!("exec {stream} </dev/null"));
    assert!(said.contains("box does not answer"), "{said}");
}

#[test]
fn an_editor_that_is_connected_to_the_other_machine_raises_its_own_window() {
    let (near, far) = (Home::new(), Home::new());
    far::script(&far, "stand-ins/code", "echo \"$VSCODE_IPC_HOOK_CLI $*\" > ~/opened");
    let (_unlink, mut api) = (Unlink(&near), far.client("api"));
    let mut in_editor = far.command("cat");
    in_editor.env("TERM_PROGRAM", "vscode").env("VSCODE_IPC_HOOK_CLI", "editor.sock").stdin(Stdio::piped());
    api.process = Running(in_editor.spawn().unwrap());
    api.hook("Stop", json!({}));
    near.configure(&far::entry("box", &far, "3s"));
    expect(&near, &["box:api waiting_input"]);
    let went = near.andon(&["next"]).output().unwrap();
    assert!(went.status.success() && went.stderr.is_empty(), "{went:?}");
    assert_eq!(far.read("opened"), format!("editor.sock {}\n", api.root.display()));
    assert_eq!(near.list()[0]["unseen"], false);
}
