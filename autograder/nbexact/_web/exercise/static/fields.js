// A question's form: its answer, how that reads, and its verdict. An answer is a text, or a list of options' keys.

import { editAsCode } from "./code.js";
import { keepFormulasInView } from "./fitting.js";
import { connectGrid, showInGrid } from "./grid.js";
import { offerKeys } from "./keys.js";
import { $, all, same, say } from "./page.js";

const PREVIEW_PAUSE_MS = 300;

keepFormulasInView($("main"));

export const isBlank = (answer) => ![answer ?? ""].flat().join("").trim();
export const hasPreview = (form) => Boolean($(".reading", form));

export function read(form) {
  const inputs = all("[name=answer]", form);
  const values = inputs.filter((input) => input.checked || input.matches(".typed, select")).map((input) => input.value);
  return ["checkbox", "select"].includes(form.dataset.control) ? values : (values[0] ?? "");
}

// With no answer, a field holds what it started with. It returns whether the field has changed.
export function write(form, answer) {
  const before = read(form);
  const values = [answer ?? []].flat();
  for (const [place, input] of all("[name=answer]", form).entries()) {
    const text = values[place] ?? input.defaultValue ?? "";
    if (!input.matches(".typed, select")) input.checked = values.includes(input.value);
    else if (input.value !== text) input.value = text;
  }
  if (same(before, read(form))) return false;
  showInGrid(form);
  return true;
}

// A text stays within reach of the keyboard, so that it can be read and copied.
export function lock(form, locked) {
  form.toggleAttribute("data-locked", locked);
  for (const input of all("input, textarea, select", form)) {
    input[input.matches(".typed") ? "readOnly" : "disabled"] = locked;
  }
}

// `changed` is called at each change, and `paused` when typing pauses in a field that has a preview.
export function connect(form, { changed, paused, submitted }) {
  connectGrid(form);
  if (form.dataset.control === "code") editAsCode($("textarea", form));
  if (["text", "lines"].includes(form.dataset.control)) offerKeys(form);
  let timer = null;
  form.addEventListener("input", () => {
    changed(form);
    clearTimeout(timer);
    if (hasPreview(form)) timer = setTimeout(() => paused(form), PREVIEW_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submitted(form);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    submitted(form);
  });
}

export function showReading(form, { html, text } = {}) {
  const reading = $(".reading", form);
  reading.classList.toggle("quiet", !html);
  if (html) reading.innerHTML = html;
  // A verdict says the same.
  else reading.textContent = form.dataset.outcome ? "" : (text ?? "");
}

// A verdict that is written again would lose the place of whoever is reading it.
const shown = new WeakMap();

export function showVerdict(form, verdict) {
  if (shown.get(form) === (verdict?.html ?? "")) return;
  shown.set(form, verdict?.html ?? "");
  form.className = `card ${verdict?.tone ?? ""}`;
  form.dataset.outcome = verdict?.outcome ?? "";
  $(".result", form).innerHTML = verdict?.html ?? "";
  for (const input of all(".typed", form)) input.ariaInvalid = String(verdict?.tone === "none");
  if (verdict) $(".reading.quiet", form)?.replaceChildren();
}

export const spokenVerdict = (form) => say("verdict", { number: form.dataset.number, verdict: $(".result", form).innerText });
