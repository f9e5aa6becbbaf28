// What the daemon sends on `/feed`. `src/host/outputs/dashboard/` writes it. Instants are Unix milliseconds.

/** A part that is absent has not changed. `link.js` has taken out `sent_at`. */
export interface Message {
  edition?: string;
  daemon?: { is_demo: boolean; needs_setup: boolean };
  icons?: Record<string, string>;
  sessions?: Session[];
  died?: Session[];
  order?: string[];
  summary?: Summary;
  usage?: Account[];
  problems?: string[];
}

export interface Session {
  key: string;
  id: string;
  host: string | null;
  lost: boolean;
  name: string;
  number: number | null;
  title: string;
  task: string | null;
  searched: string;
  agent: string;
  job: boolean;
  branch: string | null;
  root: string;
  cwd: string;
  account: string | null;
  state: string;
  state_label: string;
  section: "needs_you" | "in_progress" | "done" | "idle" | "snoozed" | "jobs" | "lost";
  icon: string;
  call: string | null;
  remark: Remark | null;
  unseen: boolean;
  actions: Action[];
  detail: string;
  full_detail: string;
  last_prompt: string;
  resets: string | null;
  subagents: number;
  background_shell: boolean;
  state_since: number;
  created_at: number;
  worked_ms: number;
  working_since: number | null;
  model: string | null;
  context_percent: number | null;
  context_is_full: boolean;
  pid: number | null;
  pane: string | null;
  events: { number: number; at: number; name: string; summary: string }[];
  fields: [string, string][];
}

export type Action = "seen" | "snooze" | "wake";

/** `words`, then the time between now and `at`. It is shown between `from` and `until`. */
export interface Remark {
  words: string;
  at: number;
  from: number;
  until: number | null;
}

export interface Summary {
  head: string | null;
  lit: string | null;
  overall: string | null;
  icon: string | null;
  headline: string;
  rest: string[];
  next: string | null;
  several_agents: boolean;
}

export interface Account {
  label: string;
  updated: string | null;
  trouble: string | null;
  limits: Limit[];
  chart: Chart | null;
  projects: { name: string; root: string | null; percent: number; week: string; today: string | null }[];
  scan: string | null;
  apps: { label: string; percent: number; share: string }[];
  plan: string | null;
  extra: string | null;
  extra_is_full: boolean;
}

export interface Limit {
  label: string;
  percent: number;
  used: string;
  severity: string;
  even_pace: number | null;
  resets: string | null;
  outlook: { kind: string } | null;
  outlook_words: string | null;
}

export interface Point {
  at: number;
  percent: number;
}

export interface Chart {
  start: number;
  end: number;
  top: number;
  points: Point[];
  readings: number;
  projection: (Point & { label: string; runs_out: boolean }) | null;
  days: { at: number; name: string }[];
  severity: string | null;
}
