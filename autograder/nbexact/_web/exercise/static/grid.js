// A matrix's grid. It is a view of the one-line field, which holds the answer.

import { $, all, say } from "./page.js";

const rowsOf = (grid) => all(".row", grid).map((row) => all("input", row));

function line(rows) {
  if (rows.flat().every((cell) => !cell.trim())) return "";
  // Beside a decimal comma, entries are separated by semicolons.
  const between = rows.flat().some((cell) => cell.includes(",")) ? "; " : ", ";
  const list = (items) => `[${items.join(between)}]`;
  return list(rows.map((row) => list(row.map((cell) => cell.trim() || "?"))));
}

// The grid's texts, or null if the grid cannot hold all that the line says.
function cells(text, inputs) {
  if (!text.trim()) return inputs.map((row) => row.map(() => ""));
  const between = text.includes(";") ? ";" : ",";
  const found = [...text.matchAll(/\[([^[\]]*)\]/g)];
  const rows = found.map(([, row]) => row.split(between).map((cell) => cell.trim().replace(/^\?$/, "")));
  const fits = rows.length === inputs.length && rows.every((row) => row.length === inputs[0].length);
  const bare = (each) => each.replace(/\s/g, "");
  return fits && bare(line(rows)) === bare(text) ? rows : null;
}

function show(form, asGrid) {
  const grid = $(".grid", form);
  const field = $("[name=answer]", form);
  const inputs = rowsOf(grid);
  const rows = cells(field.value, inputs);
  rows?.forEach((row, i) => row.forEach((text, j) => (inputs[i][j].value = text)));
  field.hidden = asGrid && Boolean(rows);
  grid.hidden = !field.hidden;
  $(".switch", form).textContent = say(field.hidden ? "as_line" : "as_grid");
  $(".switch", form).hidden = !rows;
}

export function showInGrid(form) {
  if ($(".grid", form)) show(form, true);
}

export function connectGrid(form) {
  const grid = $(".grid", form);
  if (!grid) return;
  const field = $("[name=answer]", form);
  const inputs = rowsOf(grid);
  const focus = () => (field.hidden ? inputs[0][0] : field).focus();
  show(form, true);
  field.addEventListener("input", () => show(form, false));
  grid.addEventListener("input", () => (field.value = line(inputs.map((row) => row.map((input) => input.value)))));
  $(".switch", form).addEventListener("click", () => {
    show(form, grid.hidden);
    focus();
  });
  // A whole matrix may be pasted into any cell.
  grid.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text").trim();
    if (field.readOnly || !/[[\t\n]/.test(text)) return;
    event.preventDefault();
    const rows = text.split(/\r?\n/).map((row) => row.trim().split(text.includes("\t") ? "\t" : / +/));
    field.value = text.includes("[") ? text.replace(/\s+/g, " ") : line(rows);
    field.dispatchEvent(new Event("input", { bubbles: true }));
    show(form, true);
    focus();
  });
  // Enter goes on to the next empty cell, and checks the answer once there is none.
  grid.addEventListener("keydown", (event) => {
    const row = inputs.findIndex((each) => each.includes(event.target));
    const column = inputs[row].indexOf(event.target);
    const empty = inputs.flat().find((input) => input !== event.target && !input.value.trim());
    const next = { ArrowUp: inputs[row - 1]?.[column], ArrowDown: inputs[row + 1]?.[column], Enter: empty }[event.key];
    if (!next || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
  });
}
