//! The demo's sessions, and a made-up Claude account written as the files that the real sources read.

use crate::{
    base::time::Millis,
    host::scenario::Showcase,
    model::{
        input::Input,
        usage::{News, Sample, WEEK, timestamp},
    },
};
use serde_json::json;
use std::{fs, io, path::Path, time::Duration};

pub const SHOWCASE: Showcase =
    Showcase { grammar: &super::scenario::GRAMMAR, script: include_str!("../../../../assets/demo.txt"), write_account };

const HOURS_INTO_THE_WEEK: u32 = 100;
const WEEKLY_PERCENT: f32 = 46.0;

/// Each project's output tokens earlier in the week, and just now.
const PROJECTS: [(&str, u64, u64); 5] = [
    ("api", 2_100_000, 420_000),
    ("web-app", 1_500_000, 260_000),
    ("infra", 700_000, 180_000),
    ("mobile", 450_000, 30_000),
    ("docs", 160_000, 50_000),
];

fn write_account(claude_dir: &Path, now: Millis) -> io::Result<Input> {
    let hour = Duration::from_hours(1);
    let week_start = now - hour * HOURS_INTO_THE_WEEK;
    let time = |at: Millis| timestamp(at).to_string();
    let week_end = time(week_start + WEEK);
    let cache = json!({
        "oauthAccount": { "organizationType": "claude_max", "organizationRateLimitTier": "default_claude_max_5x" },
        "cachedUsageUtilization": { "fetchedAtMs": now.0, "utilization": {
            "limits": [
                { "kind": "session", "percent": 68, "resets_at": time(now + Duration::from_mins(130)) },
                { "kind": "weekly_all", "percent": WEEKLY_PERCENT, "resets_at": week_end },
                { "kind": "weekly_scoped", "percent": 23, "resets_at": week_end, "scope": { "model": { "display_name": "Opus" } } },
            ],
            "seven_day_breakdown": { "rows": [{ "key": "claude_code", "percent": 84 }, { "key": "chat", "percent": 16 }] },
            "extra_usage": { "is_enabled": true, "used_credits": 1240, "monthly_limit": 5000 },
        } },
    });
    for (project, earlier, today) in PROJECTS {
        let responses = [(now - hour * 48, earlier), (now, today)].map(|(at, tokens)| {
            let usage = json!({ "input_tokens": tokens / 50, "output_tokens": tokens, "cache_read_input_tokens": tokens * 40 });
            let message = json!({ "id": format!("{project}-{}", at.0), "model": "claude-opus-5-5", "usage": usage });
            format!("{}\n", json!({ "type": "assistant", "cwd": format!("/home/me/{project}"), "timestamp": time(at), "message": message }))
        });
        let folder = claude_dir.join("projects").join(project);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("demo.jsonl"), responses.concat())?;
    }
    fs::write(claude_dir.join(".claude.json"), cache.to_string())?;

    // Ten hours of work in each day, the last of them now.
    let worked = |hours: u32| (0..hours).filter(|hour| (HOURS_INTO_THE_WEEK - 1 - hour) % 24 < 10).count() as f32;
    let sample = |hours: u32| Sample {
        at: week_start + hour * hours,
        percent: (WEEKLY_PERCENT * worked(hours) / worked(HOURS_INTO_THE_WEEK)).round(),
        resets_at: Some(week_start + WEEK),
    };
    let news = Box::new(News::History((1..HOURS_INTO_THE_WEEK).map(sample).collect()));
    Ok(Input::Usage { account: claude_dir.display().to_string(), news })
}
