// Keys for the signs that a phone's keyboard hides. One row of them stays under the field that was last in use.

import { $, all } from "./page.js";

const keys = $("#keys").content.firstElementChild.cloneNode(true);
let field = null;

// Unlike setting the value, the command can be undone.
export function insert(input, text) {
  input.focus();
  if (document.execCommand("insertText", false, text)) return;
  input.setRangeText(text, input.selectionStart, input.selectionEnd, "end");
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function variableKey(name) {
  const key = $("[data-before]", keys).cloneNode();
  key.classList.add("variable");
  key.ariaLabel = null;
  key.dataset.before = key.textContent = name;
  return key;
}

export function offerKeys(form) {
  form.addEventListener("focusin", ({ target }) => {
    if (!target.matches(".typed")) return;
    field = target;
    if (form.contains(keys)) return;
    const top = target.getBoundingClientRect().top;
    for (const key of all(".variable", keys)) key.remove();
    keys.prepend(...(form.dataset.variables?.split(" ") ?? []).map(variableKey));
    $(".entry", form).after(keys);
    // The field must not move from under the finger.
    scrollBy(0, target.getBoundingClientRect().top - top);
  });
}

// The field keeps the focus, and so a phone keeps its keyboard open.
keys.addEventListener("mousedown", (event) => event.preventDefault());
keys.addEventListener("click", ({ target }) => {
  const { before, after = "" } = target.dataset;
  if (!before || field.readOnly) return;
  const enclosed = after ? field.value.slice(field.selectionStart, field.selectionEnd) : "";
  insert(field, before + enclosed + after);
  const caret = field.selectionEnd - (enclosed ? 0 : after.length);
  field.setSelectionRange(caret, caret);
});
