import {get, post, session} from "./api.js";
import {ask} from "./dialog.js";
import {button, h, labelled, table, utc} from "./dom.js";

function askAdd(view) {
  ask({
    title: "Add a user",
    body: [
      labelled("Their own name, which the trail records", h("input", {name: "name", required: true, autocomplete: "off"})),
      labelled("Role", h("select", {name: "role"}, ["viewer", "engineer", "admin"].map((role) => h("option", role)))),
    ],
    action: "Add",
    async act(user) {
      const {password} = await post("users", user);
      await view.reload();
      ask({title: `${user.name} can sign in`, body: [h("p", "This password is shown only now."), h("pre", password)]});
    },
  });
}

export async function usersPage(view) {
  const {users} = await get("users");
  const remove = ({name}) => ask({
    title: `Remove ${name}`,
    body: h("p", "Their sessions and tokens end. What they did stays in the trail."),
    action: "Remove",
    act: () => post("users/remove", {name}).then(view.reload),
  });
  return [
    h("div.title", h("h1", "Users"), button("Add a user…", () => askAdd(view))),
    table(["Name", "Role", "Added", ""], users.map((user) => h("tr",
      h("td.wide", user.name), h("td", user.role), h("td", utc(user.added_at)),
      h("td", user.name !== session.name && button("Remove…", () => remove(user), "plain"))))),
  ];
}
