import {get, go, link, mayDecide, post} from "./api.js";
import {ask, reasonField} from "./dialog.js";
import {button, fill, flash, h, note, problem, utc} from "./dom.js";
import {Editor} from "./editor.js";
import {history, pageImage, rawText, sightings} from "./evidence.js";
import {entryBadge} from "./queue.js";

const DISMISSALS = ["Not a record", "Rescanned", "Returned to the mechanic"];

// After the last it starts again, with any that were skipped.
async function goToNext(view) {
  const {key, ...filter} = view.parameters;
  const firstOf = async (after) =>
    (await get("entries", {...filter, after})).entries.find((entry) => !entry.quarantine_key.startsWith(key));
  const next = await (async () => (await firstOf(key)) ?? firstOf())().catch(() => undefined);
  if (view.alive()) next ? go("entry", {key: next.quarantine_key, ...filter}) : go("queue", filter);
}

const errorList = (entry) => h("ul", entry.errors.map((error) => h("li", error.message)));

function askDismiss(decide) {
  const choices = DISMISSALS.map((value, index) =>
    h("label.choice", h("input", {type: "radio", name: "why", value, required: true}), h("kbd", index + 1), value));
  const dialog = ask({
    title: "Dismiss this entry",
    body: [h("p.quiet", "Nothing is filed. Its evidence is kept."), choices, reasonField("Note (optional)", false)],
    action: "Dismiss",
    act: ({why, reason}) => decide("dismiss", {reason: reason ? `${why}: ${reason}` : why}, () => "Dismissed."),
  });
  dialog.onkeydown = (event) => {
    if (event.target.type === "radio") choices[event.key - 1]?.firstChild.click();
  };
}

function askAccept(entry, decide) {
  ask({
    title: "Accept as written",
    body: [
      h("p", "The record is filed as it was scanned, without your edits. The ledger marks it as your override of:"),
      errorList(entry), reasonField("Why is it right as it stands?"),
    ],
    action: "Accept as written",
    act: (values) => decide("accept", values, (reply) => `Filed as written under ${reply.ledger_key}.`),
  });
}

function correctionPanel(view, entry, decide) {
  const failure = h("div");
  let busy = false;
  const file = async () => {
    if (busy) return;
    busy = true;
    try {
      if (!(await editor.check())) return editor.focus();
      await decide("correct", {records: editor.records()}, (reply) => `Filed under ${reply.ledger_key}.`);
    } catch (error) {
      fill(failure, problem(error), error.code === "stale" && button("Show it as it is now", view.reload));
    } finally {
      busy = false;
    }
  };
  const editor = new Editor(entry, file);
  const [dismiss, accept] = [() => askDismiss(decide), () => askAccept(entry, decide)];
  view.shortcuts.push(
    {keys: [..."123456789"], hint: "1–9", label: "Pick", run: (key) => editor.pick(Number(key))},
    {keys: ["e"], label: "Edit", run: () => editor.focus()},
    {keys: ["Enter"], label: "File, next", run: file},
    {keys: ["d"], label: "Dismiss", run: dismiss},
    {keys: ["w"], label: "Accept as written", run: accept});
  return [
    entry.rules_problem && problem({message: entry.rules_problem}),
    entry.errors.filter(({location}) => location === "").map(({message}) => note("bad", message)),
    editor.element, failure,
    h("div.actions", button("File correction", file, "primary"), button("Dismiss…", dismiss),
      button("Accept as written…", accept)),
  ];
}

function closedPanel(entry, decide) {
  const keep = ({correction}) => ask({
    title: `Keep correction ${correction}`,
    body: [h("p", "The others are set aside, and their lines withdrawn from the ledger."), reasonField()],
    action: "Keep it",
    act: ({reason}) => decide("settle", {correction, reason}, () => "Settled."),
  });
  return [
    entry.corrections.length > 1 && entry.conflict && note("bad", "Its corrections disagree. One must be chosen."),
    h("h2", "What was wrong"), errorList(entry),
    entry.corrections.map((correction) => [
      h("div.title", h("h2", `Correction ${correction.correction}: ${correction.ruling.replace("_", " ")}`),
        entry.conflict && mayDecide() && button("Keep this one…", () => keep(correction))),
      h("pre", correction.records.join("\n")),
    ]),
  ];
}

export async function entryPage(view) {
  const {key = "", ...filter} = view.parameters;
  const entry = await get(`entries/${encodeURIComponent(key)}`);
  const decide = async (action, body, tell) => {
    flash(tell(await post(`entries/${entry.quarantine_key}/${action}`, {version: entry.version, ...body})));
    await goToNext(view);
  };
  // An entry whose correction was lost in a gap takes one again.
  const open = ["open", "escalated"].includes(entry.state) || (entry.conflict && entry.corrections.length === 0);
  const panel = open && mayDecide() ? correctionPanel(view, entry, decide) : closedPanel(entry, decide);
  const zoom = () => document.querySelector(".sheet")?.click();
  const pictured = entry.page_image === "inline";
  if (pictured) view.shortcuts.push({keys: ["z"], label: "Zoom", run: zoom});
  view.shortcuts.push(
    {keys: ["j"], label: "Skip", run: () => goToNext(view)},
    {keys: ["Escape"], hint: "Esc", label: "Back", run: () => go("queue", filter)});

  const {tail, work_order: order} = entry;
  return [
    h("div.title",
      h("h1", [tail, order].filter(Boolean).join(" · ") || "Unreadable record", " ", entryBadge(entry)),
      (tail || order) && h("a", {href: link("aircraft", order ? {work_order: order} : {tail})}, "Its ledger lines"),
      button("Skip →", () => goToNext(view))),
    h("p.quiet", `Quarantined ${utc(entry.quarantined_at)} on ${sightings(entry)} · key `,
      h("code", {title: entry.quarantine_key}, entry.quarantine_key.slice(0, 12)), " · rules ",
      h("code", {title: entry.rules}, entry.rules.slice(0, 8))),
    h("div.halves", h("section", pageImage(entry), !pictured && rawText(entry)),
      h("div", h("section.card", panel), pictured && rawText(entry), history(entry))),
  ];
}
