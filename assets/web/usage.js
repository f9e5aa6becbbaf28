// The usage page, and the meters beside the headline.

/** @import { Account, Limit } from "./updates.d.ts" */
/** @import { Child } from "./dom.js" */

import { chart } from "./chart.js";
import { element, fill, find, set } from "./dom.js";

/** @param {Account[]} accounts */
export function showUsage(accounts) {
  const limits = accounts[0]?.limits ?? [];
  fill(find("#meters"), ...limits.map(meter));
  find("#meters").hidden = limits.length === 0;
  fill(find("#accounts"), ...accounts.map((shown) => account(shown, accounts.length > 1)));
  find("#no-usage").hidden = accounts.some(({ limits }) => limits.length > 0);
}

/** @param {Limit} limit */
function meter(limit) {
  return element("span", "meter", element("span", "", limit.label), element("b", "", limit.used), bar(limit));
}

/** @param {Limit} limit */
function bar({ percent, severity, even_pace }) {
  const tick = even_pace !== null && set(element("i", "pace"), { "--percent": even_pace, title: "An even pace" });
  const filled = percent > 0 && set(element("i", "filled"), { "--percent": Math.min(percent, 100) });
  return set(element("span", "bar", filled, tick), { "data-severity": severity });
}

/** @param {Account} account @param {boolean} named */
function account(account, named) {
  const title = element("h2", "headline", named ? `Plan usage: ${account.label}` : "Plan usage");
  const projects = account.projects.length > 0 && projectTable(account);
  const [apps, plan] = [account.apps.length > 0 && appShares(account), planFacts(account)];
  return element(
    "section",
    "account",
    element("div", "lead", element("div", "", title, element("p", "rest", account.updated))),
    account.trouble && element("p", "notice", account.trouble),
    element("div", "limits", ...account.limits.map(limitCard)),
    account.chart && card("This week", legend(), chart(account.chart)),
    element("div", "splits", projects, (apps || plan) && element("div", "stack", apps, plan)),
  );
}

/** @param {string} title @param {Child} aside @param {Child[]} content */
function card(title, aside, ...content) {
  return element("div", "card", element("div", "card-head", element("h3", "", title), aside), ...content);
}

/** @param {Limit} limit */
function limitCard(limit) {
  const outlook = set(element("span", "outlook", limit.outlook_words), { "data-kind": limit.outlook?.kind ?? null });
  const figure = element("p", "figure", element("b", "", limit.used), outlook);
  return card(limit.label, null, figure, bar(limit), element("p", "note", limit.resets));
}

function legend() {
  const keys = ["used", "projected", "even pace"].map((name) => element("span", name.replace(" ", "-"), name));
  return set(element("p", "legend", ...keys), { "aria-hidden": "true" });
}

/** @param {Account} account */
function projectTable({ projects, scan }) {
  const largest = Math.max(...projects.map(({ percent }) => percent)) || 1;
  const rows = projects.map(({ name, root, percent, week, today }) => {
    const share = element("span", "bar", set(element("i", "filled"), { "--percent": (100 * percent) / largest }));
    const cells = [share, week, today ?? "–"].map((content) => element("td", "", content));
    return element("tr", root ? "" : "others", set(element("th", "", name), { scope: "row", title: root }), ...cells);
  });
  const headings = ["Project", "Share", "Week", "Today"].map((name) => element("th", "", name));
  const table = element(
    "table",
    "",
    element("thead", "", element("tr", "", ...headings)),
    element("tbody", "", ...rows),
  );
  const note = element("p", "note", "share of the weekly limit, estimated");
  return card("By project", note, table, scan && element("p", "note", scan));
}

/** @param {Account} account */
function appShares({ apps }) {
  const parts = apps.map(({ percent }) => set(element("i", ""), { "--percent": percent }));
  const names = apps.map(({ label, share }) => element("li", "", label, element("b", "", share)));
  return card("This week by app", null, element("div", "parts", ...parts), element("ul", "apps", ...names));
}

/** @param {Account} account */
function planFacts({ plan, extra, extra_is_full }) {
  const row = (/** @type {string} */ name, /** @type {string | null} */ value, classes = "") =>
    value ? [element("dt", "", name), element("dd", classes, value)] : [];
  const rows = [...row("Plan", plan), ...row("Extra usage", extra, extra_is_full ? "full" : "")];
  return rows.length > 0 && element("div", "card", element("dl", "pairs", ...rows));
}
