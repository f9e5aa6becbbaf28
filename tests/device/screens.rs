//! Every screen, as the lines that bring it up. The snapshots, the manual's pictures and the benchmark share them.

use super::desk::Desk;
use andon::device::board::Kind;

pub struct Screen {
    pub name: &'static str,
    pub kind: Kind,
    lines: String,
    /// Gravity, if the board is not standing the usual way.
    gravity: Option<[f32; 3]>,
    /// How long after the lines it is looked at.
    pub millis: u64,
}

impl Screen {
    pub fn gravity(&self, portrait: bool) -> [f32; 3] {
        self.gravity.unwrap_or(if portrait { [0.0, 1.0, 0.0] } else { [1.0, 0.0, 0.0] })
    }

    /// The lines in bursts, each with the milliseconds before it.
    pub fn script(&self) -> impl Iterator<Item = (u64, &str)> {
        self.lines.split("\n\n").enumerate().map(|(index, lines)| (index.min(1) as u64 * 7000, lines))
    }

    pub fn show(&self, portrait: bool) -> Desk {
        let mut board =
            andon::device::virtual_board::VirtualBoard::new(self.kind, if self.kind == Kind::Tab5 { 2 } else { 1 });
        board.gravity = Some(self.gravity(portrait));
        let mut desk = Desk::on(self.kind, board);
        for (pause, lines) in self.script() {
            desk.jump_ms(pause).send(lines);
        }
        desk.jump_ms(self.millis);
        desk
    }
}

const SESSIONS: [(&str, &str); 16] = [
    ("api", "state=waiting_user\tneeds=1\tfor=40\tdetail=Bash: cargo publish\tdialog=permission\ttask=Release 2.4.0"),
    ("firmware", "state=processing\tsubagents=2\tfor=251\twork=251\tcontext=86\ttask=Add the tilt sensor"),
    ("docs", "state=idle\tunseen=1\tfor=95\ttask=Rewrite the install guide\tdetail=Shall I cover Windows too?"),
    ("billing", "state=question\tneeds=1\tfor=12\tdetail=Which currency should refunds use?"),
    ("website", "state=processing\ttool=1\tfor=130\twork=790\tdetail=Bash: npm test\thost=devbox"),
    ("parser", "state=paused\tfor=1310\tdetail=resets 14:00"),
    ("search", "state=compacting\tfor=21\twork=1500"),
    ("deploy", "state=error\tneeds=1\tfor=64\tdetail=The API is overloaded"),
    ("training", "state=processing\tlost=1\tfor=4000\thost=gpu"),
    ("ação-Ωμέγα-Привет", "state=idle\tfor=7384"),
    (
        "a-project-whose-name-is-far-too-long-for-any-tile",
        "state=error\tneeds=0\tunseen=1\tfor=900\tdetail=Request timed out",
    ),
    ("日本語 notes", "state=idle\tfor=300"),
    ("scratch", "state=idle\tfor=30"),
    ("infra", "state=idle\tunseen=1\tfor=30"),
    ("mobile", "state=idle\tfor=30"),
    ("design", "state=idle\tlost=1\tfor=30"),
];

/// Those of [`SESSIONS`] that wait for you, in order.
const QUEUE: [usize; 6] = [7, 0, 3, 10, 2, 13];

/// Twins, several agents, remarks and jobs.
const BUSY_DAY: [&str; 11] = [
    "api #1\tnumber=1\ttask=Fix the login redirect\tstate=question\tplace=1\tfor=200\tdetail=Keep the old cookie?\
     \tremark=cache expires in\tleft=100\ttag=claude",
    "api #2\tnumber=2\ttask=Rate limits for search\tstate=processing\tfor=400\twork=400\tremark=quiet for\tsince=190\
     \ttag=opencode\tcontext=93\ttool=1",
    "api #3\tnumber=3\tstate=idle\tfor=60\tremark=wakes in\tleft=250\ttag=claude",
    "payments-platform-service-api\tstate=idle\tunseen=1\tplace=3\tfor=70\ttag=codex",
    "payments-platform-service-web\tstate=error\tneeds=0\tunseen=1\tplace=2\tfor=900\ttag=gemini\tdetail=Timed out",
    "deploy\tstate=waiting_user\tdialog=permission\tneeds=0\tsnoozed=1\tfor=80\tremark=snoozed for\tleft=850\
     \tdetail=Bash: make⏎make push\ttag=claude",
    "parser\tstate=paused\tdialog=suspended\tfor=30\ttag=codex",
    "docs\tstate=idle\tunseen=1\tsnoozed=1\tfor=500\tremark=snoozed for\tleft=400\ttag=claude",
    "website\thost=devbox\ttask=Dark mode\tstate=processing\tfor=20\twork=20\ttag=opencode",
    "scratch\tstate=idle\tfor=3000\ttag=gemini\tcontext=81",
    "infra\tstate=error\tneeds=0\tfor=2000\ttag=codex",
];

