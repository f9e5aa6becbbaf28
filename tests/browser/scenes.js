// Made-up sessions and a made-up week of usage, put through the real daemon.

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

async function begin(home, project, prompt, model, context) {
  await home.hook(project, "UserPromptSubmit", { prompt });
  const status = { model: { display_name: model }, context_window: { used_percentage: context } };
  await home.post("statusline", { session_id: `${project}-id`, ...status });
}

async function call(home, project, tool_name, tool_input, events = ["PreToolUse", "PostToolUse"]) {
  const tool_use_id = `toolu_01${Buffer.from(JSON.stringify(tool_input)).toString("base64url").slice(-20)}`;
  for (const event of events) {
    await home.hook(project, event, { permission_mode: "default", tool_name, tool_input, tool_use_id });
  }
}

/** An afternoon's work. `remote` takes the one session that is on another machine. */
export async function sixSessions(home, remote = home) {
  const dialog = ["PreToolUse", "PermissionRequest"];
  await begin(home, "api", "Run the tests, then publish the client", "Opus", 62);
  await call(home, "api", "Edit", { file_path: "CHANGELOG.md" });
  await call(home, "api", "Bash", { command: "cargo test --workspace" });
  await call(
    home,
    "api",
    "Bash",
    { command: "cargo publish --package api-client", description: "Publish the crate" },
    dialog,
  );

  await begin(home, "billing", "Add partial refunds", "Sonnet", 28);
  const questions = [{ question: "Which currency should refunds use?" }];
  await call(home, "billing", "AskUserQuestion", { questions }, dialog);

  await begin(home, "firmware", "Find the cause of the flicker", "Opus", 41);
  for (const agent_id of ["a1", "a2"])
    await home.hook("firmware", "SubagentStart", { agent_id, agent_type: "Explore" });
  await call(home, "firmware", "Read", { file_path: "src/panel/timing.rs" }, ["PreToolUse"]);

  await begin(remote, "website", "Fix the checkout tests", "Sonnet", 17);
  await call(remote, "website", "Bash", { command: "npm test -- checkout" }, ["PreToolUse"]);

  await begin(home, "search", "Rebuild the index", "Opus", 94);
  await home.hook("search", "PreCompact", { trigger: "auto" });

  await begin(home, "docs", "Rewrite the install guide", "Sonnet", 35);
  await home.hook("docs", "Stop", {
    last_assistant_message: "The install guide is rewritten.",
  });
}

/** Every state, and some awkward text. */
export async function moreSessions(home, count) {
  const names =
    "auth cli etl infra ios ledger mailer metrics ml-serving parser queue sdk 検索 a-project-with-a-very-long-name-indeed".split(
      " ",
    );
  const scripts = [
    (name) =>
      home.work(
        name,
        "pytest -x tests/integration/test_everything_that_could_possibly_go_wrong.py --maxfail=1 --durations=20",
      ),
    (name) => home.finish(name),
    (name) => home.hook(name, "SessionStart", { source: "startup" }),
    (name) => home.work(name),
  ];
  const rare = [
    (name) =>
      home.hook(name, "StopFailure", { error: "overloaded", last_assistant_message: "API Error: 529 Overloaded" }),
    (name) =>
      home.hook(name, "PermissionRequest", {
        tool_name: "ExitPlanMode",
        tool_input: { plan: "Split the parser in two" },
      }),
    (name) =>
      home.hook(name, "StopFailure", { error: "rate_limit", last_assistant_message: "You've hit your session limit" }),
  ];
  for (let number = 0; number < count; number++) {
    const name =
      names[number % names.length] + (number < names.length ? "" : `-${Math.floor(number / names.length) + 1}`);
    await begin(home, name, "Carry on", number % 3 ? "Sonnet" : "Opus", (number * 37) % 90);
    await (rare[number] ?? scripts[number % scripts.length])(name);
  }
}

/** Writes Claude Code's own files, and imports a history. Four and a half days of the week have gone. */
export function weekOfUsage(home, { session = 72, week = 55 } = {}) {
  const now = Date.now();
  const reset = Math.round((now + 2.5 * DAY) / HOUR) * HOUR;
  const iso = (at) => new Date(at).toISOString();
  const limits = [
    { kind: "session", percent: session, resets_at: iso(now + 130 * MINUTE) },
    { kind: "weekly_all", percent: week, resets_at: iso(reset) },
    { kind: "weekly_scoped", percent: 31, resets_at: iso(reset), scope: { model: { display_name: "Opus" } } },
  ];
  const apps = [
    ["claude_code", "Claude Code", 71],
    ["chat", "Chats", 21],
    ["cowork", "Cowork", 8],
  ];
  const dollars = (amount) => ({ amount_minor: amount * 100, exponent: 2, currency: "USD" });
  const utilization = {
    limits,
    seven_day_breakdown: { rows: apps.map(([key, display_name, percent]) => ({ key, display_name, percent })) },
    spend: { enabled: true, used: dollars(12.4), limit: dollars(50) },
  };

  for (const [project, [earlier, today]] of Object.entries({
    api: [110, 34],
    firmware: [80, 21],
    billing: [58, 9],
    website: [35, 0],
    docs: [14, 3],
    cli: [6, 0],
    etl: [5, 0],
  })) {
    const line = (at, tokens) => {
      const message = {
        id: `msg_${project}_${at}`,
        model: "claude-sonnet-4-5",
        usage: { input_tokens: 0, output_tokens: tokens * 1000 },
      };
      return `${JSON.stringify({ type: "assistant", cwd: `/home/me/src/${project}`, timestamp: iso(at), message })}\n`;
    };
    home.write(
      `.claude/projects/-home-me-src-${project}/${project}.jsonl`,
      line(now - 2 * DAY, earlier) + line(now, today),
    );
  }
  const oauthAccount = {
    organizationType: "claude_max",
    organizationRateLimitTier: "default_claude_max_5x",
    subscriptionCreatedAt: "2026-02-14T12:00:00Z",
  };
  home.write(
    ".claude/.claude.json",
    JSON.stringify({ oauthAccount, cachedUsageUtilization: { fetchedAtMs: now, utilization } }),
  );

  // Work goes on by day, in bursts.
  const hours = Array.from(
    { length: Math.floor((now - reset + 7 * DAY) / HOUR) },
    (_, hour) => reset - 7 * DAY + (hour + 0.5) * HOUR,
  );
  const efforts = hours.map((at, hour) =>
    new Date(at).getHours() >= 9 && new Date(at).getHours() < 19 ? 1.2 + Math.sin(hour * 1.7) : 0,
  );
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const history = hours.map((at, hour) => ({
    t: iso(at),
    p: (week * sum(efforts.slice(0, hour))) / sum(efforts),
    r: iso(reset),
  }));
  home.andon(
    "usage",
    "--import",
    home.write("usage-history.jsonl", history.map((line) => `${JSON.stringify(line)}\n`).join("")),
  );
}
