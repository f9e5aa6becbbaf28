//! Projects on mounts that have stopped answering.

use crate::home::{Client, Home, Running, wait_for, wait_until};
use serde_json::json;
use std::{
    fs::{self, File},
    io::{Read, Write},
    path::PathBuf,
    process::{Command, Stdio},
    thread,
};

/// A FUSE mount whose server takes each request and never answers, like sshfs once the network has gone. Not even a
/// kill ends a wait on it.
struct DeadMount(PathBuf);

impl DeadMount {
    fn at(path: PathBuf) -> Self {
        fs::create_dir_all(&path).unwrap();
        let mut device = File::options().read(true).write(true).open("/dev/fuse").unwrap();
        let mut mount = Command::new("mount");
        mount.args(["-ic", "-t", "fuse", "-o", "fd=0,rootmode=40000,user_id=0,group_id=0", "dead"]).arg(&path);
        assert!(mount.stdin(device.try_clone().unwrap()).status().unwrap().success());
        let mut request = vec![0; 1 << 20];
        assert!(device.read(&mut request).unwrap() > 16);
        // The greeting is answered: a length, no error, the request's number, and version 7.22 with no options.
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>();
        device.write_all(&[words(&[40, 0]), request[8..16].to_vec(), words(&[7, 22, 0, 0, 0, 4096])].concat()).unwrap();
        thread::spawn(move || while device.read(&mut request).is_ok() {});
        Self(path)
    }
}

impl Drop for DeadMount {
    fn drop(&mut self) {
        Command::new("umount").arg("-icfl").arg(&self.0).status().ok();
    }
}

fn worktree<'a>(home: &'a Home, folder: &str, branch: &str) -> Client<'a> {
    let git_dir = home.path().join("api/.git/worktrees").join(branch);
    home.write(format!("{folder}/.git"), format!("gitdir: {}\n", git_dir.display()));
    home.write(git_dir.join("commondir"), "../..\n");
    home.write(git_dir.join("HEAD"), format!("ref: refs/heads/{branch}\n"));
    home.client(folder)
}

/// What a command printed. Unlike [`Home::ok`], this fails rather than hangs if the command never ends.
fn finishes(home: &Home, arguments: &[&str]) -> String {
    let output = File::create(home.path().join("output")).unwrap();
    let mut command = home.andon(arguments).stdout(output).stderr(Stdio::null()).spawn().unwrap();
    wait_for(|| command.try_wait().unwrap(), Option::is_some);
    home.read("output")
}

/// How many mounts have a process waiting on them.
fn mounts_awaited(home: &Home) -> usize {
    let locks = fs::read_dir(&home.paths.state_dir).unwrap().flatten().map(|entry| entry.path());
    let locks = locks.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("mount-"));
    locks.filter(|path| File::open(path).unwrap().try_lock().is_err()).count()
}

#[test]
#[ignore = "needs root, to mount FUSE"]
fn dead_mounts_hold_up_no_command_no_alert_and_no_other_project() {
    let home = Home::new();
    home.configure("[[hooks]]\non_state_change = { to = 'error' }\ncommand = 'echo $MONITOR_LABEL $PWD >> ~/fired'");
    // It is dropped after the mounts, since a daemon that is stuck on one could not be killed.
    let mut daemon: Running = home.start_daemon(&[]);
    let _mounts = ["one", "two words"].map(|name| DeadMount::at(home.path().join(name)));
    std::os::unix::fs::symlink("one", home.path().join("link")).unwrap();
    let stuck = ["one/a", "one/b", "link/c", "two words/d"].map(|project| home.client(project));
    for (number, client) in stuck.iter().enumerate() {
        client.hook("UserPromptSubmit", json!({}));
        let message = json!({ "id": number.to_string(), "model": "claude-sonnet-4-5", "usage": { "input_tokens": 5 } });
        let at = jiff::Timestamp::now().to_string();
        let line = json!({ "type": "assistant", "cwd": client.root, "timestamp": at, "message": message });
        home.write(format!(".claude/projects/{number}/s.jsonl"), format!("{line}\n"));
    }
    let healthy = worktree(&home, "fix", "login");
    healthy.hook("UserPromptSubmit", json!({}));
    wait_until(|| finishes(&home, &["list"]).contains("api (login)"));
    healthy.hook("StopFailure", json!({}));
    stuck[0].hook("StopFailure", json!({}));
    let fired = wait_for(|| home.read("fired"), |fired| fired.lines().count() == 2);
    assert!(fired.contains(&format!("api (login) {}\n", healthy.root.display())) && fired.contains("a /\n"), "{fired}");
    assert!(finishes(&home, &["usage", "--format", "json"]).contains("two words/d"));
    assert!(finishes(&home, &["explain", "b"]).contains("UserPromptSubmit"));

    // With no daemon to answer, the command looks at the projects itself.
    daemon.suspend();
    assert!(finishes(&home, &["list"]).contains("api (login)"));
    daemon.signal(rustix::process::Signal::CONT);
    assert_eq!(mounts_awaited(&home), 2);

    daemon.signal(rustix::process::Signal::TERM);
    assert!(daemon.wait_for_exit().success());
    assert!(finishes(&home, &["list"]).contains("api (login)"));
    wait_until(|| home.daemon().is_some());
}

#[test]
fn a_worktree_is_named_in_the_first_list() {
    let home = Home::new();
    let fix = worktree(&home, "fix", "login");
    fix.file(json!({ "status": "busy" }));
    assert_eq!(home.list()[0]["label"], "api (login)");
}
