//! What andon says to the terminals, editors and desktops that can't be run here.

use crate::{
    home::{Client, Home, Running, run_hook, wait_for},
    screen::{Screen, agent},
};
use andon::host::os::{process, pty::Pty};
use serde_json::json;
use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

/// A program that adds its name and arguments to `~/asked`, and then runs `script`.
fn stand_in(home: &Home, program: &str, script: &str) {
    let text = format!("#!/bin/sh\nprintf '%s|' {program} \"$@\" >> ~/asked; echo >> ~/asked\n{script}");
    fs::set_permissions(home.write(format!("stand-ins/{program}"), text), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A session with no hooks, whose process has these variables and whose turn is over.
fn session<'a>(home: &'a Home, project: &str, variables: &[(&str, &str)]) -> Client<'a> {
    let mut client = home.client(project);
    client.process =
        Running(home.command("cat").envs(variables.iter().copied()).stdin(Stdio::piped()).spawn().unwrap());
    client.file(json!({ "status": "idle" }));
    wait_for(|| home.list(), |list| list.iter().any(|session| session["pid"] == client.pid()));
    client
}

/// A process that has this terminal, and these variables.
fn in_terminal(home: &Home, terminal: &Pty, variables: &[(&str, &str)]) -> Running {
    let device = || fs::File::options().read(true).write(true).open(&terminal.path).unwrap();
    let mut cat = home.command("setsid");
    cat.args(["--ctty", "cat"]).envs(variables.iter().copied()).stdin(device()).stdout(device());
    let cat = Running(cat.spawn().unwrap());
    wait_for(|| process::name(cat.0.id()), |name| name.as_deref() == Some("cat"));
    cat
}

#[test]
fn an_editor_is_given_the_folder_and_its_inherited_pane_is_left_alone() {
    let cases = [
        ("code", ("VSCODE_GIT_ASKPASS_NODE", "/usr/share/code/code")),
        ("code-insiders", ("VSCODE_GIT_ASKPASS_NODE", "/usr/share/code-insiders/code-insiders")),
        ("cursor", ("VSCODE_GIT_ASKPASS_NODE", "/tmp/.mount_Cursor/cursor")),
        ("cursor", ("CURSOR_TRACE_ID", "1f")),
    ];
    for (editor, sign) in cases {
        let home = Home::new();
        for program in ["code", "code-insiders", "cursor", "tmux"] {
            stand_in(&home, program, "");
        }
        let api =
            session(&home, "a $(b) c", &[("TERM_PROGRAM", "vscode"), sign, ("TMUX_PANE", "%1"), ("TMUX", "/s,1,0")]);
        home.ok(&["focus", &api.session]);
        assert_eq!(home.read("asked"), format!("{editor}|{}|\n", api.root.display()));
    }
}

