import {get, go, link, mayDecide, post, request, withQuery} from "./api.js";
import {ask, reasonField} from "./dialog.js";
import {age, badge, button, counted, fill, flash, form, h, labelled, note, problem, table} from "./dom.js";
import {LIST_SHORTCUTS, entryTable, searchBox} from "./queue.js";
import {leaves, parse, print, shown} from "./record.js";

const AUDITS = {report: "Report", csv: "CSV", bundle: "Bundle"};

// "Nothing is open" is a promise only when the hub has heard everything.
function answer({entries, more, doubtful_stations: doubtful, illegible_entries: illegible, lines}, subject) {
  if (entries.length > 0) {
    const count = `${more ? "More than " : ""}${counted(entries.length, "entry is", "entries are")}`;
    return note("bad", h("strong", `${count} open for ${subject}`), ", or for something that reads like it.");
  }
  if (doubtful.length > 0 || illegible > 0) {
    return note("warn", h("strong", `The hub knows of nothing open for ${subject}`), ", but it cannot be sure.");
  }
  return lines.length === 0
    ? note("warn", h("strong", `The hub has no record of ${subject}.`), " Check the spelling.")
    : note("good", h("strong", `Nothing is open for ${subject}.`), " Every station is online and has nothing more to send.");
}

function doubts({doubtful_stations: stations, illegible_entries: illegible}) {
  const reasons = (station) => [
    !station.online && (station.last_heard ? ["was last heard ", age(station.last_heard, " ago")] : "has never reported"),
    station.unsynced > 0 && `has ${counted(station.unsynced, "event")} still to send`,
    station.held > 0 && `holds ${counted(station.held, "record")} not yet judged`,
    station.gaps > 0 && `has ${counted(station.gaps, "gap")} in its history`,
  ].filter(Boolean).flatMap((reason, index) => [index > 0 && ", and ", reason]);
  return (stations.length > 0 || illegible > 0) && [
    h("h2", "Where there may be more"),
    h("ul.doubts",
      illegible > 0 && h("li", h("a", {href: link("queue", {illegible: 1})}, counted(illegible, "open entry", "open entries")),
        " with no readable tail or work order"),
      stations.map((station) => h("li", h("strong", station.station_id), " ", reasons(station)))),
  ];
}

function askChange(view, line, action, verb, body) {
  ask({
    title: `${verb} line ${line.line}`,
    body: [body, reasonField()],
    action: verb,
    async act(values) {
      const reply = await post(`lines/${line.line}/${action}`, values);
      flash(`Line ${line.line} is ${reply.outcome}${reply.replaced_by ? ` by line ${reply.replaced_by}` : ""}.`);
      view.reload();
    },
  });
}

function lineRow(view, line) {
  const record = parse(line.text);
  const live = line.standing === "live";
  const change = (action, verb, body) => button(`${verb}…`, () => askChange(view, line, action, verb, body()), "plain");
  const values = record?.children ? leaves(record) : [];
  const inKey = line.ledger_key.split(":");
  const details = values.filter(({location, node}) =>
    !(["work_order_id", "aircraft_registration"].includes(location) && inKey.includes(shown(print(node)))));
  return h(live ? "tr" : "tr.struck",
    h("td.number", line.line), h("td.id", {title: line.ledger_key}, line.ledger_key),
    h("td.wide", details.map(({location, node}) => h("span.pair", h("span.quiet", location), " ", shown(print(node))))),
    h("td", line.station_id),
    h("td", line.override && badge("override", "warn"), !live && badge(line.standing)),
    h("td", mayDecide() && (live ? [
      change("amend", "Amend", () => labelled("The record that supersedes it",
        h("textarea", {name: "record", rows: 10, spellcheck: false, value: record ? print(record, "  ") : line.text}))),
      change("recall", "Recall", () => h("p", "It leaves the ledger, with nothing in its place.")),
    ] : change("restore", "Restore", () => h("p", "It becomes a live line again.")))));
}

function ledger(view, scope, {lines, more_lines: more}) {
  return [
    h("h2", "Ledger lines, newest first"),
    lines.length === 0 ? h("p.empty", "None.")
      : table(["#Line", "Ledger key", "Record", "Filed by", "", ""], lines.map((line) => lineRow(view, line))),
    h("div.actions",
      view.parameters.before && h("a", {href: link("aircraft", scope)}, "← Newest"),
      more && h("a", {href: link("aircraft", {...scope, before: lines.at(-1).line})}, "Older →")),
  ];
}

function auditForm(scope, subject) {
  const status = h("div");
  const [from, to] = [h("input", {type: "date"}), h("input", {type: "date"})];
  const download = async (format, control) => {
    control.disabled = true;
    fill(status, h("p.quiet", "Reading the journals…"));
    try {
      const response = await request("GET", withQuery("audit", {...scope, from: from.value, to: to.value, format}));
      const href = URL.createObjectURL(await response.blob());
      h("a", {href, download: response.headers.get("Content-Disposition").match(/"(.*)"/)[1]}).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      fill(status);
    } catch (error) {
      fill(status, problem(error));
    }
    control.disabled = false;
  };
  return [
    h("h2", subject ? `Audit trail of ${subject}` : "Audit trail of a period"),
    h("div.search", labelled("From (UTC)", from), labelled("To", to),
      Object.entries(AUDITS).map(([format, label]) => button(label, (event) => download(format, event.target)))),
    status,
  ];
}

export async function aircraftPage(view) {
  const {tail, work_order, before} = view.parameters;
  const scope = {tail, work_order};
  const subject = [tail, work_order].filter(Boolean).join(" on ");
  const found = subject && await get("aircraft", {...scope, before});
  view.shortcuts.push(...LIST_SHORTCUTS);
  return [
    h("h1", "Aircraft"),
    form("form.search", (values) => go("aircraft", values),
      searchBox("tail", "Tail", tail, {autofocus: !subject}), searchBox("work_order", "Work order", work_order),
      h("button.primary", "Is anything open?")),
    found ? [
      answer(found, subject),
      found.entries.length > 0 && entryTable(found.entries, scope),
      found.more && h("div.actions", h("a", {href: link("queue", scope)}, "All of them, in the queue →")),
      doubts(found),
    ] : h("p.empty", "Give a tail or a work order, to see what is still open for it and what has been filed."),
    auditForm(scope, subject),
    Boolean(found) && ledger(view, scope, found),
  ];
}
