// The usage page, and the meters beside the headline.

/** @import { Account, Limit } from "./updates.d.ts" */
/** @import { Child } from "./dom.js" */

import { chart } from "./chart.js";
import { element, fill, find, set } from "./dom.js";
import { shortenAmong } from "./shorten.js";
import { date, local, midnight, timeOfDay, weekday } from "./times.js";

/** @param {Account[]} accounts */
export function showUsage(accounts) {
  const metered = accounts.filter(({ limits }) => limits.length > 0);
  const name = shortenAmong(metered.map(({ label }) => label));
  const meters = (/** @type {Account} */ { label, limits, chief }) => {
    const shown = metered.length > 1 ? chief.map((place) => limits[place]) : limits;
    const owner = accounts.length > 1 && name(element("span", "owner"), label);
    return element("span", "meters", owner, ...shown.map(meter));
  };
  fill(find("#meters"), ...metered.map(meters));
  find("#meters").hidden = metered.length === 0;
  fill(find("#accounts"), ...accounts.map(account));
  find("#no-usage").hidden = metered.length > 0 || accounts.some(({ projects }) => projects.length > 0);
}

/** @param {Limit} limit */
function meter(limit) {
  const isNews = limit.age || ["runs_out", "reset"].includes(limit.outlook?.kind ?? "");
  const parts = [
    element("span", "", limit.label),
    element("b", "", limit.used),
    bar(limit),
    isNews && outlook(limit, "news"),
  ];
  return element("span", "meter", ...parts);
}

/** An old reading has its age in place of a forecast. @param {Limit} limit @param {string} classes */
function outlook({ age, outlook, outlook_words }, classes) {
  return set(element("span", classes, age ?? local(outlook_words)), { "data-kind": outlook?.kind ?? null });
}

/** @param {Limit} limit */
function bar({ percent, severity, even_pace }) {
  const tick = even_pace !== null && set(element("i", "pace"), { "--percent": even_pace, title: "An even pace" });
  const filled = percent > 0 && set(element("i", "filled"), { "--percent": Math.min(percent, 100) });
  return set(element("span", "bar", filled, tick), { "data-severity": severity });
}

/** @param {Account} account */
function account(account) {
  const title = element("h2", "headline", account.label);
  const projects = account.projects.length > 0 && projectTable(account);
  const [apps, plan] = [account.apps.length > 0 && appShares(account), planFacts(account)];
  return element(
    "section",
    "account",
    element("div", "lead", element("div", "", title, element("p", "rest", account.updated ?? whyNoLimits(account)))),
    account.trouble && element("p", "notice", account.trouble),
    element("div", "limits", ...account.limits.map(limitCard)),
    account.chart && card("This week", legend(), chart(account.chart, account.label)),
    element("div", "splits", projects, (apps || plan) && element("div", "stack", apps, plan)),
  );
}

/** @param {Account} account */
function whyNoLimits({ plan }) {
  return plan ? "The plan's limits have not been read yet." : "No plan limits are known. An API key has none.";
}

/** @param {string} title @param {Child} aside @param {Child[]} content */
function card(title, aside, ...content) {
  return element("div", "card", element("div", "card-head", element("h3", "", title), aside), ...content);
}

/** @param {Limit} limit */
function limitCard(limit) {
  const figure = element("p", "figure", element("b", "", limit.used), outlook(limit, "outlook"));
  const resets = limit.outlook?.kind === "reset" ? "nothing read since" : local(limit.resets);
  return card(limit.label, null, figure, bar(limit), element("p", "note", resets));
}

function legend() {
  const keys = ["used", "projected", "even pace"].map((name) => element("span", name.replace(" ", "-"), name));
  return set(element("p", "legend", ...keys), { "aria-hidden": "true" });
}

/** @param {Account} account */
function projectTable({ projects, days, today_began, scan }) {
  const largest = Math.max(...projects.map(({ percent }) => percent)) || 1;
  const shorten = shortenAmong(projects.map(({ name }) => name));
  const rows = projects.map(({ name, root, percent, week, today, tokens }) => {
    const filled = percent > 0 && set(element("i", "filled"), { "--percent": (100 * percent) / largest });
    const figures = days ? [week, tokens] : [week, today ?? "–", tokens];
    const cells = [element("span", "bar", filled), ...figures].map((content) => element("td", "", content));
    const heading = element("th", "", set(shorten(element("span", ""), name), { title: root }));
    return element("tr", root ? "" : "others", set(heading, { scope: "row" }), ...cells);
  });
  // The figures are those of the command and the boards, so a viewer in another zone is told when their day began.
  const isOwnDay = today_began === midnight(today_began, 0);
  const day = isOwnDay ? "Today" : `Since ${weekday(today_began)} ${timeOfDay(today_began)}`;
  const columns = ["Project", "", ...(days ? ["Share"] : ["Week", day]), "Tokens"];
  const headings = columns.map((name) => element(name ? "th" : "td", "", name));
  const table = element(
    "table",
    "",
    element("thead", "", element("tr", "", ...headings)),
    element("tbody", "", ...rows),
  );
  const note = element(
    "p",
    "note",
    days ? `last ${days} days, weighted by price` : "share of the weekly limit, estimated",
  );
  return card("By project", note, table, scan && element("p", "note", scan));
}

/** @param {Account} account */
function appShares({ apps, fetched }) {
  const parts = apps.map(({ percent }) => set(element("i", ""), { "--percent": percent }));
  const names = apps.map(({ label, share }) => element("li", "", label, element("b", "", share)));
  const age = fetched && element("p", "note", fetched);
  return card("This week by app", age, element("div", "parts", ...parts), element("ul", "apps", ...names));
}

/** @param {Account} account */
function planFacts({ plan, extra, extra_is_full, fetched }) {
  const row = (/** @type {string} */ name, /** @type {string | null} */ value, classes = "") =>
    value ? [element("dt", "", name), element("dd", classes, value)] : [];
  const named = plan && (plan.since ? `${plan.name}, since ${date(plan.since)}` : plan.name);
  const spent = extra && (fetched ? `${extra} (${fetched})` : extra);
  const rows = [...row("Plan", named), ...row("Extra usage", spent, extra_is_full ? "full" : "")];
  return rows.length > 0 && element("div", "card", element("dl", "pairs", ...rows));
}