const STORY: &str = "story s0\tprompt=Run the tests, write the changelog and publish 2.4.0. Don't push the tag yet.\n\
    story s0\tdetail=Bash: cargo test --workspace --locked⏎cargo publish\n";

fn sessions(count: usize) -> String {
    let queue: Vec<usize> = QUEUE.into_iter().filter(|index| *index < count).collect();
    let line = |(index, (label, fields)): (usize, &(&str, &str))| {
        let place = queue.iter().position(|queued| *queued == index).map(|before| format!("\tplace={}", before + 1));
        format!("session s{index}\tlabel={label}\t{fields}{}\n", place.unwrap_or_default())
    };
    SESSIONS[..count].iter().enumerate().map(line).collect()
}

/// Thursday afternoon, four and a half days into the week.
fn usage() -> String {
    let mut used = 0.0;
    let hourly = (0..108).map(|hour| {
        used += if (9..19).contains(&((hour + 4) % 24)) { [0.9, 1.7, 0.8, 1.2, 1.3][hour / 24] } else { 0.02 };
        if (60..66).contains(&hour) { String::new() } else { format!("{used:.0}") }
    });
    format!(
        "usage account\tage=12\tlimit=5-hour limit|72|7800|normal\tlimit=This week|55|216000|\
         \tlimit=Opus this week|31|216000|\tsplit=Claude Code:71|Chats:21|Cowork:8\tnow=1793894400|0\
         \twindows=18000|604800|604800\tplan=Max 5x|active|1771100000\textra=on|12.40|50.00|USD\
         \thistory=1793505600|3600|{}\tproject=api|17.2|4.1\tproject=firmware|11|2.2\tproject=website|6.4|0.4\
         \tproject=docs|2.8|0\tproject=other|1.6|0\n",
        hourly.collect::<Vec<_>>().join(",")
    )
}

fn events() -> String {
    let earlier = ["UserPromptSubmit", "PreToolUse/Read", "PostToolUse/Read", "PreToolUse/Edit", "PostToolUse/Edit"];
    let line =
        |summary: &str| format!("event {}\tsession_id=s0\tsummary={summary}\n\n", summary.split('/').next().unwrap());
    earlier.map(line).concat()
        + "event PermissionRequest\tsession_id=s0\tsummary=PermissionRequest/Bash\tproject=api\tcwd=/srv/code/api\
           \tpermission_mode=default\ttool_name=Bash\ttool_input.command=cargo publish\
           \ttool_input.description=Publish version 2.4.0 of the crate, now that the tests pass and the changelog is written\
           \tagent_id=\ttranscript_path=/srv/claude/projects/-srv-code-api/5f0c1c2e-8a47-4d0b-9d55-0b1f6a3c7e21.jsonl\n"
}

