import {get, link, mayDecide, post} from "./api.js";
import {ask, reasonField} from "./dialog.js";
import {age, badge, button, counted, fill, flash, h, labelled, note, number, problem, svg, table, utc} from "./dom.js";

const REFRESH_MS = 3000;
const COMMAND_POLL_MS = 500;

// The dashed line is the most violations that the halt window allows.
function ratePlot({violations, window}) {
  const [width, height, margin] = [140, 26, 3];
  const top = Math.max(1, window.allowed * 1.2, ...violations);
  const y = (value) => height - margin - ((height - 2 * margin) * value) / top;
  const values = violations.length > 1 ? violations : [window.violations, window.violations];
  const x = (index) => margin + ((width - 2 * margin) * index) / (values.length - 1);
  const tone = window.violations > window.allowed ? "bad" : window.violations > window.allowed / 2 ? "warn" : "";
  return svg("svg", {class: `plot ${tone}`, width, height, role: "img"},
    svg("title", {}, `Violations in the halt window, at its last ${counted(violations.length, "report")}`),
    svg("line", {x1: 0, x2: width, y1: y(window.allowed), y2: y(window.allowed)}),
    svg("polyline", {points: values.map((value, index) => `${x(index)},${y(value)}`).join(" ")}),
    svg("circle", {cx: width - margin, cy: y(values.at(-1)), r: 2.5}));
}

function stateBadges(station) {
  if (station.revoked) return badge("revoked");
  return [
    station.state === "halted" && badge("halted", "bad"),
    !station.online ? badge("offline", "warn") : station.state !== "halted" && badge(station.state, "good"),
  ];
}

const count = (value) => h(value ? "td.number" : "td.number.quiet", number(value));

function stationRow(station) {
  const {station_id: id, window} = station;
  return h("tr",
    h("td", h("a", {href: link("queue", {station: id})}, id), " ", h("span.quiet", station.groups.join(", "))),
    h("td", stateBadges(station)),
    h("td", station.last_heard ? age(station.last_heard, " ago") : h("span.quiet", "never")),
    count(station.open_entries), count(station.held), count(station.unsynced),
    h("td", station.rules_title, " ", h("code.quiet", {title: station.rules ?? ""}, station.rules?.slice(0, 8))),
    h("td.rate", window && [ratePlot(station), `${number(window.violations)} in ${number(window.records)}`,
      h("span.quiet", ` · halts above ${number(window.allowed)}`)]));
}

async function followResume(command) {
  const id = command.station_id;
  while (["queued", "sent"].includes(command.state)) {
    await new Promise((resolve) => setTimeout(resolve, COMMAND_POLL_MS));
    command = await get(`commands/${command.id}`);
  }
  dispatchEvent(new Event("alertschanged"));
  if (command.state !== "done") return flash(`${id} did not resume: ${command.error ?? command.state}`, "bad");
  const last = command.rows?.at(-1);
  if (last?.state === "halted") return flash(`${id} resumed, and halted again: ${last.halt.cause}`, "warn");
  flash(`${id} is scanning again.`);
}

function askResume(station, refresh) {
  const {station_id: id, held} = station;
  ask({
    title: `Resume ${id}`,
    body: [
      h("p", station.halt.cause),
      held > 0 && h("p.quiet", `It will judge ${counted(held, "held record")}, which may halt it again.`),
      !station.online && note("warn", "It is offline. It will resume when it next connects."),
      reasonField("What was put right?"),
      held > 0 && labelled("Records to let past the rate check (they are still judged)",
        h("input", {name: "ignore_rate", type: "number", min: 0, value: 0})),
    ],
    action: "Resume",
    async act({reason, ignore_rate: ignored}) {
      const command = await post(`stations/${id}/resume`,
        {halt_id: station.halt.id, reason, ignore_rate: Number(ignored ?? 0)});
      refresh();
      if (station.online) followResume(command).then(refresh, (error) => flash(error.message, "bad"));
    },
  });
}

const mayResume = (station) => mayDecide() && station.halt.id;

function haltCard(station, refresh) {
  const {halt, pending_commands: pending} = station;
  const facts = [
    halt.at ? `Since ${utc(halt.at)}` : "This stop lifts itself when its cause is gone",
    halt.by && `halted by ${halt.by}`,
    station.held > 0 && `${counted(station.held, "record")} held`,
    pending > 0 && `${counted(pending, "command")} on the way`,
  ];
  return h("div.halt",
    h("div", h("strong", `${station.station_id} is halted`), h("p", halt.cause),
      h("p.quiet", facts.filter(Boolean).join(" · "))),
    h("a", {href: link("queue", {station: station.station_id})}, "See its entries"),
    mayResume(station) && button("Resume…", () => askResume(station, refresh), "primary"));
}

const urgency = (station) => (station.revoked ? 3 : station.halt ? 0 : station.online ? 2 : 1);
const haltedAmong = (stations) => stations.filter((station) => urgency(station) === 0);

function fleetView(stations, refresh) {
  if (stations.length === 0) {
    return h("p.empty", "No station is enrolled yet. On the hub: ", h("code", "redtag-hub enroll NAME --out FOLDER"));
  }
  const halted = haltedAmong(stations);
  const offline = stations.filter((station) => !station.online && !station.revoked);
  return [
    h("p.quiet", `${counted(stations.length, "station")} · ${halted.length} halted · ${offline.length} offline`),
    halted.map((station) => haltCard(station, refresh)),
    table(["Station", "State", "Heard", "#Open", "#Held", "#Unsynced", "Rules", "Violations in the halt window"],
      [...stations].sort((left, right) => urgency(left) - urgency(right)).map(stationRow)),
  ];
}

export async function fleetPage(view) {
  const [content, failure] = [h("div"), h("div")];
  let stations;
  const load = async () => {
    ({stations} = await get("fleet"));
    // Drawing it again would take the keyboard's place from whoever is tabbing through it.
    const focused = [...content.querySelectorAll("a, button")].indexOf(document.activeElement);
    fill(failure);
    fill(content, fleetView(stations, refresh));
    content.querySelectorAll("a, button")[focused]?.focus({preventScroll: true});
  };
  const refresh = () => load().catch((error) =>
    fill(failure, problem({message: `${error.message}; what you see may be out of date`})));
  const poll = async () => {
    if (!view.alive()) return;
    if (!document.hidden) await refresh();
    setTimeout(poll, REFRESH_MS);
  };
  await load();
  setTimeout(poll, REFRESH_MS);

  const resumeFirst = () => {
    const station = haltedAmong(stations).find(mayResume);
    if (station) askResume(station, refresh);
  };
  if (mayDecide()) view.shortcuts.push({keys: ["r"], label: "Resume", run: resumeFirst});
  return [h("h1", "Fleet"), failure, content];
}
