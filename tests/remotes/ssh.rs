//! Links through the real `ssh`, to an `sshd` that each test starts on loopback with keys of its own.

use super::{
    bash,
    far::{self, Unlink, expect},
};
use crate::home::{ANDON, Home, Running, run_hook, wait_until};
use andon::host::os;
use serde_json::json;
use std::{
    fs,
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    os::unix::fs::symlink,
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread,
};

pub struct Server {
    _sshd: Running,
    home: Home,
    pub port: u16,
}

/// Makes a key pair, and returns its public half.
fn new_key(home: &Home) -> String {
    assert!(
        home.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", "key"]).status().unwrap().success()
    );
    home.read("key.pub")
}

impl Server {
    pub fn start() -> Self {
        let (home, port) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
        new_key(&home);
        // As root, sshd insists on this empty folder, which its service would have made.
        fs::create_dir_all("/run/sshd").ok();
        let (root, banner) = (home.path().display(), home.write("banner", "Authorised users only\n"));
        let config = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {root}/key\nAuthorizedKeysFile {root}/authorized_keys\n\
             PidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\nDisableForwarding yes\nSetEnv HOME={root}\n\
             Banner {}\n",
            banner.display()
        );
        let (config, log) = (home.write("sshd_config", config), home.path().join("log"));
        let sshd = Running(home.command("/usr/sbin/sshd").arg("-Df").arg(config).arg("-E").arg(log).spawn().unwrap());
        wait_until(|| home.read("log").contains("Server listening"));
        Self { _sshd: sshd, home, port }
    }

    /// Gives `near` a key, and an `ssh` that reads only its own files and finds the host `devbox` at `port`.
    pub fn introduce(&self, near: &Home, port: u16) {
        new_key(near);
        near.write("known_hosts", format!("[127.0.0.1]:{port} {}", self.home.read("key.pub")));
        let root = near.path().display();
        // The last seven are what a user might have for their own logins, and would each break a link.
        let config = format!(
            "IgnoreUnknown UseKeychain\nUseKeychain yes\nHost devbox\nHostName 127.0.0.1\nPort {port}\nIdentityFile {root}/key\nIdentitiesOnly yes\n\
             IdentityAgent none\nUserKnownHostsFile {root}/known_hosts\nGlobalKnownHostsFile none\n\
             ControlPath {root}/shared\n\
             RequestTTY force\nRemoteCommand tmux attach\nRemoteForward 47831 127.0.0.1:1\nExitOnForwardFailure yes\n\
             SessionType none\nStdinNull yes\nForkAfterAuthentication yes\n"
        );
        near.write("ssh_config", config);
        far::script(near, "stand-ins/ssh", &format!("exec /usr/bin/ssh -F '{root}/ssh_config' \"$@\""));
    }

    /// Lets `near`'s key in, to `far` as its home.
    pub fn admit(&self, near: &Home, far: &Home) {
        let line = format!(
            "echo $$ >>'{}/logins'; echo 'You have mail.'; \
             exec {} SSH_CONNECTION=\"$SSH_CONNECTION\" sh -c \"$SSH_ORIGINAL_COMMAND\"",
            far.path().display(),
            far::inside(far)
        );
        let key = format!("command=\"{}\" {}", far::script(far, "login", &line).display(), near.read("key.pub"));
        self.home.write("authorized_keys", self.home.read("authorized_keys") + &key);
    }
}

/// Puts andon in a folder of `far`'s that is not on its `PATH`.
pub fn install(far: &Home, folder: &str) {
    fs::create_dir_all(far.path().join(folder)).unwrap();
    symlink(ANDON, far.path().join(folder).join("andon")).unwrap();
}

/// The network between a laptop and a server. Connections from before a sleep stay open and never carry another byte.
pub struct Network {
    pub port: u16,
    /// Counts sleeps and wakings, so it is odd while asleep.
    era: Arc<AtomicUsize>,
}

impl Network {
    pub fn to(server: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let network = Self { port: listener.local_addr().unwrap().port(), era: Arc::default() };
        let era = network.era.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten().filter(|_| era.load(SeqCst).is_multiple_of(2)) {
                let Ok(far) = TcpStream::connect(("127.0.0.1", server)) else { return };
                for (from, to) in [(&near, &far), (&far, &near)] {
                    let (mut from, mut to, era) = (from.try_clone().unwrap(), to.try_clone().unwrap(), era.clone());
                    let (born, mut chunk) = (era.load(SeqCst), [0; 4096]);
                    thread::spawn(move || {
                        while let Ok(length @ 1..) = from.read(&mut chunk) {
                            if era.load(SeqCst) == born {
                                to.write_all(&chunk[..length]).ok();
                            }
                        }
                        to.shutdown(Shutdown::Both).ok();
                    });
                }
            }
        });
        network
    }

    fn sleep_or_wake(&self) {
        self.era.fetch_add(1, SeqCst);
    }
}

/// Waits, when dropped, for every login to these homes to end, so that no stream starts a daemon again.
pub struct Quiet<'a>(pub &'a [&'a Home]);

impl Drop for Quiet<'_> {
    fn drop(&mut self) {
        for far in self.0 {
            wait_until(|| far.read("logins").lines().all(|pid| os::process::identify(pid.parse().unwrap()).is_none()));
        }
    }
}

