//! Claude Desktop's notifications: the rules on a clock that the test moves, and the reader on a real database.

use crate::home::{Home, wait_for};
use andon::{
    agents::{
        self,
        claude_desktop::{
            notifications,
            rules::{Desktop, Look, Rules, SESSION, Toast},
        },
    },
    base::time::Millis,
    daemon::restore,
    host::clock,
    model::{
        alert::Trigger,
        input::Input,
        monitor::{Effect, Monitor},
        settings::Settings,
    },
};
use rusqlite::{Connection, params};
use serde_json::json;
use std::{path::PathBuf, time::Duration};

const START: Millis = Millis(1_800_000_000_000);
const STORE_APP: i64 = 1;
const OLDER_APP: i64 = 2;
const OTHER_APP: i64 = 3;

struct Desk {
    monitor: Monitor,
    desktop: Desktop,
    now: Millis,
    toasts: Vec<Toast>,
    in_front: bool,
    alerts: usize,
}

impl Desk {
    fn with(toasts: Vec<Toast>) -> Self {
        let mut monitor = Monitor::new(agents::settings());
        monitor
            .configure(Settings { triggers: vec![Trigger::NeedsYou { after: Duration::ZERO }], ..agents::settings() });
        let mut desk = Self { monitor, desktop: Desktop::default(), now: START, toasts, in_front: false, alerts: 0 };
        desk.look();
        desk
    }

    fn take(&mut self, input: &Input) {
        let effects = self.monitor.handle(self.now, input);
        self.alerts += effects.iter().filter(|effect| matches!(effect, Effect::Alert(_))).count();
    }

    fn look(&mut self) {
        self.see(&Look { toasts: Some(self.toasts.clone()), problem: None, in_front: self.in_front });
    }

    fn see(&mut self, look: &Look) {
        let input = self.desktop.take(look, self.now, &Rules::default());
        self.take(&input.unwrap_or(Input::Tick));
    }

    fn show(&mut self, title: &str, body: &str) {
        self.toasts.push(Toast { id: self.now.0, arrived: self.now, title: title.into(), body: body.into() });
        self.look();
    }

    fn focus(&mut self, in_front: bool) {
        self.in_front = in_front;
        self.look();
    }

    /// What is shown after this long, with a look every second.
    fn after(&mut self, seconds: u64) -> String {
        for _ in 0..seconds {
            self.now = self.now + Duration::from_secs(1);
            self.look();
        }
        let sessions = self.monitor.view().sessions;
        sessions.iter().map(|one| format!("{}{}", one.state, if one.unseen { " unseen" } else { "" })).collect()
    }
}

#[test]
fn a_request_needs_you_for_half_an_hour_and_the_session_goes_ten_minutes_later() {
    let mut desk = Desk::with(vec![]);
    assert_eq!(desk.after(1), "");
    desk.show("Cowork", "Claude NEEDS YOUR decision");
    assert_eq!(desk.after(60), "waiting_permission");
    desk.show("Weekly report", "Done");
    let session = desk.monitor.view().sessions.remove(0);
    assert_eq!((session.key.as_str(), session.label.as_str(), &session.host), (SESSION, "Claude Desktop", &None));
    assert_eq!((session.detail.as_str(), session.events.len()), ("Cowork: Claude NEEDS YOUR decision", 2));
    assert_eq!([desk.after(29 * 60 - 1), desk.after(1)], ["waiting_permission", "waiting_input"]);
    assert_eq!([desk.after(10 * 60 - 1), desk.after(1)], ["waiting_input", ""]);
    desk.look();
    assert_eq!((desk.after(0).as_str(), desk.alerts), ("", 1));
}

#[test]
fn it_needs_you_until_every_request_is_dismissed() {
    let mut desk = Desk::with(vec![]);
    for title in ["Approve the plan?", "Permission to delete"] {
        desk.after(1);
        desk.show(title, "");
    }
    desk.see(&Look::default());
    for state in ["waiting_permission", "waiting_permission", "waiting_input"] {
        assert_eq!(desk.after(1), state);
        desk.toasts.pop();
        desk.look();
    }
}

#[test]
fn three_seconds_in_front_settle_everything_and_less_do_not() {
    let mut desk = Desk::with(vec![]);
    desk.show("Waiting for you", "");
    desk.focus(true);
    desk.after(2);
    desk.focus(false);
    assert_eq!(desk.after(5), "waiting_permission");
    desk.focus(true);
    assert_eq!([desk.after(2), desk.after(1)], ["waiting_permission", "waiting_input"]);
    desk.show("Input needed", "while you watch");
    assert_eq!((desk.after(0).as_str(), desk.alerts), ("waiting_input", 1));
}

#[test]
fn other_news_is_unseen_until_you_go_there_and_keeps_the_session() {
    let mut desk = Desk::with(vec![]);
    desk.show("Task finished", "");
    assert_eq!(desk.after(9 * 60), "waiting_input unseen");
    desk.take(&Input::Seen(SESSION.into()));
    assert_eq!(desk.after(1), "waiting_input");
    desk.show("Another task finished", "");
    assert_eq!(desk.after(9 * 60), "waiting_input unseen");
    desk.focus(true);
    assert_eq!([desk.after(3), desk.after(57)], ["waiting_input", ""]);
}

#[test]
fn at_the_start_only_the_last_five_minutes_count_and_fire_nothing() {
    for (minutes, shown) in [(4, "waiting_permission"), (6, "")] {
        let arrived = START - Duration::from_mins(minutes);
        let mut desk = Desk::with(vec![Toast { id: 1, arrived, title: "Approval".into(), body: "".into() }]);
        desk.look();
        assert_eq!((desk.after(1).as_str(), desk.alerts), (shown, 0));
    }
}

