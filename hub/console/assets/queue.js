import {get, go, link, mayDecide, post} from "./api.js";
import {ask, reasonField} from "./dialog.js";
import {age, badge, button, counted, flash, form, h, labelled, number, table} from "./dom.js";

const SEARCHES = {tail: "Tail", work_order: "Work order", field: "Field", station: "Station"};

export const searchBox = (name, label, value = "", more = {}) =>
  labelled(label, h("input", {name, value, type: "search", spellcheck: false, autocomplete: "off", ...more}));

export function entryBadge({state, conflict}) {
  if (conflict) return badge("conflict", "bad");
  return state === "open" ? badge("open") : badge(state, state === "escalated" ? "warn" : "good");
}

// `filter` goes along, so that the next entry is the next of these.
export function entryTable(entries, filter) {
  const cell = (text) => h("td.id", {title: text}, text || h("span.quiet", "—"));
  return table(["Waiting", "Tail", "Work order", "What is wrong", "Station", "#Seen"], entries.map((entry) => {
    const open = h("a", {href: link("entry", {key: entry.quarantine_key, ...filter})},
      entry.conflict ? "Its corrections disagree." : entry.errors[0]?.message ?? "Its verdict is in a gap.");
    return h("tr.entry", {onclick: (event) => event.target === open || open.click()},
      h("td", entry.quarantined_at_untrusted ? h("span.quiet", "unknown") : age(entry.quarantined_at)),
      cell(entry.tail), cell(entry.work_order),
      h("td.wide", (entry.conflict || entry.state !== "open") && entryBadge(entry), open,
        entry.error_count > 1 && h("span.quiet", ` +${entry.error_count - 1} more`)),
      h("td", entry.station_id), h("td.number", number(entry.seen_count)));
  }));
}

function moveAmongEntries(key) {
  const links = [...document.querySelectorAll("tr.entry a")];
  const at = links.indexOf(document.activeElement);
  links[at < 0 ? 0 : at + (key === "j" || key === "ArrowDown" ? 1 : -1)]?.focus();
}

export const LIST_SHORTCUTS = [
  {keys: ["j", "k", "ArrowDown", "ArrowUp"], hint: "j k", label: "Move", repeats: true, run: moveAmongEntries},
  {keys: ["Enter"], label: "Open", run: () => document.querySelector("tr.entry a")?.click()},
  {keys: ["/"], label: "Search", run: () => document.querySelector("input[type=search]").select()},
];

function causeList({causes, causes_omitted: omitted, total}, {cause: chosen = "", ...search}) {
  const item = (cause, label, count, detail) =>
    h("a", {href: link("queue", {...search, cause}), ariaCurrent: cause === chosen ? "true" : null},
      h("span", label, detail), h("span.number", number(count)));
  return h("nav.causes", {ariaLabel: "Causes"},
    item("", "All causes", total),
    causes.map(({cause, count, oldest}) => item(cause, cause, count, h("small.quiet", "oldest ", age(oldest)))),
    omitted > 0 && h("p.quiet", `and ${counted(omitted, "more cause")}`));
}

async function previewRedrive(view, control) {
  control.disabled = true;
  try {
    const {tried, passed, first_passed: first} = await post("redrive", {dry_run: true});
    const act = async ({reason}) => {
      const done = await post("redrive", {dry_run: false, reason});
      flash(`Filed ${number(done.passed)} of ${counted(done.tried, "open entry", "open entries")}.`);
      view.reload();
    };
    if (!view.alive()) return;
    ask({
      title: "Re-drive every open entry",
      body: [
        h("p", h("strong", `${number(passed)} of ${counted(tried, "open entry", "open entries")}`),
          " in the whole fleet would pass today’s rules unchanged. The rest, and escalated entries, stay as they are."),
        passed > 0 && [
          h("pre", first.map((row) => row.ledger_key).join("\n"),
            passed > first.length && `\nand ${number(passed - first.length)} more`),
          reasonField("Reason (optional)", false)],
      ],
      action: `File ${counted(passed, "entry", "entries")}`,
      act: passed > 0 && act,
    });
  } catch (error) {
    flash(error.message, "bad");
  } finally {
    control.disabled = false;
  }
}

export async function queuePage(view) {
  const {after, ...filter} = view.parameters;
  const [groups, {entries, more}] =
    await Promise.all([get("causes", {...filter, cause: ""}), get("entries", {...filter, after})]);
  const filtered = Object.values(filter).some(Boolean);
  const states = ["", "open", "escalated", "conflict"].map((value) =>
    h("option", {value, selected: value === filter.state}, value || "any"));
  const list = entryTable(entries, filter);
  list.querySelector("a")?.toggleAttribute("autofocus");

  view.shortcuts.push(...LIST_SHORTCUTS);
  return [
    h("div.title", h("h1", "Queue"),
      mayDecide() && button("Re-drive all…", (event) => previewRedrive(view, event.target))),
    form("form.search", (values) => go("queue", values),
      Object.entries(SEARCHES).map(([name, label]) => searchBox(name, label, filter[name])),
      labelled("State", h("select", {name: "state"}, states)),
      h("button", "Search"),
      filter.illegible && badge("no readable tail or work order", "warn"),
      filtered && h("a", {href: link("queue")}, "Clear")),
    groups.total === 0
      ? h("p.empty", filtered ? "No open entry matches." : "Nothing is waiting.")
      : h("div.split", causeList(groups, filter), h("div",
        entries.length > 0 ? list : h("p.empty", "None is left here."),
        h("div.actions",
          after && h("a", {href: link("queue", filter)}, "← Oldest"),
          more && h("a", {href: link("queue", {...filter, after: entries.at(-1).quarantine_key})}, "Newer →")))),
  ];
}
