//! Stands in for OpenCode: a process of that name, and its rows and log lines as version 1.19 writes them.

use crate::home::{ANDON, Home, Running, wait_until};
use andon::{
    base::time::Millis,
    host::{clock, os},
};
use rusqlite::{Connection, params};
use serde_json::{Value, json};
use std::{
    cell::Cell,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    rc::Rc,
};

const TABLES: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, time_updated INTEGER, later);
    CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT, later);
    CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id TEXT, data TEXT, later);";

pub const REFUSED: &str = "The user rejected permission to use this specific tool call.";

pub fn directory(home: &Home) -> PathBuf {
    home.path().join(".local/share/opencode")
}

/// A time that is later than the one before, and no earlier than the clock's. It also makes ids.
#[derive(Clone, Default)]
pub struct Ticks(Rc<Cell<i64>>);

impl Ticks {
    pub fn next(&self) -> Millis {
        self.0.set(clock::now().0.max(self.0.get() + 1));
        Millis(self.0.get())
    }

    pub fn skip(&self, seconds: i64) {
        self.0.set(self.next().0 + 1000 * seconds);
    }

    /// Lets the clock get ahead, by more than the hundredth of a second to which a process's start is known.
    fn settle(&self) {
        wait_until(|| clock::now().0 > self.0.get() + 20);
    }
}

pub struct OpenCode {
    pub process: Running,
    pub database: Connection,
    /// On Linux the process may share this very handle, and then stands where our lines end.
    log: File,
    project: PathBuf,
    ticks: Ticks,
    /// Set while the lines are kept back, as OpenCode does for up to a second.
    pub unwritten: Option<String>,
    /// The conversation that the methods write to.
    pub session: String,
}

/// How to start one.
pub struct Launch<'a> {
    pub command: Command,
    home: &'a Home,
    project: PathBuf,
    log: File,
    pub database: PathBuf,
}

impl<'a> Launch<'a> {
    /// The terminal interface. It holds no log open, and so is told from others as on macOS and Windows.
    pub fn new(home: &'a Home, project: &str) -> Self {
        let mut launch = Self::of(home, project, Path::new(ANDON), "plain");
        // This waits for an input that never ends, and reads as the name of a project.
        launch.command.arg("statusline");
        launch
    }

    /// With these arguments and the log open. A shell plays it, and takes the first for a script.
    #[cfg(target_os = "linux")]
    pub fn with(home: &'a Home, project: &str, arguments: &[&str]) -> Self {
        let mut launch = Self::of(home, project, Path::new("/bin/sh"), "shell");
        arguments.first().map(|script| home.write(launch.project.join(script), "read never"));
        launch.command.args(arguments).stdout(launch.log.try_clone().unwrap());
        launch
    }

    fn of(home: &'a Home, project: &str, player: &Path, folder: &str) -> Self {
        let program = home.path().join(folder).join(format!("opencode{}", std::env::consts::EXE_SUFFIX));
        let (project, logs) = (home.path().join(project), directory(home).join("log"));
        [&project, &logs, program.parent().unwrap()].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        if !program.exists() {
            #[cfg(target_os = "linux")]
            std::os::unix::fs::symlink(player, &program).unwrap();
            #[cfg(not(target_os = "linux"))]
            fs::copy(player, &program).unwrap();
        }
        let mut command = home.command(program);
        command.current_dir(&project).stdin(Stdio::piped()).stdout(Stdio::null());
        let log = File::options().create(true).append(true).open(logs.join("opencode.log")).unwrap();
        Self { command, home, project, log, database: directory(home).join("opencode.db") }
    }

    /// Starts the process, which has yet to log anything.
    pub fn spawn(mut self, ticks: &Ticks) -> OpenCode {
        ticks.settle();
        let process = Running(self.command.spawn().unwrap());
        let pid = process.0.id();
        wait_until(|| os::process::arguments(pid).first().is_some_and(|program| program.contains("opencode")));
        wait_until(|| os::process::search::Variables::of(pid, &[]).home().is_some_and(|own| own == self.home.path()));
        let database = Connection::open(&self.database).unwrap();
        database.execute_batch(TABLES).unwrap();
        let project = os::process::search::directory(pid).unwrap_or(self.project);
        OpenCode {
            process,
            database,
            log: self.log,
            project,
            ticks: ticks.clone(),
            unwritten: None,
            session: String::new(),
        }
    }

    pub fn start(self, ticks: &Ticks) -> OpenCode {
        let mut client = self.spawn(ticks);
        client.boot();
        client
    }
}