/// The tables and columns that are read, as Windows has them.
struct Database {
    connection: Connection,
    path: PathBuf,
}

impl Database {
    fn create(home: &Home, journal_mode: &str) -> Self {
        let path = home.path().join("wpndatabase.db");
        let connection = Connection::open(&path).unwrap();
        connection.pragma_update(None, "journal_mode", journal_mode).unwrap();
        connection
            .execute_batch(
                "BEGIN;
                 CREATE TABLE NotificationHandler (RecordId INTEGER PRIMARY KEY, PrimaryId TEXT);
                 CREATE TABLE Notification (Id INTEGER, HandlerId INTEGER, Payload BLOB, ArrivalTime INT64);
                 INSERT INTO NotificationHandler VALUES
                     (1, 'Claude_abc123!Claude'), (2, 'com.squirrel.AnthropicClaude.claude'), (3, 'Mail!App');
                 COMMIT;",
            )
            .unwrap();
        Self { connection, path }
    }

    fn add(&self, app: i64, at: Millis, payload: impl rusqlite::ToSql) {
        let insert = "INSERT INTO Notification SELECT ifnull(max(Id), 0) + 1, ?, ?, ? FROM Notification";
        self.connection.execute(insert, params![app, payload, at.0 * 10_000 + 116_444_736_000_000_000]).unwrap();
    }

    fn run(&self, sql: &str) {
        self.connection.execute_batch(sql).unwrap();
    }
}

fn toast(texts: &str) -> Vec<u8> {
    format!("<toast><visual><binding template='ToastGeneric'>{texts}</binding></visual></toast>").into_bytes()
}

#[test]
fn only_claudes_toasts_are_read_however_their_payloads_are_written() {
    let home = Home::new();
    let database = Database::create(&home, "wal");
    let texts = "<text> </text><text id='1'>R&amp;D ✓</text><text>one\nline</text><text><![CDATA[<two>]]></text>";
    database.add(STORE_APP, START, [b"\0\xef\xbb\xbf<?xml version='1.0'?>", &toast(texts)[..], b"\0"].concat());
    database.add(OTHER_APP, START, toast("<text>Approve the invoice</text>"));
    database.add(OLDER_APP, START, String::from_utf8(toast("<text>As text</text>")).unwrap());
    database.add(STORE_APP, START, b"<badge value='3'/>");
    database.add(STORE_APP, START, b"<toast><text>\xff cut sho");
    database.add(STORE_APP, START, rusqlite::types::Null);
    let toasts = notifications::look(&database.path).toasts.unwrap();
    let read: Vec<_> = toasts.iter().map(|toast| (toast.id, toast.title.as_str(), toast.body.as_str())).collect();
    assert_eq!(
        read,
        [(1, "R&D ✓", "one line <two>"), (3, "As text", ""), (5, "(notification)", ""), (6, "(notification)", "")]
    );
    assert_eq!(toasts[0].arrived, START);
}

#[test]
fn a_lock_is_ridden_out_and_any_other_trouble_is_named() {
    let home = Home::new();
    let database = Database::create(&home, "delete");
    database.run("BEGIN EXCLUSIVE");
    let locked = notifications::look(&database.path);
    assert_eq!((locked.toasts, locked.problem), (None, None));
    database.run("COMMIT; ALTER TABLE Notification RENAME COLUMN Payload TO Content");
    let missing = home.path().join("missing.db");
    for (path, cause) in [
        (&database.path, "no such column: note.Payload"),
        (&home.write("other.db", "words ".repeat(99)), "file is not a database"),
        (&missing, "there is no such file"),
    ] {
        let problem = notifications::look(path).problem.unwrap();
        assert!(problem.ends_with(cause), "{problem}");
    }
    assert!(!missing.exists());
}

#[test]
fn its_window_is_known_by_where_its_program_is() {
    assert!(notifications::is_claude_desktop(r"C:\Program Files\WindowsApps\Claude_1.2_x64__abc\app\claude.exe"));
    assert!(notifications::is_claude_desktop(r"C:\Users\me\AppData\Local\AnthropicClaude\app-1.2\claude.exe"));
    assert!(!notifications::is_claude_desktop(r"C:\Users\me\.local\bin\claude.exe"));
}

#[test]
fn the_daemon_follows_the_database_with_the_users_own_phrases_and_times() {
    let home = Home::new();
    let database = Database::create(&home, "wal");
    let config = format!("desktop_database = {}\ndesktop_phrases = ['Bestätig']\n", json!(database.path));
    database.add(STORE_APP, clock::now(), toast("<text>Approval needed</text>"));
    home.configure(&format!("desktop_notifications = true\n{config}"));
    home.expect(&["Claude Desktop waiting_input"]);
    database.add(STORE_APP, clock::now(), toast("<text>Cowork</text><text>BITTE BESTÄTIGEN</text>"));
    home.expect(&["Claude Desktop waiting_permission"]);

    database.run("ALTER TABLE Notification RENAME TO Note");
    let view = wait_for(|| restore::view(&home.paths, false), |view| !view.problems.is_empty());
    assert!(view.problems[0].to_string().ends_with("no such table: Notification") && view.sessions[0].needs_you);
    database.run("ALTER TABLE Note RENAME TO Notification");
    wait_for(|| restore::view(&home.paths, false), |view| view.problems.is_empty());

    home.configure(&config);
    home.expect(&[]);
    home.configure(&format!("desktop_notifications = true\n{config}"));
    home.expect(&["Claude Desktop waiting_permission"]);
    home.configure(&format!("desktop_notifications = true\ndesktop_wait = '1s'\ndesktop_linger = '1s'\n{config}"));
    home.expect(&[]);
}
