import {button, fill, form, h, labelled, problem} from "./dom.js";

export const reasonField = (label = "Reason", required = true) =>
  labelled(label, h("input", {name: "reason", required, maxLength: 900, autocomplete: "off"}));

// Stays open, and says why, until `act` succeeds with the form's values or the person gives up.
export function ask({title, body, action, act}) {
  const failure = h("div");
  const confirm = h("button.primary", action);
  const submit = async (values) => {
    confirm.disabled = true;
    try {
      await act(values);
      dialog.close();
    } catch (error) {
      fill(failure, problem(error));
    }
    confirm.disabled = false;
  };
  const cancel = button(act ? "Cancel" : "Close", () => dialog.close());
  const dialog = h("dialog", {onclose: () => dialog.remove(), ariaLabel: title},
    form("form", submit, h("h2", title), body, failure, h("div.actions", act && confirm, cancel)));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
