// Signs in, and shows the page that the address names. A page is an async function of a `view`,
// and returns its content.

import {aircraftPage} from "./aircraft.js";
import {alertsPage} from "./alerts.js";
import {get, go, link, post, request, session} from "./api.js";
import {badge, button, fill, flash, form, h, labelled, problem} from "./dom.js";
import {entryPage} from "./entry.js";
import {fleetPage} from "./fleet.js";
import {queuePage} from "./queue.js";
import {usersPage} from "./users.js";

const PAGES = new Map([
  ["fleet", {title: "Fleet", key: "f", render: fleetPage}],
  ["queue", {title: "Queue", key: "q", render: queuePage}],
  ["aircraft", {title: "Aircraft", key: "a", render: aircraftPage}],
  ["alerts", {title: "Alerts", render: alertsPage}],
  ["users", {title: "Users", role: "admin", render: usersPage}],
  ["entry", {title: "Entry", under: "queue", render: entryPage}],
]);
const ALERTS_EVERY_MS = 15_000;

const [page, nav, who, footer] = ["page", "nav", "who", "keys"].map((id) => document.getElementById(id));
const alertCount = h("span");
let current;

function startView(parameters) {
  const view = {
    parameters,
    // {keys: [names], label, run}. `run` is given the key.
    shortcuts: [],
    alive: () => current === view,
    reload: show,
  };
  return (current = view);
}

function present(content, view) {
  fill(page, content);
  page.ariaBusy = false;
  scrollTo(0, 0);
  page.querySelector("[autofocus]")?.focus();
  fill(footer, view.shortcuts.map(({keys, hint, label}) =>
    h("span", h("kbd", hint ?? keys[0]), label)));
  view.shown = true;
}

async function show() {
  if (!session.name) return;
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const shown = PAGES.get(name) ?? PAGES.get("fleet");
  const view = startView(Object.fromEntries(new URLSearchParams(query)));
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.title = `${shown.title} · redtag`;
  showNav(PAGES.get(shown.under) ?? shown);
  page.ariaBusy = true;
  const content = await shown.render(view).catch((error) =>
    [h("h1", shown.title), problem(error), button("Try again", show)]);
  for (const [target, {key, title}] of PAGES) {
    if (key) view.shortcuts.push({keys: [key], label: title, run: () => go(target)});
  }
  if (view.alive()) present(content, view);
}

function showNav(active) {
  const listed = [...PAGES].filter(([, each]) => !each.under && (each.role ?? session.role) === session.role);
  fill(nav, listed.map(([name, each]) =>
    h("a", {href: link(name), ariaCurrent: each === active ? "page" : null},
      each.title, name === "alerts" && alertCount)));
}

async function countAlerts() {
  if (!session.name) return;
  const {alerts} = await get("alerts").catch(() => ({}));
  const critical = alerts?.some((alert) => alert.severity === "critical");
  fill(alertCount, alerts?.length !== 0 && badge(alerts?.length ?? "?", critical ? "bad" : "warn"));
}

function enter(user) {
  Object.assign(session, user);
  const leave = () => request("DELETE", "session").then(showSignIn, (error) =>
    error.code === "unauthenticated" ? showSignIn() : flash(error.message, "bad"));
  fill(who, h("span", session.name), h("span.quiet", session.role), button("Sign out", leave, "plain"));
  countAlerts();
  show();
}

function showSignIn() {
  for (const key of Object.keys(session)) delete session[key];
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(nav);
  fill(who);
  document.title = "Sign in · redtag";
  const failure = h("div");
  const submit = (values) => post("session", values).then(enter, (error) => fill(failure, problem(error)));
  present(form("form.card.sign-in", submit,
    h("h1", "Sign in"),
    labelled("Name", h("input", {name: "name", required: true, autofocus: true, autocomplete: "username"})),
    labelled("Password",
      h("input", {name: "password", type: "password", required: true, autocomplete: "current-password"})),
    failure,
    h("button.primary", "Sign in"),
    h("p.quiet", "No account? On the hub: ", h("code", "redtag-hub user add")),
  ), startView({}));
}

function onKey(event) {
  const {key, target} = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target.matches("input, textarea, select")) return key === "Escape" && target.blur();
  if (key === "Enter" && target.matches("a, button, summary")) return;
  const shortcut = current?.shown && current.shortcuts.find(({keys}) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  // A key that is held down must not decide one entry after another.
  if (!event.repeat || shortcut.repeats) shortcut.run(key);
}

addEventListener("keydown", onKey);
addEventListener("hashchange", show);
addEventListener("signedout", () => session.name && showSignIn());
addEventListener("alertschanged", countAlerts);
setInterval(countAlerts, ALERTS_EVERY_MS);
get("session").then(enter, showSignIn);
