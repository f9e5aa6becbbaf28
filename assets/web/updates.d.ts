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
  resets: Phrase | null;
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
  /** The places of the limits to show where room is short. */
  chief: number[];
  chart: Chart | null;
  projects: Project[];
  /** Set if the projects share all use in this many days, for want of a weekly limit. */
  days: number | null;
  /** The daemon's midnight, from which the projects' `today` is counted. */
  today_began: number;
  scan: string | null;
  apps: { label: string; percent: number; share: string }[];
  plan: { name: string; since: number | null } | null;
  extra: string | null;
  extra_is_full: boolean;
  /** The age of the apps and the extra usage, if it is not the account's. */
  fetched: string | null;
}

export interface Project {
  name: string;
  root: string | null;
  percent: number;
  week: string;
  today: string | null;
  tokens: string;
}

/** `{}` in the words stands for the local time of `at`. */
export interface Phrase {
  words: string;
  at: number | null;
}

export interface Limit {
  label: string;
  percent: number;
  used: string;
  severity: string;
  even_pace: number | null;
  resets: Phrase | null;
  outlook: { kind: string } | null;
  outlook_words: Phrase | null;
  age: string | null;
}

export interface Point {
  at: number;
  percent: number;
}

export type Reading = Point & { used: string };

export interface Chart {
  start: number;
  end: number;
  now: number;
  top: number;
  points: Reading[];
  caveat: string | null;
  projection: (Point & { label: Phrase; runs_out: boolean }) | null;
  severity: string;
}
