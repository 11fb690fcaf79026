// An exercise's page in practice. The work is in the browser's storage, where other tabs may change it.

import { connect, hasPreview, isBlank, read, showReading, showVerdict, spokenVerdict, write } from "./fields.js";
import { showHistory } from "./history.js";
import { amend, attempts, isMastered, lastTicket, master, percent, recall } from "./memory.js";
import { $, act, all, announce, download, onClicks, post, randomName, same, say, Trouble } from "./page.js";

const exercise = $("main").dataset.exercise;
const visitor = randomName();

// A notebook links to its own numbers. They leave the address, which a student may pass on.
let ticket = location.hash.slice(1, 65) || lastTicket(exercise);
history.replaceState(null, "", location.pathname + location.search);
let previous = "";
// By part: the answers that were last marked, and their verdicts.
let marked = {};
let verdicts = {};

const work = () => recall(exercise, ticket);
const change = (how) => amend(exercise, ticket, how);
const ask = (action, message = {}) => post(`${exercise}/${action}`, { visitor, ticket, ...message });
const forms = () => all("form[data-part]:not([data-control=notebook])");
const inNotebook = () => all("form[data-control=notebook]");
const isRight = (form) => form.dataset.outcome === "correct";

// An answer in the form in which a notebook's variable is captured; undefined for none.
function captured(form, evenIfBlank = false) {
  const answer = read(form);
  if (isBlank(answer) && !evenIfBlank) return undefined;
  if (Array.isArray(answer)) return JSON.stringify(["list", answer.map((each) => ["text", each])]);
  return JSON.stringify(isBlank(answer) ? ["missing"] : ["text", answer]);
}

// A verdict is shown for as long as the field holds the answer that it is about.
const verdictOf = (form) => (marked[form.dataset.part] === captured(form, true) ? verdicts[form.dataset.part] : undefined);

function progress() {
  const parts = [...forms(), ...inNotebook()].filter((form) => form.dataset.outcome !== "withheld");
  const credit = parts.reduce((sum, form) => sum + (isRight(form) ? 1 : (verdictOf(form)?.credit ?? 0)), 0);
  const right = parts.filter(isRight).length;
  return { right, total: parts.length, score: credit / (parts.length || 1), done: right > 0 && right === parts.length };
}

function showVerdicts() {
  for (const form of forms()) showVerdict(form, verdictOf(form));
  const { right, total, score, done } = progress();
  if (done && !work().helped) master(exercise);
  $("#mastered").hidden = !isMastered(exercise) && !(done && !work().helped);
  const sofar = total ? say("progress", { right, total, score: percent(score) }) : "";
  $("#progress").textContent = done ? say(work().helped ? "helped" : "mastered") : sofar;
}

async function mark(answers, tried = {}) {
  const reply = await ask("check", { answers, tried });
  [marked, verdicts] = [answers, reply.parts];
  $("#figure").hidden = !reply.figure;
  if (reply.figure) $("#figure img").src = reply.figure;
  showVerdicts();
}

// Everything that is filled in is marked, since a later answer may follow from an earlier one.
async function check(asked) {
  const before = work();
  const answers = {};
  const tried = {};
  for (const form of forms()) {
    const part = form.dataset.part;
    const chosenNone = form.dataset.control === "checkbox" && before.checked[part] === captured(form, true);
    const answer = captured(form, form === asked || chosenNone);
    if (answer !== undefined) answers[part] = answer;
    if (answer !== undefined && answer !== before.checked[part]) tried[part] = !before.tried.includes(part);
  }
  announce("");
  await mark(answers, tried);
  change((stored) => {
    stored.checked = answers;
    stored.score = progress().score;
    stored.tried.push(...Object.keys(tried).filter((part) => tried[part] && verdicts[part].outcome !== "missing"));
  });
  const news = forms().filter((form) => form === asked || form.dataset.part in tried);
  announce([...news.map(spokenVerdict), progress().done ? $("#progress").textContent : ""].join("\n"));
}

async function preview(shown) {
  const filled = shown.filter((form) => hasPreview(form) && captured(form));
  for (const form of shown.filter((each) => hasPreview(each) && !captured(each))) showReading(form);
  if (!filled.length) return;
  const answers = Object.fromEntries(filled.map((form) => [form.dataset.part, captured(form)]));
  // A student can do without it, and Check says what is wrong.
  const reply = await ask("preview", { answers }).catch(() => ({ parts: {} }));
  for (const form of filled) {
    if (answers[form.dataset.part] === captured(form)) showReading(form, reply.parts[form.dataset.part]);
  }
}

