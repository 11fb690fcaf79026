// Indentation in a plain field for code.

import { insert } from "./keys.js";

const STEP = "    ";

function shift(area, outwards) {
  const { value, selectionStart, selectionEnd } = area;
  const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
  const last = Math.max(selectionStart, selectionEnd - 1);
  const end = (value + "\n").indexOf("\n", last);
  const lines = value.slice(start, end);
  const shifted = outwards ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^/gm, STEP);
  if (shifted === lines) return;
  area.setSelectionRange(start, end);
  insert(area, shifted);
  const caret = Math.max(start, selectionStart + shifted.length - lines.length);
  if (selectionStart === selectionEnd) area.setSelectionRange(caret, caret);
  else area.setSelectionRange(start, start + shifted.length);
}

// Tab indents only once the student is editing, and Escape ends that, so the keyboard is never trapped.
export function editAsCode(area) {
  let editing = false;
  for (const start of ["input", "click"]) area.addEventListener(start, () => (editing = true));
  area.addEventListener("blur", () => (editing = false));
  area.addEventListener("keydown", (event) => {
    if (area.readOnly || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const before = area.value.slice(0, area.selectionStart).split("\n").at(-1);
    const hasSelection = area.selectionStart !== area.selectionEnd;
    if (event.key === "Escape") {
      editing = false;
    } else if (event.key === "Tab" && editing) {
      event.preventDefault();
      if (event.shiftKey || hasSelection) shift(area, event.shiftKey);
      else insert(area, STEP);
    } else if (event.key === "Enter") {
      event.preventDefault();
      insert(area, `\n${before.match(/^\s*/)[0]}${/[:{]\s*$/.test(before) ? STEP : ""}`);
    } else if (event.key === "Backspace" && !hasSelection && /^( {4})+$/.test(before)) {
      event.preventDefault();
      area.setSelectionRange(area.selectionStart - STEP.length, area.selectionStart);
      insert(area, "");
    }
  });
}