#[test]
fn an_editor_is_given_its_workspace_and_not_the_subfolder_that_a_session_is_in() {
    let home = Home::new();
    stand_in(&home, "code", "");
    // A shell by the editor's name, which gives the session a terminal as the editor would.
    let (editor, terminal) = (home.path().join("code"), Pty::open().unwrap());
    std::os::unix::fs::symlink("/bin/sh", &editor).unwrap();
    let workspace = home.write("shop/api/file", "").ancestors().nth(2).unwrap().to_owned();
    let mut start = home.command(editor);
    start.args(["-c", r#"TERM_PROGRAM=vscode setsid --ctty "$0" shop/api <> "$1"; exit"#, &agent(&home)]);
    let _editor = Running(start.arg(&terminal.path).current_dir(&workspace).stdout(Stdio::null()).spawn().unwrap());
    wait_for(|| home.list(), |list| list.len() == 1);
    home.ok(&["focus", "api"]);
    assert_eq!(home.read("asked"), format!("code|{}|\n", workspace.display()));
}

#[test]
fn a_pane_that_a_session_has_left_is_not_gone_to() {
    let home = Home::new();
    stand_in(&home, "wezterm", "");
    let (mut api, terminal) = (home.client("api"), Pty::open().unwrap());
    api.process = in_terminal(&home, &terminal, &[("TERM", "xterm")]);
    run_hook(api.hook_command().env("WEZTERM_PANE", "7"), api.payload("Stop", json!({})).as_bytes());
    assert!(home.fails(&["focus", "api"]).contains("stays unseen") && home.read("asked").is_empty());
}

#[test]
fn hyprland_is_given_the_address_of_the_nearest_ancestors_window_in_either_language() {
    let lua = "hyprctl|dispatch|hl.dsp.focus({ window = \"address:0x5a1\" })|\n";
    for (understood, last) in
        [("focuswindow", "hyprctl|dispatch|focuswindow|address:0x5a1|\n"), ("hl.*", lua), ("none", lua)]
    {
        let home = Home::new();
        let above = process::parent_pid().unwrap();
        let windows = json!([{ "address": "0x77", "pid": above }, { "address": "0x5a1", "pid": std::process::id() }]);
        stand_in(
            &home,
            "hyprctl",
            &format!("case $2 in clients) echo '{windows}';; {understood}) echo ok;; *) echo no;; esac"),
        );
        let _api = session(&home, "api", &[("HYPRLAND_INSTANCE_SIGNATURE", "s"), ("WAYLAND_DISPLAY", "w")]);
        let went = home.andon(&["focus", "api"]).output().unwrap();
        assert_eq!(went.status.success(), understood != "none", "{went:?}");
        assert!(home.read("asked").ends_with(last), "{}", home.read("asked"));
    }
}

#[test]
fn a_selected_pane_stays_unseen_while_its_window_is_known_to_be_behind() {
    for is_in_front in [false, true] {
        let home = Home::new();
        let window = json!({ "address": "0x5a1", "pid": std::process::id() });
        let active = if is_in_front { window.clone() } else { json!({}) };
        let answers = format!("clients) echo '[{window}]';; activewindow) echo '{active}';; *) echo no;;");
        stand_in(&home, "hyprctl", &format!("case $2 in {answers} esac"));
        stand_in(&home, "wezterm", "");
        let desktop = [("HYPRLAND_INSTANCE_SIGNATURE", "s"), ("WAYLAND_DISPLAY", "w"), ("WEZTERM_PANE", "1")];
        let api = session(&home, "api", &desktop);
        api.hook("Stop", json!({}));
        wait_for(|| home.list(), |list| list[0]["unseen"] == true);
        let went = home.andon(&["focus", "api"]).output().unwrap();
        assert!(home.read("asked").contains("activate-pane"), "{went:?}");
        assert!(String::from_utf8_lossy(&went.stderr).contains("can't raise its window"), "{went:?}");
        assert_eq!((went.status.success(), home.list()[0]["unseen"] == false), (is_in_front, is_in_front));
    }
}

#[test]
fn niri_is_found_through_the_user_manager_and_given_the_windows_id() {
    let home = Home::new();
    let windows =
        json!([{ "id": 3, "pid": null, "title": null }, { "id": 12, "pid": std::process::id(), "title": "a" }]);
    stand_in(&home, "niri", &format!("echo \"$NIRI_SOCKET\" > ~/socket; echo '{windows}'"));
    stand_in(&home, "systemctl", r#"echo WAYLAND_DISPLAY=wayland-1; echo "NIRI_SOCKET=\$'/run/a b'""#);
    let _api = session(&home, "api", &[]);
    assert!(home.andon(&["focus", "api"]).env("XDG_RUNTIME_DIR", home.path()).status().unwrap().success());
    let asked = "systemctl|--user|show-environment|\nniri|msg|--json|windows|\nniri|msg|action|focus-window|--id|12|\n";
    assert_eq!((home.read("asked").as_str(), home.read("socket").as_str()), (asked, "/run/a b\n"));
}

#[test]
fn a_recent_zellij_is_given_the_panes_id() {
    let home = Home::new();
    stand_in(&home, "zellij", "echo CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND; echo 1 terminal_0 vim");
    let _api = session(&home, "api", &[("ZELLIJ_PANE_ID", "4"), ("ZELLIJ_SESSION_NAME", "my work")]);
    home.ok(&["focus", "api"]);
    assert!(home.read("asked").ends_with("zellij|-s|my work|action|focus-pane-id|terminal_4|\n"));
    let _web = session(&home, "web", &[("ZELLIJ_PANE_ID", "4; id"), ("ZELLIJ_SESSION_NAME", "work")]);
    assert!(home.fails(&["focus", "web"]).contains("`4; id` is not a valid ZELLIJ_PANE_ID"));
}

#[test]
fn a_macs_terminal_is_given_the_device_and_its_application_is_raised_if_scripting_is_refused() {
    for (name, bundle) in [("iTerm.app", "com.googlecode.iterm2"), ("Apple_Terminal", "com.apple.Terminal")] {
        let home = Home::new();
        stand_in(&home, "osascript", "echo true");
        stand_in(&home, "open", "");
        let (mut api, terminal) = (home.client("it's \"here\""), Pty::open().unwrap());
        api.process = in_terminal(&home, &terminal, &[("TERM_PROGRAM", name), ("__CFBundleIdentifier", bundle)]);
        api.hook("Stop", json!({}));

        home.ok(&["focus", &api.session]);
        let asked = home.read("asked");
        let (script, arguments) = asked.split_once("end run|").unwrap();
        assert!(script.contains(&format!("tell application id \"{bundle}\"")) && !script.contains("here"), "{script}");
        assert!(
            arguments.starts_with(&format!("{}|{}|\n", terminal.path.display(), api.root.display())),
            "{arguments}"
        );

        stand_in(&home, "osascript", "echo 'Not authorized to send Apple events. (-1743)' >&2; exit 1");
        home.write("asked", "");
        let went = home.andon(&["focus", &api.session]).output().unwrap();
        assert!(went.status.success() && String::from_utf8_lossy(&went.stderr).contains("Automation"), "{went:?}");
        assert!(home.read("asked").ends_with(&format!("open|-b|{bundle}|\n")));
    }
}

#[test]
fn a_background_job_names_the_command_that_opens_it_and_stays_unseen() {
    let home = Home::new();
    stand_in(&home, "wezterm", "");
    let api = session(&home, "api", &[("WEZTERM_PANE", "1")]);
    api.hook("Stop", json!({}));
    for (id, named) in [("3f9a", "`claude attach 3f9a`"), ("x; rm", "`claude attach ID`")] {
        api.file(json!({ "status": "idle", "kind": "bg", "jobId": id }));
        wait_for(
            || home.andon(&["doctor"]).output().unwrap(),
            |said| String::from_utf8_lossy(&said.stdout).contains(named),
        );
        assert!(home.fails(&["focus", "api"]).contains(named));
    }
    assert!(home.list()[0]["unseen"] == true && !home.read("asked").contains("activate-pane"));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_display_that_never_answers_is_given_up_on() {
    let home = Home::new();
    let screen = Screen::start(&home);
    let variables: Vec<_> = screen.variables.iter().map(|(name, value)| (*name, value.as_str())).collect();
    let _api = session(&home, "api", &variables);
    let said = screen.while_frozen(|| home.fails(&["focus", "api"]));
    assert!(said.contains("api stays unseen: can't list the desktop's windows: the display"), "{said}");
}
