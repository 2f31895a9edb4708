// The form in which an entry is corrected. The hub judges it as it changes.

import {post} from "./api.js";
import {button, counted, fill, h, note, problem} from "./dom.js";
import {leaves, parse, print, shown, spelt} from "./record.js";

const CHECK_AFTER_MS = 150;
const NUMBERED_CANDIDATES = 9;
// A record with more values than this is easier to mend as text.
const MAX_ROWS = 200;

const fitsForm = (tree) => tree?.children && !tree.isList && leaves(tree).length <= MAX_ROWS;

export class Editor {
  #entry;
  #tree;
  #rows = [];
  #text;
  #candidates = [];
  #timer;
  #checks = 0;
  #body = h("div");
  #verdict = h("div.verdict", {ariaLive: "polite"});
  #switch = button("", () => this.toggle(), "plain");

  constructor(entry, onEnter) {
    this.#entry = entry;
    const original = entry.fields ?? entry.payload ?? "";
    const tree = parse(original);
    // Where nothing could be read, the person types the record in from the page.
    if (tree && tree.children && !fitsForm(tree)) this.#showText(original);
    else this.#showForm(fitsForm(tree) ? tree : {children: []});

    const onkeydown = (event) => {
      if (event.key !== "Enter" || event.repeat || event.isComposing) return;
      if (event.target.matches("input") || event.ctrlKey || event.metaKey) onEnter();
    };
    this.element = h("div", {onkeydown}, h("div.title", h("h2", "Correction"), this.#switch), this.#body, this.#verdict);
    this.check();
  }

  // Each as text. A list is several records.
  records() {
    if (this.#tree) return [print(this.#tree)];
    const tree = parse(this.#text.value);
    return tree?.isList && tree.children.length > 0 ? tree.children.map((child) => print(child)) : [this.#text.value];
  }

  pick(number) {
    this.#candidates[number - 1]?.();
  }

  focus() {
    const control = this.#body.querySelector(".failing input") ?? this.#body.querySelector("input, textarea");
    control?.focus();
    if (this.#tree) control?.select();
  }

  toggle() {
    if (this.#tree) {
      this.#showText(print(this.#tree, "  "));
    } else {
      const tree = parse(this.#text.value);
      if (!fitsForm(tree)) return fill(this.#verdict, note("warn", "The form can show only one JSON object."));
      this.#showForm(tree);
    }
    this.check();
  }

  // Resolves to whether the record, as it now stands, passes.
  async check() {
    clearTimeout(this.#timer);
    const turn = ++this.#checks;
    try {
      const verdict = await post(`entries/${this.#entry.quarantine_key}/check`, {records: this.records()});
      if (turn === this.#checks) this.#showVerdict(verdict);
      return verdict.valid && turn === this.#checks;
    } catch (error) {
      fill(this.#verdict, problem(error));
      return false;
    }
  }

  #changed() {
    ++this.#checks;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.check(), CHECK_AFTER_MS);
  }

  #showText(value) {
    [this.#tree, this.#rows, this.#candidates] = [undefined, [], []];
    this.#text = h("textarea", {value, rows: 12, spellcheck: false, ariaLabel: "Record", oninput: () => this.#changed()});
    fill(this.#body, this.#text, h("p.quiet", "A list of objects files several records. Ctrl+Enter files."));
    fill(this.#switch, "Edit as a form");
  }

  #showForm(tree) {
    const types = this.#entry.field_types ?? [];
    const failing = this.#entry.error_locations;
    for (const {name, required} of types) {
      const wanted = required || failing.includes(name);
      if (wanted && !tree.children.some((child) => child.key === name)) tree.children.push({key: name});
    }
    this.#tree = tree;
    this.#candidates = [];
    const confidences = tree.children.find(({key}) => key === this.#entry.confidence_field)?.children ?? [];
    this.#rows = leaves(tree)
      .filter(({location, node}) => !confidences.includes(node) || failing.includes(location))
      .map((leaf) => this.#row(leaf, types.find(({name}) => name === leaf.location)?.type,
        confidences.find(({key}) => key === leaf.location)));
    fill(this.#body, this.#rows.map((row) => row.element));
    fill(this.#switch, "Edit as JSON");
  }

  // A button, and the next number key.
  #offer(label, choose) {
    const number = this.#candidates.push(choose);
    const onclick = (event) => {
      choose();
      // So that Enter files the record, and does not press this again.
      event.currentTarget.blur();
    };
    return button([number <= NUMBERED_CANDIDATES && h("kbd", number), label], onclick, "candidate");
  }

  #row({location, node}, type, confidence) {
    const before = print(node);
    const isText = type ? type === "string" : before?.startsWith('"') ?? true;
    const was = h("span.quiet");
    const set = (raw) => {
      Object.assign(node, {raw, children: undefined});
      // The value is now a person's word, and no longer the engine's.
      if (confidence) confidence.raw = undefined;
      fill(was, raw !== before && [`was ${before ?? "missing"}`, raw === undefined && "; now left out"]);
      this.#changed();
    };
    const choose = (raw) => {
      input.value = shown(raw);
      set(raw);
    };
    const input = h("input", {
      value: shown(before), ariaLabel: location, spellcheck: false, autocomplete: "off",
      oninput: () => set(input.value === "" ? undefined : spelt(input.value, isText)),
    });
    const here = (list = []) => list.filter((each) => each.location === location);
    const onlyInDoubt = here(this.#entry.errors).map(({code}) => code).join() === "low_confidence";
    const offers = [
      onlyInDoubt && this.#offer("It matches the page", () => choose(before)),
      here(this.#entry.candidates).map(({value}) => this.#offer(String(value), () => choose(JSON.stringify(value)))),
    ];
    const messages = h("div.messages");
    const remove = h("button.plain", {type: "button", tabIndex: -1, title: "Leave this field out", onclick: () => choose()}, "×");
    const element = h("div.field", h("span.name", location), input, remove, messages, h("div.offers", offers, was));
    return {location, element, input, messages};
  }

  #showVerdict({valid, errors, ledger_keys: keys, existing_lines: existing}) {
    for (const {location, element, input, messages} of this.#rows) {
      const own = errors.filter((error) => error.location === location);
      element.classList.toggle("failing", own.length > 0);
      input.ariaInvalid = own.length > 0;
      fill(messages, own.map((error) => h("p", error.message)));
    }
    const others = errors.filter((error) => !this.#rows.some((row) => row.location === error.location));
    fill(this.#verdict, valid
      ? note("good", "Passes. It will be filed under ", h("code", keys.join(", ")), ".",
        existing.length > 0 && h("details", h("summary", `${counted(existing.length, "line")} there already`),
          h("pre", existing.map((line) => JSON.stringify(line.record)).join("\n"))))
      : others.length > 0 && note("bad", others.map((error) => h("p", error.message))));
  }
}
