// A record as a tree that keeps each value's own spelling. JSON.parse would turn 24.0 into 24, round
// long numbers and drop a repeated key, and so change what a person did not touch.
// A node is {raw} or {children}; an object's children have a `key`.

const TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\]]|[^\s,:{}[\]"]+/g;
const MAX_NESTING = 64;

// Undefined if it is not JSON.
export function parse(text) {
  const tokens = text.matchAll(TOKEN);
  const next = () => tokens.next().value[0];
  const read = (token, depth) => {
    if (token !== "{" && token !== "[") return {raw: token};
    if (depth > MAX_NESTING) throw new RangeError("nested too deeply");
    const node = {children: [], isList: token === "["};
    for (let item = next(); item !== "}" && item !== "]"; item = next()) {
      node.children.push(node.isList ? read(item, depth + 1) : {key: JSON.parse(item), ...read(next(), depth + 1)});
    }
    return node;
  };
  try {
    JSON.parse(text);
    return read(next(), 0);
  } catch {
    return undefined;
  }
}

// A value with no `raw` is a field that has been left empty.
export function print(node, indent = "") {
  if (!node.children) return node.raw;
  const items = node.children.filter((child) => child.children || child.raw !== undefined)
    .map((child) => (node.isList ? "" : `${JSON.stringify(child.key)}: `) + print(child));
  const inside = indent ? `\n${indent}${items.join(`,\n${indent}`)}\n` : items.join(", ");
  return node.isList ? `[${inside}]` : `{${inside}}`;
}

// Each value with its dotted location.
export function leaves(node, prefix = "") {
  return node.children.flatMap((child, index) => {
    const location = prefix + (node.isList ? index : child.key);
    return child.children?.length ? leaves(child, `${location}.`) : [{location, node: child}];
  });
}

export const shown = (raw = "") => (raw.startsWith('"') ? JSON.parse(raw) : raw);

// What a person typed, as JSON. Where the field is not text, 24 and true stand for themselves.
export function spelt(typed, isText) {
  return !isText && parse(typed)?.raw !== undefined ? typed.trim() : JSON.stringify(typed);
}