function changed(form) {
  change((stored) => (stored.typed[form.dataset.part] = [read(form)].flat()));
  showVerdicts();
}

// Shows what is stored, which another tab may have typed or checked.
function showTyped() {
  const { typed } = work();
  preview(forms().filter((form) => write(form, typed[form.dataset.part])));
  showVerdicts();
}

async function markAgain() {
  // The exercise may have lost a part since.
  const kept = Object.entries(work().checked).filter(([part]) => forms().some((form) => form.dataset.part === part));
  if (kept.length && !same(Object.fromEntries(kept), marked)) await mark(Object.fromEntries(kept));
}

function showNotebookParts(right = []) {
  for (const form of inNotebook().filter((each) => right.includes(each.dataset.part))) {
    form.dataset.outcome = "correct";
    form.classList.add("full");
    $(".quiet", form).textContent = say("right_in_notebook");
  }
  showVerdicts();
}

function showSheet(reply) {
  if (reply.ticket !== ticket) previous = ticket;
  ticket = reply.ticket;
  [marked, verdicts] = [{}, {}];
  change((stored) => (stored.drawn ??= Date.now()));
  $("#sheet").innerHTML = reply.html;
  $("h1").replaceChildren(...$("#title").childNodes);
  if ("fixed" in $("#title").dataset) $("#new").textContent = say("again");
  $("#figure").hidden = $("#retry").hidden = true;
  showSolution("");
  for (const form of forms()) {
    connect(form, { changed, paused: () => preview([form]), submitted: () => act(form, () => form.isConnected && check(form)) });
    if ($("#reveal")) form.append($("#reveal-part").content.cloneNode(true));
  }
  showTyped();
  showNotebookParts(reply.right_in_notebook);
  showHistory(attempts(exercise), ticket, previous);
}

function showSolution(html) {
  $("#solution").innerHTML = html;
  $("#solution").hidden = !html;
  $("#reveal")?.replaceChildren(say(html ? "hide" : "reveal"));
}

async function reopen(wanted) {
  showSheet(await ask("question", { ticket: wanted }));
  await markAgain();
  if (work().showing && $("#reveal")) showSolution((await ask("solution")).html);
}

async function load() {
  $("#retry").hidden = true;
  $("#sheet").textContent = say("loading");
  try {
    if (ticket) await reopen(ticket);
    else showSheet(await ask("new"));
  } catch (error) {
    if (error.cause !== "withdrawn") throw error;
    showSheet(await ask("new"));
    throw new Trouble(say("replaced"));
  } finally {
    if (!$("#title")) $("#sheet").replaceChildren();
    $("#retry").hidden = Boolean($("#title"));
  }
}

onClicks({
  "#retry": load,
  async "#new"() {
    showSheet(await ask("new"));
    $("h1").focus();
    announce(say("drawn"));
  },
  async "[data-ticket]"({ dataset }) {
    await reopen(dataset.ticket);
    $("h1").focus();
  },
  async "#reveal"() {
    const showing = $("#solution").hidden;
    showSolution(showing ? (await ask("solution")).html : "");
    // Once all is right, the solution is no help.
    change((stored) => Object.assign(stored, { showing, helped: stored.helped || (showing && !progress().done) }));
    showVerdicts();
    $("#solution").focus();
  },
  async ".reveal"(button) {
    const form = button.closest("form");
    const place = $(".worked", form);
    if (place.hidden) {
      place.innerHTML = (await ask("solution", { part: form.dataset.part })).html;
      change((stored) => (stored.helped ||= !isRight(form)));
    }
    place.hidden = !place.hidden;
    button.ariaExpanded = String(!place.hidden);
  },
  async "[data-set]"({ dataset }) {
    download(`${dataset.set}.csv`, (await ask("data")).files[dataset.set], "text/csv");
  },
  async "[data-dialect]"({ dataset }) {
    const reply = await ask("notebook", { dialect: dataset.dialect, page: location.origin + location.pathname });
    download(reply.file, reply.notebook, "application/x-ipynb+json");
  },
});

// Another tab, or a notebook, may have gone on with these numbers. Check says so if the server cannot be reached.
function catchUp() {
  if (!$("#title")) return;
  showTyped();
  const asking = async () => {
    await markAgain();
    if (!inNotebook().every(isRight)) showNotebookParts((await ask("question")).right_in_notebook);
  };
  act($("#progress"), () => asking().catch(() => {}));
}

addEventListener("storage", () => $("#title") && showTyped());
addEventListener("focus", catchUp);
addEventListener("pageshow", (event) => event.persisted && catchUp());
act($("#sheet"), load);
