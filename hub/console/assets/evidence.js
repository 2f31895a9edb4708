// What an entry rests on: the page, the scanner's bytes, and what has happened since.

import {counted, fill, h, number, table, utc} from "./dom.js";

const WHY_NO_IMAGE = {
  none: "The scanner gave no page with this record.",
  missing: "The hub has no image of this page. The station may not have sent it yet, or was given only its hash.",
  download: "A browser cannot safely show this kind of file here.",
};
const HISTORY_SHOWN = 30;

// Outlines the failing fields, where the engine said where it read them.
function outlines(entry, {naturalWidth: width, naturalHeight: height}) {
  const reading = JSON.parse(entry.reading ?? "{}");
  return entry.error_locations.map((location) => reading[location]?.box).filter(Array.isArray).map((box) => {
    const [left, top, across, down] = box.map((pixels, index) => `${(100 * pixels) / (index % 2 ? height : width)}%`);
    const outline = h("span.outline");
    Object.assign(outline.style, {left, top, width: across, height: down});
    return outline;
  });
}

export function pageImage(entry) {
  const href = `/api/v1/pages/${entry.source_page_hash}`;
  if (entry.page_image !== "inline") {
    return h("p.empty", WHY_NO_IMAGE[entry.page_image], " ",
      entry.page_image === "download" && h("a", {href, download: ""}, "Download the page"),
      entry.page_image === "missing" && h("code", entry.source_page_hash.slice(0, 16)));
  }
  const image = h("img", {
    src: href, alt: "The scanned page",
    onload: () => sheet.append(...outlines(entry, image)),
    onerror: () => fill(frame, h("p.empty", "The image is damaged and cannot be shown. ", h("a", {href, download: ""}, "Download it"))),
  });
  const sheet = h("div.sheet", {onclick: () => sheet.classList.toggle("zoomed")}, image);
  const frame = h("div.frame", sheet);
  return frame;
}

export function rawText(entry) {
  const escaped = (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const text = entry.payload ?? atob(entry.payload_base64).replace(/[^\n -~]/g, escaped);
  return [
    h("div.title", h("h2", "As scanned", entry.format && ` (${entry.format})`),
      h("a", {href: `/api/v1/entries/${entry.quarantine_key}/payload`, download: ""}, "Exact bytes")),
    h("pre.raw", text),
  ];
}

const KINDS = {seen_again: "seen again", correction_failed: "correction failed", redriven: "corrected"};

function historyRow(event) {
  const overridden = event.kind === "redriven" && event.errors;
  const file = (event.file ?? "-") === "-" ? "input" : event.file;
  const source = event.line && `${file}, line ${event.line}${event.job ? `, job ${event.job}` : ""}`;
  return h("tr",
    h("td", utc(event.at), event.at_untrusted && " (clock in doubt)"),
    h("td", overridden ? "accepted as written" : KINDS[event.kind] ?? event.kind),
    h("td", event.by ?? event.station_id),
    h("td.wide", source || event.reason, event.records?.map((record) => h("pre", record.fields ?? record.payload))));
}

// Of a long run of sightings, only the latest.
export function history({history: events, history_omitted: omitted}) {
  const shown = events.filter((event, index) => event.kind !== "seen_again" || index >= events.length - HISTORY_SHOWN);
  const hidden = omitted + events.length - shown.length;
  return [
    h("h2", "History"),
    table(["When", "What", "Who", ""], shown.map(historyRow)),
    hidden > 0 && h("p.quiet", `${counted(hidden, "earlier sighting")} not shown.`),
  ];
}

export const sightings = ({stations}) =>
  stations.map((each) => `${each.station_id}${each.seen_count > 1 ? ` (${number(each.seen_count)} times)` : ""}`).join(", ");
