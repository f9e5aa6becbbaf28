// A real daemon in a throwaway home with a cleared environment, and headless Chromium to look at it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const REPOSITORY = fileURLToPath(new URL("../../", import.meta.url));
export const ANDON =
  process.env.ANDON ?? path.resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/andon");

/** Long enough for a machine that is doing much else. Only a failing test waits this long. */
export const PATIENCE = 30_000;

/** The variables of a client that a script runs. */
export const JOB = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" };

export function launch() {
  const onPath = process.env.PATH.split(path.delimiter).map((directory) => path.join(directory, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(fs.existsSync);
  if (!executablePath) throw new Error("there is no `chromium` on PATH; install it, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Looks again and again until `look` returns something true, and returns that. */
export async function until(look) {
  for (const began = Date.now(); Date.now() - began < PATIENCE; await pause(15)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`gave up waiting for ${look}`);
}

export class Home {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "andon-"));
  environment = {
    PATH: process.env.PATH,
    HOME: this.root,
    CLAUDE_CONFIG_DIR: path.join(this.root, ".claude"),
    ANDON_HTTP_PORT: "0",
    ...(process.env.TZ && { TZ: process.env.TZ }),
  };
  clients = [];

  async start() {
    const log = ".local/state/andon/daemon.log";
    const ports = () => [...this.read(log).matchAll(/serving HTTP on port (\d+)/g)];
    const earlier = ports().length;
    this.daemon = spawn(ANDON, ["daemon"], { env: this.environment, stdio: "inherit" });
    this.address = `http://localhost:${(await until(() => ports()[earlier]))[1]}/`;
    return this;
  }

  /** Runs the demo in place of a daemon. With no `PATH`, it finds no browser to open. */
  async startDemo() {
    const env = { ...this.environment, PATH: "", TMPDIR: this.root };
    this.daemon = spawn(ANDON, ["demo", "--browser"], { env, stdio: ["ignore", "pipe", "inherit"] });
    this.address = String(await once(this.daemon.stdout, "data")).trim();
  }

  async stop(signal = "SIGTERM") {
    if (this.daemon?.exitCode !== null || this.daemon.signalCode) return;
    this.daemon.kill(signal);
    this.daemon.kill("SIGCONT");
    await once(this.daemon, "exit");
  }

  async remove() {
    await this.stop();
    for (const client of this.clients) client.kill();
    fs.rmSync(this.root, { recursive: true, maxRetries: 5 });
  }

  andon(...parameters) {
    return execFileSync(ANDON, parameters, { env: this.environment, encoding: "utf8" });
  }

  write(file, content) {
    const whole = path.join(this.root, file);
    fs.mkdirSync(path.dirname(whole), { recursive: true });
    fs.writeFileSync(whole, content);
    return whole;
  }

  read(file) {
    const whole = path.join(this.root, file);
    return fs.existsSync(whole) ? fs.readFileSync(whole, "utf8") : "";
  }

  configure(config) {
    this.write(".config/andon/config.toml", config);
  }

  /** The config that shows `other`'s sessions as those of a machine called `name`. */
  static remote(name, other) {
    const variables = Object.entries(other.environment).map(([name, value]) => `'${name}=${value}'`);
    const link = other.write("link", `echo $$ > "$0.pid"; exec env ${variables.join(" ")} '${ANDON}' stream`);
    return `[[remotes]]\nname = "${name}"\ncommand = ["sh", ${JSON.stringify(link)}]\n`;
  }

  /** Cuts the link by which another home sees this one, for good. */
  disconnect() {
    this.write("link", "exit 1");
    process.kill(parseInt(this.read("link.pid")));
  }

  async post(route, body) {
    const reply = await fetch(this.address + route, { method: "POST", body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${route}: ${await reply.text()}`);
    return reply.text();
  }

  /** An event of the session `<project>-id`. */
  hook(project, event, fields = {}) {
    return this.post("hook", {
      session_id: `${project}-id`,
      cwd: `/home/me/src/${project}`,
      hook_event_name: event,
      ...fields,
    });
  }

  /** An event by way of `andon hook`, whose environment says more than a payload can. */
  command(project, event, fields, variables) {
    const payload = { session_id: `${project}-id`, cwd: `/home/me/src/${project}`, hook_event_name: event, ...fields };
    execFileSync(ANDON, ["hook"], { env: { ...this.environment, ...variables }, input: JSON.stringify(payload) });
  }

  /** Starts a stand-in for the client of `<project>-id`, with the file in which a client names its task. */
  client(project, title, status, waitingFor) {
    const client = spawn("sleep", ["600"], { env: this.environment });
    this.clients.push(client);
    const session = { sessionId: `${project}-id`, cwd: `/home/me/src/${project}`, name: title, nameSource: "auto" };
    const procStart = fs.readFileSync(`/proc/${client.pid}/stat`, "utf8").split(" ")[21];
    const report = { pid: client.pid, procStart, status, waitingFor, statusUpdatedAt: Date.now(), ...session };
    this.write(`.claude/sessions/${client.pid}.json`, JSON.stringify(report));
    return client;
  }

  work(project, command = "cargo test") {
    return this.hook(project, "PreToolUse", { tool_name: "Bash", tool_input: { command } });
  }

  ask(project, command = "cargo publish") {
    return this.hook(project, "PermissionRequest", { tool_name: "Bash", tool_input: { command } });
  }

  async finish(project, message = "All tests pass.") {
    await this.hook(project, "UserPromptSubmit", { prompt: "Carry on" });
    await this.hook(project, "Stop", { last_assistant_message: message });
  }
}
