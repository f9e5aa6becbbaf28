// What `GET /log` answers; null while the log is off. `src/host/outputs/dashboard/log.rs` makes it.

export interface Day {
  now: number;
  kept_from: number;
  /** The whole day's totals. */
  words: string;
  lanes: Lane[];
  projects: { name: string; totals: Totals }[];
  tools: { name: string; dialogs: number; waited: string }[];
}

export interface Length {
  seconds: number;
  words: string;
}

export interface Totals {
  turns: number;
  worked: Length;
  waited: Length;
  paused: Length;
}

/** One session, or all the jobs, which have no agent. */
export interface Lane {
  key: string;
  label: string;
  agent: string | null;
  host: string | null;
  title: string | null;
  /** How its last turn stands. */
  word: string;
  started_at: number;
  ended_at: number | null;
  totals: Totals;
  /** Each state's stretches, in the order to draw them. */
  spans: { state: string; word: string; parts: [number, number][] }[];
  mishaps: { at: number; word: string }[];
  resume: string | null;
}
