//! The codec: exact bytes, the contract's rules, and what no text can do to a line.

use crate::seeded;
use andon::{base::text::Text, device::protocol::*};
use proptest::prelude::*;

/// Checks both directions.
#[track_caller]
fn on_the_wire(command: Command, line: &str) {
    assert_eq!(command.encode(TAB5_LINE_LIMIT), format!("{line}\n"));
    assert_eq!(Command::decode(line), Ok(command));
}

fn usage(line: &str) -> Usage {
    let Ok(Command::Usage(Some(usage))) = Command::decode(line) else { panic!("no usage in {line}") };
    *usage
}

fn lines(limit: usize, chunks: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<String> {
    let (mut deframer, mut lines) = (Deframer::new(limit), Vec::new());
    for chunk in chunks {
        let mut bytes = chunk.as_ref();
        lines.extend(std::iter::from_fn(|| deframer.next_line(&mut bytes)));
    }
    lines
}

#[test]
fn short_commands_have_exact_bytes() {
    let words = ["error", "waiting_user", "question", "paused", "compacting", "processing", "idle", "off"];
    State::ALL.into_iter().zip(words).for_each(|(state, word)| on_the_wire(Command::State(state), word));
    for (command, line) in [
        (Command::SubagentStart, "subagent_start"),
        (Command::SubagentStop, "subagent_stop"),
        (Command::ToolStart, "tool_start"),
        (Command::ToolStop, "tool_stop"),
        (Command::Sessions(vec![]), "sessions"),
        (Command::Sessions(State::ALL.into()), "sessions ewqhcpi-"),
        (Command::Ping, "ping"),
        (Command::Status, "status"),
        (Command::Version, "version"),
        (Command::Screenshot, "screenshot"),
        (Command::SessionEnd("a b".into()), "session_end a b"),
        (Command::SessionClear, "session_clear"),
        (Command::Usage(None), "usage none"),
        (Command::View(View::Grid), "view grid"),
        (Command::View(View::Saver), "view saver"),
        (Command::View(View::Usage), "view usage"),
        (Command::View(View::Detail(None)), "view detail"),
        (Command::View(View::Detail(Some("s1".into()))), "view detail s1"),
        (Command::Calibrate(Calibrate::Reset), "calibrate reset"),
        (Command::More(7), "more 7"),
        (Command::Jobs(5), "jobs 5"),
        (Command::Mute(true), "mute 1"),
        (Command::Mute(false), "mute 0"),
    ] {
        on_the_wire(command, line);
    }
    let all = Calibrate::Set { rot: Some(2), sign: Some(-1), offset: Some(-12.5) };
    on_the_wire(Command::Calibrate(all), "calibrate rot=2 sign=-1 offset=-12.500");
}

#[test]
fn records_have_exact_bytes() {
    let activity =
        Activity { state: Some(State::Processing), subagents: Some(1), tool: Some(true), ..Activity::default() };
    let (label, project, root) = ("api #2".into(), "api".into(), "/srv/api".into());
    let session = Session { id: "s1".into(), label, activity, project, root, ..Session::default() };
    let start = "session s1\tlabel=api #2\tstate=processing\tsubagents=1\ttool=1";
    on_the_wire(Command::Session(session.clone().into()), &format!("{start}\tproject=api\troot=/srv/api"));

    let clocks = Some(Clocks { seconds_in_state: 4, seconds_of_work: 90 });
    let activity = Activity { needs_you: Some(false), unseen: true, lost: true, clocks, ..activity };
    let ours = "needs=0\tunseen=1\tlost=1\tfor=4\twork=90";
    on_the_wire(
        Command::Session(Box::new(Session {
            activity,
            detail: "Bash: a=b".into(),
            host: "box".into(),
            dialog: "plan".into(),
            ..session
        })),
        &format!("{start}\t{ours}\tproject=api\troot=/srv/api\tdetail=Bash: a=b\thost=box\tdialog=plan"),
    );
    on_the_wire(Command::Overall(activity, None), &format!("overall processing\tsubagents=1\ttool=1\t{ours}"));

    let fields = vec![("summary".into(), "Stop".into()), ("agent".into(), "".into())];
    let event = Event { name: "Stop".into(), session_id: "s1".into(), fields };
    on_the_wire(Command::Event(event), "event Stop\tsession_id=s1\tsummary=Stop\tagent=");
}

#[test]
fn the_queues_records_have_exact_bytes() {
    let head = Some(Head { name: "api #2".into(), state: State::Error });
    let idle = Activity { state: Some(State::Idle), ..Activity::default() };
    on_the_wire(Command::Overall(idle, head), "overall idle\thead=error\tname=api #2");
    let session = Session {
        id: "s1".into(),
        activity: Activity { snoozed: true, place: Some(3), ..Activity::default() },
        task: "Fix it".into(),
        number: Some(2),
        tag: "job".into(),
        context: Some(91),
        remark: Some(Remark { words: "wakes in".into(), span: Span::Left(240), delay: 5 }),
        ..Session::default()
    };
    on_the_wire(
        Command::Session(session.into()),
        "session s1\tlabel=\tsnoozed=1\tplace=3\tnumber=2\tcontext=91\tleft=240\tdelay=5\tremark=wakes in\
         \tproject=\troot=\ttag=job\ttask=Fix it",
    );
    on_the_wire(Command::Story(Story::new("s1".into(), Part::Detail, "echo a\nrm b")), "story s1\tdetail=echo a⏎rm b");
}

#[test]
fn a_story_of_any_length_fits_a_line_and_shows_where_it_was_cut() {
    for (letter, is_cut) in [("x", false), ("語", true), ("\n", true)] {
        let story = Story::new("i".repeat(72).into(), Part::Prompt, &letter.repeat(2000));
        assert_eq!(story.text.ends_with('…'), is_cut);
        let line = Command::Story(story.clone()).encode(TAB5_LINE_LIMIT);
        assert_eq!(Command::decode(line.trim_end()), Ok(Command::Story(story)));
    }
}

#[test]
fn a_remark_waits_for_its_time_and_ends_with_its_countdown() {
    let remark = |span, delay| Remark { words: Text::default(), span, delay };
    let shown = [0, 10, 129, 130].map(|elapsed| remark(Span::Left(130), 10).seconds(elapsed));
    assert_eq!(shown, [None, Some(120), Some(1), None]);
    assert_eq!(remark(Span::Since(120), 0).seconds(60), Some(180));
}

#[test]
fn a_full_usage_line_has_exact_bytes() {
    let limit = |label: &str, percent, reset, severity, window| Limit {
        label: label.into(),
        percent,
        resets_in: reset,
        severity,
        window,
        ..Limit::default()
    };
    let usage = Usage {
        source: "account".into(),
        age: 12,
        limits: vec![
            limit("Session", 27.0, Some(7200), Some(Severity::Normal), Some(18000)),
            limit("Week", 4.5, None, None, None),
        ],
        split: vec![
            AppShare { app: "Claude Code".into(), percent: 34.0 },
            AppShare { app: "Chats".into(), percent: 66.0 },
        ],
        clock: Some(HostClock { now: 1_793_700_000, utc_offset: -10800 }),
        plan: Some(Plan { name: "Pro".into(), ..Plan::default() }),
        extra: Some(Extra::On { used: "12.40".into(), cap: None, currency: "USD".into(), full: false }),
        history: Some(History { start: 1_793_689_200, step: 3600, percents: vec![Some(0), Some(1), None, Some(4)] }),
        projects: vec![ProjectShare { name: "api".into(), week: 1.2, today: Some(0.4) }],
        ..Usage::default()
    };
    on_the_wire(
        Command::Usage(Some(usage.into())),
        "usage account\tage=12\tlimit=Session|27|7200|normal\tlimit=Week|4.5|-1|\tsplit=Claude Code:34|Chats:66\
         \tnow=1793700000|-10800\twindows=18000|0\tplan=Pro||\textra=on|12.40|-|USD\thistory=1793689200|3600|0,1,,4\
         \tproject=api|1.2|0.4",
    );
}

#[test]
fn bad_parts_of_a_usage_line_cost_only_themselves() {
    let usage = usage(
        "usage x\tage=5\tage=-3\tlimit=|1\tlimit=a|-1\tlimit=b|nan\tlimit=c|1|soon\tlimit=d|140\tlimit=e|2||odd\
         \twindows=0|60\tsplit=a:b:7|junk|c:x\thistory=1|0|1,2\tnow=99999999999999999|0\textra=what\tproject=p|inf\tnew=1",
    );
    let limits: Vec<_> = usage.limits.iter().map(|limit| (limit.label.as_str(), limit.percent, limit.window)).collect();
    assert_eq!(limits, [("d", 140.0, None), ("e", 2.0, Some(60))]);
    assert_eq!(usage.split, [AppShare { app: "a:b".into(), percent: 7.0 }]);
    assert_eq!(
        usage,
        Usage { source: "x".into(), limits: usage.limits.clone(), split: usage.split.clone(), ..Usage::default() }
    );
}

#[test]
fn the_grammar_is_the_contracts() {
    for line in ["", " idle", "IDLE", "idle\tnow", "theme mech", "session", "session  \tlabel=x", "event Stop\tcwd=/"] {
        assert_eq!(Command::decode(line), Err(BadCommand::Unknown), "{line:?}");
    }
    for arguments in ["", "rot=4", "sign=0", "offset=361", "offset=nan", "rot=1 tilt=2", "rot", "reset rot=1"] {
        assert_eq!(
            Command::decode(&format!("calibrate {arguments}")),
            Err(BadCommand::BadCalibration),
            "{arguments:?}"
        );
    }
    assert_eq!(Command::decode("ping   again"), Ok(Command::Ping));
    assert_eq!(Command::decode("view sideways"), Ok(Command::View(View::Grid)));
    assert_eq!(Command::decode("sessions w x pppppppppp").unwrap().encode(64), "sessions w-pppppp\n");
    let odd = Command::decode("session   a \t\tlabel=x=y\tlabel=z\tstate=asleep\tsubagents=-4\ttool=1x\troot").unwrap();
    assert_eq!(odd.encode(4096), "session a\tlabel=x=y\tsubagents=0\ttool=1\tproject=\troot=\n");
}

#[test]
fn a_line_at_the_limit_is_kept_and_a_longer_one_dropped_whole() {
    let [short, exact, long] = [63, 64, 65].map(|length| "x".repeat(length));
    let stream = format!("{short}\r\n{exact}\r\n{long}\n{exact}\nidle \r\n\nunfinished");
    assert_eq!(lines(64, [stream]), [&short, &exact, "idle", ""]);
}

#[test]
fn long_text_is_cut_by_characters_and_a_long_line_by_bytes_keeping_its_session() {
    let fields = (0..40).map(|index| (format!("key{index}").into(), "語".repeat(200).into())).collect();
    let line = Command::Event(Event { name: "Stop".into(), session_id: "s1".into(), fields }).encode(TAB5_LINE_LIMIT);
    assert!((TAB5_LINE_LIMIT - 3..=TAB5_LINE_LIMIT).contains(&(line.len() - 1)));
    assert!(line.starts_with(&format!("event Stop\tsession_id=s1\tkey0={}...\tkey1=", "語".repeat(157))));
}

#[test]
fn replies_have_exact_bytes() {
    for (reply, line) in [
        (Reply::Status(Pairs::parse("state=idle rot=1")), "STATUS state=idle rot=1"),
        (Reply::Version(Version(Pairs::parse("board=tab5"))), "VERSION board=tab5"),
        (Reply::Error("screenshot: no".into()), "ERROR screenshot: no"),
        (Reply::Screenshot { width: 1280, height: 720 }, "SCREENSHOT w=1280 h=720 fmt=rgb888"),
        (Reply::Row { index: 7, rgb: vec![255, 0, 0, 0, 0, 255] }, "ROW 7 /wAAAAD/"),
        (Reply::End, "END"),
        (Reply::Press(Button::Go, None), "GO"),
        (Reply::Press(Button::Go, Some("s1".into())), "GO s1"),
        (Reply::Press(Button::Seen, Some("s1".into())), "SEEN s1"),
        (Reply::Press(Button::Snooze, Some("s1".into())), "SNOOZE s1"),
        (Reply::Press(Button::Unsnooze, Some("s1".into())), "UNSNOOZE s1"),
    ] {
        assert_eq!(reply.encode(), format!("{line}\n"));
        assert_eq!(Reply::decode(line), Some(reply));
    }
    assert_eq!(Reply::decode("ROW 7 /wAAAA"), Some(Reply::Row { index: 7, rgb: vec![255, 0, 0] }));
    for log in ["I (312) boot: VERSION 2", "GOOD", "ENDING", "ROW x AAAA", "ESP-ROM:esp32s3-20210327"] {
        assert_eq!(Reply::decode(log), None);
    }
}

#[test]
fn a_control_character_parts_two_pairs_as_it_would_once_they_are_printed() {
    assert_eq!(Reply::decode("STATUS a=1\tb=2\x1bc=3"), Reply::decode("STATUS a=1 b=2 c=3"));
}

#[test]
fn a_version_says_what_may_be_sent() {
    let facts = |pairs: &str| {
        let version = Version(Pairs::parse(pairs));
        let commands =
            [Command::Ping, Command::SessionClear, Command::Usage(None), Command::Overall(Activity::default(), None)];
        (version.line_limit(), version.capacity(), commands.map(|command| version.accepts(&command)))
    };
    assert_eq!(facts(""), (64, 0, [true, false, false, false]));
    assert_eq!(facts("board=atoms3r protocol=9 features=-"), (64, 0, [true, false, false, false]));
    // claude-monitor cuts this line short.
    assert_eq!(facts("features=events,touch,rotate,sessions,usage upt"), (4096, 6, [true, true, true, false]));
    assert_eq!(facts("features=overall,go line=256 capacity=0"), (256, 0, [true, false, false, true]));
}

fn text() -> impl Strategy<Value = Text> {
    let piece =
        prop_oneof![Just("\t"), Just("\nidle\n"), Just("\r"), Just("="), Just("|"), Just(":"), Just("語"), Just("x")];
    prop::collection::vec(piece, 0..90).prop_map(|pieces| Text::new(&format!("a{}z", pieces.concat())))
}

proptest! {
    #![proptest_config(seeded::cases(128))]

    #[test]
    fn any_chunking_decodes_alike(
        bytes in prop::collection::vec(prop_oneof![Just(b'\n'), Just(b'\r'), any::<u8>(), any::<u8>(), any::<u8>()], 0..400),
        size in 1_usize..20,
    ) {
        prop_assert_eq!(lines(8, bytes.chunks(size)), lines(8, [&bytes]));
    }

    #[test]
    fn garbage_costs_only_itself(garbage in prop::collection::vec(any::<u8>(), 0..600)) {
        let lines = lines(64, [&b"ping\n"[..], &garbage, b"\nidle\n"]);
        prop_assert_eq!((lines[0].as_str(), lines[lines.len() - 1].as_str()), ("ping", "idle"));
    }

    #[test]
    fn no_text_adds_a_field_or_a_line_or_passes_the_limit(a in text(), b in text(), limit in 64_usize..900) {
        let session = Session { id: a.clone(), label: b.clone(), detail: a.clone(), ..Session::default() };
        let event = Event { name: a.clone(), session_id: b.clone(), fields: vec![(a.clone(), b.clone())] };
        let limits = vec![Limit { label: a.clone(), percent: 5.0, ..Limit::default() }];
        let usage = Usage { source: b.clone(), limits, split: vec![AppShare { app: b, percent: 9.0 }], ..Usage::default() };
        for (command, fields) in [(Command::Session(session.into()), 4), (Command::Event(event), 2), (Command::Usage(Some(usage.into())), 4)] {
            let (whole, cut) = (command.encode(TAB5_LINE_LIMIT), command.encode(limit));
            prop_assert_eq!(whole.matches('\t').count(), fields);
            prop_assert!(cut.len() <= limit + 1 && cut.find(['\n', '\r']) == Some(cut.len() - 1));
            prop_assert_eq!(Command::decode(whole.trim_end()).unwrap().encode(TAB5_LINE_LIMIT).matches(['\t', '|']).count(), whole.matches(['\t', '|']).count());
        }
    }
}
