// An exercise's page. The server writes all the HTML that is inserted here, with the student's text escaped.

import { blank, isMastered, keep, master, recall } from "./memory.js";

const $ = (selector, within = document) => within.querySelector(selector);
const exercise = $("main").dataset.exercise;
const words = JSON.parse($("main").dataset.words);
const visitor = crypto.getRandomValues(new Uint32Array(2)).join("-");
const PAUSE_MS = 300;

// A notebook links to its own numbers. They leave the address, which a student may pass on.
let work = recall(exercise, location.hash.slice(1, 65));
history.replaceState(null, "", location.pathname + location.search);
// By part: the verdict on `work.checked`.
let verdicts = {};

const say = (key, fields = {}) => words[key].replace(/{(\w+)}/g, (_, name) => fields[name]);
const forms = () => [...document.querySelectorAll("form[data-part]:not([data-control=notebook])")];
const save = () => keep(exercise, work);

class Trouble extends Error {}

async function ask(action, message = {}) {
  let reply;
  try {
    const body = JSON.stringify({ visitor, ticket: work.ticket, ...message });
    const response = await fetch(`${exercise}/${action}?lang=${document.documentElement.lang}`, { method: "POST", body });
    reply = await response.json();
  } catch {
    throw new Trouble(say("unreachable"));
  }
  if (reply.refused) throw new Trouble(reply.message, { cause: reply.refused });
  return reply;
}

// One after the other, so that no reply lands on other numbers than its own.
let queue = Promise.resolve();

function act(element, action) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  queue = queue.then(async () => {
    $("#trouble").textContent = "";
    try {
      await action();
    } catch (error) {
      if (error instanceof Trouble) $("#trouble").textContent = error.message;
      else reportError(error);
    }
    element.ariaBusy = null;
  });
}

// An answer in the form in which a notebook's variable is captured; undefined for none.
function captured(form, evenIfBlank = false) {
  const values = work.typed[form.dataset.part] ?? [];
  const several = ["checkbox", "select"].includes(form.dataset.control);
  if (!values.some((value) => value.trim()) && !evenIfBlank) return undefined;
  const texts = values.map((value) => ["text", value]);
  return JSON.stringify(several ? ["list", texts] : (texts[0] ?? ["missing"]));
}

// A verdict is shown for as long as the field holds the answer that it is about.
function verdictOf(form) {
  const part = form.dataset.part;
  return work.checked[part] === captured(form, true) ? verdicts[part] : undefined;
}

function showVerdicts() {
  for (const form of forms()) {
    const verdict = verdictOf(form);
    form.className = `card ${verdict?.tone ?? ""}`;
    form.dataset.outcome = verdict?.outcome ?? "";
    $(".result", form).innerHTML = verdict?.html ?? "";
    $(".typed", form)?.setAttribute("aria-invalid", verdict?.tone === "none");
    // The verdict says the same.
    if (verdict) $(".reading.quiet", form)?.replaceChildren();
  }
  const total = forms().filter((form) => form.dataset.outcome !== "withheld").length;
  const right = forms().filter((form) => form.dataset.outcome === "correct").length;
  const done = total > 0 && right === total;
  if (done && !work.helped) master(exercise);
  $("#mastered").hidden = !isMastered(exercise);
  const progress = total ? say("progress", { right, total }) : "";
  $("#progress").textContent = done ? say(work.helped ? "helped" : "mastered") : progress;
  return done;
}

async function mark(answers, tried = {}) {
  const reply = await ask("check", { answers, tried });
  verdicts = reply.parts;
  work.checked = answers;
  $("#figure").hidden = !reply.figure;
  if (reply.figure) $("#figure img").src = reply.figure;
  return showVerdicts();
}

// Everything that is filled in is marked, since a later answer may follow from an earlier one.
async function check(asked) {
  const answers = {};
  const tried = {};
  for (const form of forms()) {
    const part = form.dataset.part;
    const chosenNone = form.dataset.control === "checkbox" && work.checked[part] === captured(form, true);
    const answer = captured(form, form === asked || chosenNone);
    if (answer !== undefined) answers[part] = answer;
    if (answer !== undefined && answer !== work.checked[part]) tried[part] = !work.tried.includes(part);
  }
  $("#spoken").textContent = "";
  const done = await mark(answers, tried);
  work.tried.push(...Object.keys(tried).filter((part) => tried[part] && verdicts[part].outcome !== "missing"));
  save();
  const news = forms().filter((form) => form === asked || form.dataset.part in tried);
  const lines = news.map((form) => say("verdict", { number: form.dataset.number, verdict: $(".result", form).innerText }));
  $("#spoken").textContent = [...lines, done ? $("#progress").textContent : ""].join("\n");
}

