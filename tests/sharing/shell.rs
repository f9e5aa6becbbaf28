//! A shell in namespaces of its own. All that it starts ends with it.

use crate::home::{ANDON, Home, Running};
use serde_json::Value;
use std::{
    io::{BufRead, BufReader, Write},
    process::{ChildStdout, Stdio},
};

/// `client NAME` starts a stand-in for a client. `hook EVENT` and `file STATUS` then speak for it.
const FUNCTIONS: &str = r#"
client() { sleep 600 >/dev/null & export CLAUDE_PID=$! name=$1; }
hook() { echo '{"session_id":"'$name'","cwd":"/src/'$name'","hook_event_name":"'$1'","tool_name":"Bash"}' | "$ANDON" hook; }
file() {
    mkdir -p ~/.claude/sessions
    printf '{"sessionId":"%s","cwd":"/src/%s","status":"%s","statusUpdatedAt":%s,"procStart":"%s","pidDomain":"linux:%s:%s"}' \
        $name $name $1 $(date +%s%3N) $(cut -d' ' -f22 /proc/$CLAUDE_PID/stat) "$(cat /etc/machine-id)" \
        "$(readlink /proc/self/ns/pid)" >~/.claude/sessions/$CLAUDE_PID.json
}
pretend() { echo $2 >~/pretended-$2 && mount --bind ~/pretended-$2 $1; }
"#;

pub struct Shell {
    process: Running,
    output: BufReader<ChildStdout>,
}

impl Shell {
    pub fn boxed(home: &Home) -> Self {
        let mut command = home.command("unshare");
        command.args(["--pid", "--uts", "--kill-child", "--mount-proc", "sh"]).env("ANDON", ANDON);
        let mut process = Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let mut shell = Self { output: BufReader::new(process.0.stdout.take().unwrap()), process };
        shell.run(FUNCTIONS);
        shell
    }

    /// A box that passes for a machine with this id and host name, in this boot.
    pub fn machine(home: &Home, [id, host, boot]: [&str; 3]) -> Self {
        let mut shell = Self::boxed(home);
        shell.run(&format!(
            "[ ! -e /etc/machine-id ] || pretend /etc/machine-id {id} && echo {host} >/proc/sys/kernel/hostname &&
            pretend /proc/sys/kernel/random/boot_id {boot}"
        ));
        shell
    }

    /// What a script that must succeed printed.
    #[track_caller]
    pub fn run(&mut self, script: &str) -> String {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{script}\nprintf '%s\\0' $?").unwrap();
        let mut printed = Vec::new();
        self.output.read_until(0, &mut printed).unwrap();
        String::from_utf8(printed).unwrap().strip_suffix("0\0").expect(script).into()
    }

    /// Waits until `list` in here shows these sessions, each as `label state`, in the order of the alphabet.
    #[track_caller]
    pub fn expect(&mut self, sessions: &[&str]) {
        let look = || {
            let list: Vec<Value> = serde_json::from_str(&self.run(r#""$ANDON" list --format json"#)).unwrap();
            let word = |session: &Value, key| session[key].as_str().unwrap().to_owned();
            let mut shown: Vec<_> = list.iter().map(|each| word(each, "label") + " " + &word(each, "state")).collect();
            shown.sort();
            shown
        };
        crate::home::wait_for(look, |shown| shown == sessions);
    }
}

impl Drop for Shell {
    /// At the end of its input the shell exits, which `unshare` learns only once the whole box has gone.
    fn drop(&mut self) {
        drop(self.process.0.stdin.take());
        self.process.0.wait().ok();
    }
}