impl OpenCode {
    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }

    pub fn boot(&mut self) {
        self.log(&format!("\"creating instance\" directory={}", json!(self.project)));
    }

    pub fn log(&mut self, message: &str) {
        let time = jiff::Timestamp::from_millisecond(self.ticks.next().0).unwrap();
        let line = format!("timestamp={time} level=INFO run={:08x} message={message}\n", self.pid());
        match &mut self.unwritten {
            Some(lines) => *lines += &line,
            None => self.log.write_all(line.as_bytes()).unwrap(),
        }
    }

    pub fn flush(&mut self) {
        self.log.write_all(self.unwritten.take().unwrap().as_bytes()).unwrap();
    }

    /// Logs something about the present conversation.
    pub fn log_own(&mut self, message: &str, more: &str) {
        self.log(&format!("{message} session.id={} {more}", self.session));
    }

    /// Turns to this conversation, and makes it if it is new.
    pub fn open(&mut self, id: &str) -> &mut Self {
        let row = params![id, self.project.to_str(), "New session - 2027-01-02T15:41:43.291Z", self.ticks.next().0];
        self.database.execute("INSERT OR IGNORE INTO session VALUES (?, NULL, ?, ?, ?, 0)", row).unwrap();
        self.session = id.into();
        self
    }

    pub fn open_subagent(&mut self, id: &str) -> &mut Self {
        let row = params![id, self.session, self.project.to_str(), self.ticks.next().0];
        self.database.execute("INSERT INTO session VALUES (?, ?, ?, 'Subagent', ?, 0)", row).unwrap();
        self.open(id)
    }

    pub fn title(&mut self, title: &str) {
        self.database.execute("UPDATE session SET title = ? WHERE id = ?", [title, &self.session]).unwrap();
    }

    /// A prompt, and the first step of its turn.
    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.type_in(json!({ "type": "text", "text": text })).step("build")
    }

    /// A user's message with this one part.
    pub fn type_in(&mut self, part: Value) -> &mut Self {
        self.message(json!({ "role": "user" }));
        self.part(part);
        let touched = params![self.ticks.next().0, self.session];
        self.database.execute("UPDATE session SET time_updated = ? WHERE id = ?", touched).unwrap();
        self
    }

    pub fn step(&mut self, mode: &str) -> &mut Self {
        self.log_own("loop", "step=0");
        self.message(json!({ "role": "assistant", "parentID": self.newest("user"), "mode": mode, "modelID": "demo" }));
        self
    }

    /// Completes the newest step, with these fields.
    pub fn complete(&mut self, mut fields: Value) -> &mut Self {
        fields["time"]["completed"] = self.ticks.next().0.into();
        self.patch("message", &self.newest("assistant"), &fields)
    }

    pub fn answer(&mut self, text: &str) -> &mut Self {
        self.part(json!({ "type": "text", "text": text }));
        let tokens = json!({ "input": 2000, "output": 30, "reasoning": 20, "cache": { "write": 7, "read": 10_000 } });
        self.complete(json!({ "finish": "stop", "tokens": tokens })).log_own("\"exiting loop\"", "");
        self
    }

    pub fn fail(&mut self, name: &str, message: &str) -> &mut Self {
        let data = json!({ "message": message, "responseHeaders": { "set-cookie": "private-header" } });
        self.complete(json!({ "error": { "name": name, "data": data } }))
    }

    /// A request to the model fails, and will be tried again.
    pub fn retry(&mut self, message: &str) {
        self.log_own(
            "\"stream error\"",
            &format!("small=false error.error={}", json!(format!("AI_APICallError: {message}"))),
        );
    }

    pub fn calls_done(&mut self) -> &mut Self {
        self.complete(json!({ "finish": "tool-calls" }))
    }

    /// Returns the id of the running call.
    pub fn call(&mut self, tool: &str, input: Value) -> String {
        let state = json!({ "status": "running", "input": input, "time": { "start": self.ticks.next() } });
        self.part(json!({ "type": "tool", "tool": tool, "state": state }))
    }

    /// A command that needs permission.
    pub fn ask_to_run(&mut self, command: &str) -> String {
        let call = self.call("bash", json!({ "command": command }));
        self.ask("bash");
        call
    }

    pub fn ask(&mut self, permission: &str) {
        self.log(&format!(r#"asking id=per_1 permission={permission} patterns="[\"*\"]""#));
    }

    pub fn begin(&mut self, call: &str) -> &mut Self {
        self.patch("part", call, &json!({ "state": { "metadata": { "output": "" } } }))
    }

    pub fn end(&mut self, call: &str) -> &mut Self {
        self.patch("part", call, &json!({ "state": { "status": "completed" } }))
    }

    pub fn end_in_error(&mut self, call: &str, error: &str) -> &mut Self {
        self.patch("part", call, &json!({ "state": { "status": "error", "error": error } }))
    }

    pub fn patch(&mut self, table: &str, id: &str, change: &Value) -> &mut Self {
        let update = format!("UPDATE {table} SET data = json_patch(data, ?) WHERE id = ?");
        assert_eq!(self.database.execute(&update, [&change.to_string(), id]).unwrap(), 1);
        self
    }

    pub fn message(&mut self, mut data: Value) {
        let now = self.ticks.next().0;
        data["time"]["created"] = now.into();
        let row = params![format!("msg_{now}"), self.session, now, data.to_string()];
        self.database.execute("INSERT INTO message VALUES (?, ?, ?, ?, 0)", row).unwrap();
    }

    /// Adds to the newest prompt if nothing has answered that yet, and else to the newest step.
    pub fn part(&mut self, data: Value) -> String {
        let id = format!("prt_{}", self.ticks.next().0);
        self.database
            .execute("INSERT INTO part VALUES (?, ?, ?, 0)", [&id, &self.newest("%"), &data.to_string()])
            .unwrap();
        id
    }

    pub fn newest(&self, role: &str) -> String {
        let query = "SELECT max(id) FROM message WHERE session_id = ? AND data ->> 'role' LIKE ?";
        self.database.query_row(query, [&self.session, role], |row| row.get(0)).unwrap()
    }
}