async function preview(shown) {
  const ticket = work.ticket;
  const answers = Object.fromEntries(shown.map((form) => [form.dataset.part, captured(form)]));
  // A student can do without it, and Check says what is wrong.
  const reply = await ask("preview", { answers }).catch(() => ({ parts: {} }));
  for (const form of shown) {
    if (ticket !== work.ticket || answers[form.dataset.part] !== captured(form)) continue;
    const { html, text } = reply.parts[form.dataset.part] ?? {};
    const reading = $(".reading", form);
    reading.classList.toggle("quiet", !html);
    if (html) reading.innerHTML = html;
    else reading.textContent = verdictOf(form) ? "" : (text ?? "");
  }
}

function listen(form) {
  const part = form.dataset.part;
  for (const [place, input] of form.querySelectorAll("[name=answer]").entries()) {
    if (input.matches(".typed, select")) input.value = work.typed[part]?.[place] ?? "";
    else input.checked = work.typed[part]?.includes(input.value);
  }
  let timer = null;
  form.addEventListener("input", () => {
    work.typed[part] = new FormData(form).getAll("answer");
    save();
    showVerdicts();
    if (!$(".typed", form)) return;
    clearTimeout(timer);
    timer = setTimeout(() => preview([form]), PAUSE_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(form, () => form.isConnected && check(form));
  });
}

function showSheet(html) {
  $("#sheet").innerHTML = html;
  $("h1").replaceChildren(...$("#title").childNodes);
  verdicts = {};
  $("#figure").hidden = true;
  showSolution("");
  forms().forEach(listen);
  showVerdicts();
  save();
}

function showSolution(html) {
  $("#solution").innerHTML = html;
  $("#solution").hidden = !html;
  $("#reveal")?.replaceChildren(say(html ? "hide" : "reveal"));
}

async function drawAnew() {
  const reply = await ask("new");
  work = blank(reply.ticket);
  showSheet(reply.html);
}

async function resume() {
  try {
    showSheet((await ask("question")).html);
  } catch (error) {
    if (error.cause !== "withdrawn") throw error;
    await drawAnew();
    throw new Trouble(say("replaced"));
  }
  const filled = forms().filter((form) => $(".typed", form) && captured(form));
  // The exercise may have lost a part since.
  const checked = Object.entries(work.checked).filter(([part]) => forms().some((form) => form.dataset.part === part));
  if (checked.length) await mark(Object.fromEntries(checked));
  if (filled.length) await preview(filled);
  if (work.showing && $("#reveal")) showSolution((await ask("solution")).html);
}

function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const buttons = {
  async "#new"() {
    await drawAnew();
    $("h1").focus();
    $("#spoken").textContent = say("drawn");
  },
  async "#reveal"() {
    showSolution(work.showing ? "" : (await ask("solution", { first: !work.seen })).html);
    // Once all is right, the solution is no help.
    work.helped ||= !showVerdicts();
    work.showing = !work.showing;
    work.seen = true;
    save();
    $("#solution").focus();
  },
  async "[data-set]"({ dataset }) {
    download(`${dataset.set}.csv`, (await ask("data")).files[dataset.set], "text/csv");
  },
  async "[data-dialect]"({ dataset }) {
    const reply = await ask("notebook", { dialect: dataset.dialect, page: location.origin + location.pathname });
    download(reply.file, reply.notebook, "application/x-ipynb+json");
  },
};

document.addEventListener("click", ({ target }) => {
  $("#trouble").textContent = "";
  for (const [selector, action] of Object.entries(buttons)) {
    const button = target.closest(selector);
    if (button) act(button, () => action(button));
  }
});

$("#sheet").textContent = say("loading");
act($("#sheet"), () => (work.ticket ? resume() : drawAnew()).finally(() => $("#title") || $("#sheet").replaceChildren()));