#[test]
#[ignore = "needs sshd"]
fn add_explains_each_thing_that_is_missing_until_the_link_works() {
    let (server, near, far) = (Server::start(), Home::new(), Home::new());
    let (_quiet, _unlink) = (Quiet(&[&far]), Unlink(&near));
    let refusal = || near.fails(&["remote", "add", "devbox"]);
    server.introduce(&near, server.port);
    let known = near.read("known_hosts");
    near.write("known_hosts", "");
    assert!(refusal().contains("its host key is unknown"), "{}", refusal());
    near.write("known_hosts", known);
    assert!(refusal().contains("without a password"), "{}", refusal());
    server.admit(&near, &far);
    assert!(refusal().contains("andon was not found there"), "{}", refusal());
    install(&far, ".cargo/bin");
    assert!(near.ok(&["remote", "add", "devbox"]).contains("0 sessions"));
    assert_eq!(near.read(near.paths.config_file()), "[[remotes]]\nname = \"devbox\"\nssh = \"devbox\"\n");
    let api = far.client("api");
    api.hook("PermissionRequest", bash("ls"));
    expect(&near, &["devbox:api waiting_permission"]);
}

#[test]
#[ignore = "needs sshd"]
fn two_people_on_one_box_see_only_their_own_sessions() {
    let server = Server::start();
    let [near, far, other_near, other_far] = [(); 4].map(|()| Home::new());
    let (_quiet, _unlink) = (Quiet(&[&far, &other_far]), [Unlink(&near), Unlink(&other_near)]);
    let (api, web) = (far.client("api"), other_far.client("web"));
    for (near, far) in [(&near, &far), (&other_near, &other_far)] {
        server.introduce(near, server.port);
        server.admit(near, far);
        install(far, ".local/bin");
        near.ok(&["remote", "add", "box", "--ssh", "devbox"]);
    }
    api.hook("PermissionRequest", bash("ls"));
    web.hook("UserPromptSubmit", json!({}));
    expect(&other_near, &["box:web running"]);
    expect(&near, &["box:api waiting_permission"]);
}

#[test]
#[ignore = "needs sshd"]
fn after_a_sleep_the_host_is_lost_and_comes_back_unaided_past_a_lingering_connection() {
    let (server, near, far) = (Server::start(), Home::new(), Home::new());
    let (network, _quiet) = (Network::to(server.port), Quiet(&[&far]));
    server.introduce(&near, network.port);
    server.admit(&near, &far);
    install(&far, ".cargo/bin");
    // A login of the user's own, which the link shares, and which will not notice that it is dead.
    let mut login = near.command(near.path().join("stand-ins/ssh"));
    let _login = Running(
        login
            .args([
                "-qMNT",
                "-oRemoteCommand=none",
                "-oClearAllForwardings=yes",
                "-oForkAfterAuthentication=no",
                "devbox",
            ])
            .spawn()
            .unwrap(),
    );
    wait_until(|| near.path().join("shared").exists());
    let (_unlink, api, mut web) = (Unlink(&near), far.client("api"), far.client("web"));
    api.hook("PermissionRequest", bash("ls"));
    web.hook("UserPromptSubmit", json!({}));
    near.ok(&["remote", "add", "devbox"]);
    expect(&near, &["devbox:api waiting_permission", "devbox:web running"]);
    assert_eq!(server.home.read("log").matches("Accepted publickey").count(), 1);

    network.sleep_or_wake();
    api.hook("Stop", json!({}));
    web.process.kill();
    expect(&near, &["devbox:api waiting_permission lost", "devbox:web running lost"]);
    // The first tries fail, as they do until the laptop has found its network.
    wait_until(|| near.log().matches("out of reach").count() > 1);
    network.sleep_or_wake();
    expect(&near, &["devbox:api waiting_input"]);
}

#[test]
#[ignore = "needs sshd"]
fn a_daemon_with_no_agent_logs_in_with_the_one_of_a_shell_that_has_the_key() {
    let (server, near, far) = (Server::start(), Home::new(), Home::new());
    server.introduce(&near, server.port);
    let (_quiet, _daemon, _unlink) = (Quiet(&[&far]), near.start_daemon(&[]), Unlink(&near));
    server.admit(&near, &far);
    install(&far, ".cargo/bin");
    let start_agent = |name: &str| {
        let (socket, mut agent) = (near.path().join(name), near.command("ssh-agent"));
        let agent = Running(agent.arg("-Da").arg(&socket).stdout(Stdio::null()).spawn().unwrap());
        wait_until(|| socket.exists());
        (socket, agent)
    };
    let ((empty, _one), (holder, _other)) = (start_agent("empty"), start_agent("holder"));
    assert!(near.command("ssh-add").args(["-q", "key"]).env("SSH_AUTH_SOCK", &holder).status().unwrap().success());
    fs::remove_file(near.path().join("key")).unwrap();
    near.write("ssh_config", near.read("ssh_config").replace("IdentityAgent none\n", ""));
    let api = far.client("api");
    api.hook("PermissionRequest", bash("ls"));

    near.andon(&["list"]).env("SSH_AUTH_SOCK", &empty).output().unwrap();
    near.configure("[[remotes]]\nname = 'devbox'\nssh = 'devbox'");
    wait_until(|| near.log().contains("without a password"));
    let local = near.client("local");
    run_hook(local.hook_command().env("SSH_AUTH_SOCK", &holder), local.payload("SessionStart", json!({})).as_bytes());
    expect(&near, &["devbox:api waiting_permission", ":local waiting_input"]);
}
