import {get, link, mayDecide, post} from "./api.js";
import {ask, reasonField} from "./dialog.js";
import {age, badge, button, h, table} from "./dom.js";

function alertRow(view, alert) {
  const acknowledge = () => ask({
    title: "Acknowledge this alert",
    body: [h("p", alert.message), reasonField()],
    action: "Acknowledge",
    act: ({reason}) => post("alerts/acknowledge", {id: alert.id, reason}).then(view.reload),
  });
  const href = alert.quarantine_key ? link("entry", {key: alert.quarantine_key})
    : alert.station_id ? link("fleet") : alert.kind.startsWith("entry") && link("queue");
  return h("tr",
    h("td", badge(alert.severity, alert.severity === "critical" ? "bad" : "warn")),
    h("td", alert.raised_at && age(alert.raised_at, " ago")),
    h("td.wide", href ? h("a", {href}, alert.message) : alert.message),
    h("td", alert.can_acknowledge && mayDecide() && button("Acknowledge…", acknowledge, "plain")));
}

export async function alertsPage(view) {
  const {alerts} = await get("alerts");
  dispatchEvent(new Event("alertschanged"));
  return [
    h("h1", "Alerts"),
    alerts.length === 0 ? h("p.empty", "No alerts.")
      : table(["Severity", "Raised", "What", ""], alerts.map((alert) => alertRow(view, alert))),
  ];
}