pub fn all() -> Vec<Screen> {
    let screen =
        |kind, name, lines: &str, millis| Screen { name, kind, lines: lines.trim_end().into(), gravity: None, millis };
    let cube = |name, lines: &str, millis| screen(Kind::Atoms3r, name, lines, millis);
    let tab5 = |name, lines: String| screen(Kind::Tab5, name, &lines, 2500);
    let gear = |index| {
        format!("session g{index}\tlabel=worker {index}\tstate=processing\tsubagents=1\ttool=1\tfor=9\twork=1150\n")
    };
    let tile = |(index, fields)| format!("session b{index}\tlabel={fields}\n");
    let busy_day = |count: usize| BUSY_DAY[..count].iter().enumerate().map(tile).collect::<String>();
    let step = |step| format!("{step}. The guide now says which packages to install first, and how to check each.⏎");
    let long_reply = format!("story s2\tdetail={}\n", (1..=20).map(step).collect::<String>());
    let spent = "usage statusline\tage=5400\tlimit=5-hour limit|100|2400|critical\tlimit=This week|88|300000|warning\
                 \tnow=1793894400|-10800\twindows=18000|604800\tplan=Pro|past_due|\textra=full|20.00|20.00|EUR\n";
    let accounts = "usage statusline\tage=3\tlimit=Claude Code 5h|80|8160|critical\tlimit=Claude Code 7d|61|400000|warning\
                    \tlimit=Codex 5h|0|-1|normal\tlimit=Codex 7d|12|216000|normal\tsplit=Claude Code:84|Chats:16\
                    \tnow=1793894400|-10800\twindows=18000|604800|18000|604800\tplan=Max 5x||\textra=on|12.40|50.00|USD\
                    \thistory=1793689600|36000|0,9,12,30,33,55\tproject=api|52|6\taccount=Claude Code\tfetched=90000\
                    \toutlooks=out:480|out:130900|reset:7300|none\tages=|||25000\n";
    let old = "usage account\tage=260000\tlimit=This week|70|180000|warning\tnow=1793894400|-10800\twindows=604800\
               \thistory=1793469600|36000|0,9,30,55,70\toutlooks=none\n";
    vec![
        cube("processing", "overall processing\tfor=5\twork=200", 100),
        cube("subagents", "overall processing\tsubagents=3\tfor=5\twork=800", 300),
        cube("tool", "overall processing\ttool=1\tfor=5\twork=1400\nsessions ppi", 100),
        cube("busiest", "overall processing\tsubagents=1\ttool=1\tfor=5\twork=1790\nsessions pppchiii", 100),
        cube("compacting", "compacting", 100),
        cube("waiting", "waiting_user", 2500),
        cube("waiting-pulse", "waiting_user\nsessions wqphci", 333),
        cube("question", "question", 2500),
        cube("error", "error", 2500),
        cube("old-error", "overall error\tneeds=0", 100),
        cube("paused", "paused", 5000),
        cube("paused-flip", "paused", 12_330),
        cube("paused-settle", "paused", 13_000),
        cube("idle", "idle", 100),
        cube("unseen", "overall idle\tunseen=1", 100),
        cube("out-of-reach", "overall processing\tlost=1", 100),
        cube("host-lost", "ping\nidle", 61_000),
        Screen { gravity: Some([0.87, 0.5, 0.0]), ..cube("tilted", "question\nsessions qpi", 2500) },
        cube("off", "off", 100),
        cube("named", "overall waiting_user\thead=waiting_user\tname=api\nsessions wpi", 2500),
        cube("named-long", "overall question\thead=question\tname=payme…web\nsessions qwpppiii", 2500),
        cube("named-failure", "overall idle\thead=error\tname=× deploy", 100),
        cube("named-result", "overall idle\tunseen=1\thead=idle\tname=docs", 100),
        cube(
            "named-busiest",
            "overall processing\tsubagents=1\ttool=1\tfor=5\twork=1790\thead=idle\tname=✓ design-system\nsessions pppchiii",
            100,
        ),
        Screen {
            gravity: Some([0.71, 0.71, 0.0]),
            ..cube("named-tilted", "overall error\thead=error\tname=billing-api #2\nsessions epi", 2500)
        },
        tab5("boot", String::new()),
        tab5("no-sessions", "off\n".to_owned() + &usage()),
        tab5("one", sessions(1)),
        tab5("two", sessions(2)),
        tab5("three", sessions(3) + &usage()),
        tab5("five", sessions(5) + &usage()),
        tab5("seven", sessions(7) + &usage()),
        tab5("eight", busy_day(8) + &usage()),
        tab5("ten", busy_day(10)),
        tab5("twelve", sessions(12)),
        tab5("sixteen", sessions(16) + &usage()),
        tab5("three-gears", (1..=3).map(gear).collect()),
        tab5("six-gears", (1..=6).map(gear).collect()),
        screen(Kind::Tab5, "host-lost", &(sessions(4) + "ping"), 61_000),
        tab5("busy-day", busy_day(BUSY_DAY.len()) + "more 5\njobs 5"),
        tab5("detail", sessions(1) + STORY + "view detail s0"),
        tab5("detail-long", sessions(3) + "session_end s0\nsession_end s1\n" + &long_reply + "view detail s2"),
        tab5("hooks", sessions(1) + "ping\n" + &events() + "view detail s0"),
        tab5("detail-called-back", sessions(2) + "view detail s1"),
        tab5("usage", usage() + "view usage"),
        tab5("usage-accounts", accounts.to_owned() + "view usage"),
        tab5("usage-no-week", "usage statusline\tlimit=Spend limit|43|1728000|normal\nview usage".to_owned()),
        tab5("usage-old", old.to_owned() + "view usage"),
        tab5("usage-spent", spent.to_owned() + "view usage"),
        tab5(
            "saver",
            usage() + "session s2\tstate=idle\tunseen=1\nsession s3\tstate=error\tneeds=0\tunseen=1\nview saver",
        ),
        tab5("saver-empty", "view saver".into()),
    ]
}
