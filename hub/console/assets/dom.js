// Builds the page. A string only ever becomes a text node.

// Characters that would hide or reorder the text around them.
const DECEPTIVE = /[^\P{Cc}\n\t]|\p{Cf}|\p{Zl}|\p{Zp}/gu;

export const visible = (text) =>
  String(text).replace(DECEPTIVE, (found) => `\\u{${found.codePointAt(0).toString(16)}}`);

const nodes = (children) =>
  children.flat(Infinity)
    .filter((child) => child !== undefined && child !== null && child !== false)
    .map((child) => (child instanceof Node ? child : visible(child)));

export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

// h("a.quiet", {href}, "text"). The properties may be left out.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (rest[0]?.constructor === Object) Object.assign(element, rest.shift());
  fill(element, rest);
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, children);
  return element;
}

export const button = (label, onclick, look = "") =>
  h(`button.${look}`, {type: "button", onclick}, label);
export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);
export const note = (tone, ...children) => h(`div.note.${tone}`, ...children);
export const labelled = (label, control) => h("label", h("span", label), control);
export const problem = (error) => note("bad", {role: "alert"}, sentence(error.message));

// A heading that starts with # is over numbers.
export function table(headings, rows) {
  const head = headings.map((text) => h(text[0] === "#" ? "th.number" : "th", text.replace("#", "")));
  return h("table", h("thead", h("tr", head)), h("tbody", rows));
}

export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  return h(selector, {onsubmit}, ...children);
}

export const number = (value) => Number(value).toLocaleString("en-US");
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
// A field's or a station's name keeps its small letter.
const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()).replace(/\.?$/, ".");
export const utc = (time) => `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;

export function age(time, suffix = "") {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 60_000));
  const hours = Math.floor(minutes / 60);
  const text = hours >= 48 ? `${Math.floor(hours / 24)} d` : hours > 0 ? `${hours} h`
    : `${minutes || "<1"} min`;
  return h("time", {dateTime: time, title: utc(time)}, text + suffix);
}

let fading;
export function flash(text, tone = "good") {
  const box = document.getElementById("flash");
  fill(box, note(tone, text));
  clearTimeout(fading);
  fading = setTimeout(() => fill(box), 8000);
}
