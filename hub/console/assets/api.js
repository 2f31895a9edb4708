// The hub's API, and the addresses of the console's own pages.

export const session = {};
export const mayDecide = () => session.role !== "viewer";

export function withQuery(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `${path}?${query}`.replace(/\?$/, "");
}

export const link = (page, parameters) => withQuery(`#/${page}`, parameters);

export function go(page, parameters) {
  const hash = link(page, parameters);
  if (location.hash === hash) dispatchEvent(new Event("hashchange"));
  location.hash = hash;
}

// Throws an Error with the hub's message and `code`.
export async function request(method, path, body) {
  const headers = {"Content-Type": "application/json", "X-CSRF-Token": session.csrf_token ?? ""};
  const response = await fetch(`/api/v1/${path}`, {method, headers, body: JSON.stringify(body)})
    .catch(() => {
      throw new Error("the hub does not answer");
    });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({error: `the hub answered ${response.status}`}));
  if (response.status === 401 && path !== "session") dispatchEvent(new Event("signedout"));
  const message = reply.error ?? reply.errors.map((error) => error.message).join(" ");
  throw Object.assign(new Error(message), {code: reply.code});
}

export const get = async (path, query) => (await request("GET", withQuery(path, query))).json();
export const post = async (path, body) => (await request("POST", path, body)).json();
