//! The directories that the daemon watches are moved, made anew and linked elsewhere under it.

use crate::home::{Home, wait_until};
use serde_json::json;
use std::{fs, os::unix::fs::symlink, path::Path};

/// As `ln -sfn` does it, with no moment in which the link is missing.
fn point(link: &Path, target: &str) {
    symlink(target, link.with_extension("new")).unwrap();
    fs::rename(link.with_extension("new"), link).unwrap();
}

#[test]
fn a_claude_directory_that_is_moved_aside_and_made_anew_is_followed() {
    let home = Home::new();
    let (old, new) = (home.client("old"), home.client("new"));
    old.file(json!({ "status": "busy" }));
    home.expect(&["old running"]);
    fs::rename(&home.claude_dir, home.path().join("aside")).unwrap();
    home.expect(&[]);
    new.file(json!({ "status": "busy" }));
    home.expect(&["new running"]);
    new.file(json!({ "status": "idle" }));
    home.expect(&["new waiting_input"]);
}

#[test]
fn clients_from_before_an_account_switch_are_shown_only_by_what_they_write_after_it() {
    let home = Home::new();
    let [silent, writing, new] = ["silent", "writing", "new"].map(|name| home.client(name));
    silent.file(json!({ "status": "busy" }));
    writing.file(json!({ "status": "busy" }));
    fs::rename(&home.claude_dir, home.path().join("personal")).unwrap();
    fs::create_dir(home.path().join("work")).unwrap();
    // The link that changes is not the first on the way.
    point(&home.claude_dir, "current");
    point(&home.path().join("current"), "personal");
    wait_until(|| home.list().len() == 2);

    point(&home.path().join("current"), "work");
    home.expect(&[]);
    let old_file = format!("personal/sessions/{}.json", writing.pid());
    home.write(&old_file, home.read(&old_file).replace("busy", "idle"));
    home.expect(&["writing waiting_input"]);
    home.stop_daemon();
    home.write(&old_file, home.read(&old_file).replace("idle", "busy"));
    home.expect(&["writing running"]);
    drop(writing);
    new.file(json!({ "status": "busy" }));
    home.expect(&["new running"]);

    point(&home.path().join("current"), "personal");
    home.expect(&["silent running"]);
}

#[test]
fn the_config_is_followed_when_a_folder_above_it_is_replaced() {
    let home = Home::new();
    let api = home.client("api");
    let nickname = |name| json!({ api.root.to_str().unwrap(): name }).to_string();
    home.write(home.paths.projects_file(), nickname("First"));
    api.file(json!({ "status": "busy" }));
    home.expect(&["First running"]);
    home.write("dotfiles/andon/projects.json", nickname("Second"));
    fs::rename(home.path().join(".config"), home.path().join("aside")).unwrap();
    point(&home.path().join(".config"), "dotfiles");
    home.expect(&["Second running"]);
    home.write("dotfiles/andon/projects.json", nickname("Third"));
    home.expect(&["Third running"]);
}

#[cfg(target_os = "linux")]
#[test]
fn writes_beside_a_watched_file_or_above_it_are_no_change() {
    use andon::host::sources::folders::{Changed, Folders};
    let home = Home::new();
    let wanted = [home.write(".claude.json", ""), home.path().join(".config/andon/config.toml")];
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let mut folders = Folders::default();
        folders.watch_files(wanted.to_vec());
        for other in [".bash_history", "src/api/main.rs", "../neighbour"] {
            fs::remove_file(home.write(other, "text")).unwrap();
        }
        fs::write(&wanted[0], "{}").unwrap();
        let changed = tokio::time::timeout(crate::home::TIMEOUT, folders.changed()).await.unwrap();
        assert!(matches!(&changed, Changed::Files(files) if files.iter().eq([&wanted[0]])), "{changed:?}");
    });
}
