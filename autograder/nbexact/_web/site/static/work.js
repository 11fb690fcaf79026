// The page of homework or a test. It shows the server's state, with whatever is not yet saved on top.

import { ask, heard, secondsLeft, state } from "./connection.js";
import { showTime } from "./countdown.js";
import { connect, hasPreview, isBlank, lock, read, showReading, showVerdict, spokenVerdict, write } from "./fields.js";
import { isTooLong, Outbox } from "./outbox.js";
import { $, act, all, announce, download, onClicks, same, say, setText, shownNumber, Trouble } from "./page.js";

const page = $("main").dataset;
const isTest = "test" in page;
const forms = all("form[data-field]");
const outbox = new Outbox([page.address, page.person], (message) => ask("save", message), show);
// How often a page that is in view asks for news, such as extra time.
const NEWS_MS = 30_000;
// The form whose verdict is awaited.
let checking = null;

const stateOf = (form) => state.fields[form.dataset.field] ?? { answer: null, earlier: [] };
const draftOf = (form) => outbox.latest(form.dataset.field);
const answerOf = (form) => (draftOf(form) ?? stateOf(form)).answer;
const isOpen = (phase) => ["open", "late"].includes(phase);
const isTimeUp = () => isTest && isOpen(page.phase) && (secondsLeft() <= 0 || !isOpen(state.phase));
const takesAnswers = () => isOpen(state.phase) && !isTimeUp();

// The verdict on the answer that counts. In an emptied field, that is the last one to be checked.
function verdictOf(form) {
  const { checked, verdict } = stateOf(form);
  return same(checked, answerOf(form)) || isBlank(answerOf(form)) ? verdict : null;
}

function standing(form) {
  const { tries_left: left, settled, checked, verdict } = stateOf(form);
  if (left === undefined || !isOpen(state.phase)) return "";
  if (form === checking && form.dataset.control === "code") return say("running");
  if (settled) return left ? "" : say("no_tries");
  const tries = say(left === 1 ? "try_left" : "tries_left", { count: left });
  if (!verdict || same(checked, answerOf(form))) return tries;
  return `${tries} ${isBlank(answerOf(form)) ? say("emptied") : say("unchecked")}`;
}

function showField(form) {
  const { settled, earlier, answer, checked } = stateOf(form);
  const draft = draftOf(form);
  if (write(form, answerOf(form))) previewLater(form);
  const locked = Boolean(settled) || !takesAnswers();
  lock(form, locked);
  $(".check", form)?.setAttribute("aria-disabled", locked);
  showVerdict(form, same(checked, answerOf(form)) ? verdictOf(form) : null);
  setText($(".tries", form), standing(form));
  form.dataset.saved = !draft;
  const unsaved = draft && (isTooLong(draft) ? "too_long" : outbox.trouble ? "not_saved" : "saving");
  setText($(".saved", form), unsaved ? say(unsaved) : answer === null ? "" : say("saved"));
  showEarlier(form, earlier);
}

function showEarlier(form, earlier) {
  const list = $(".earlier ul", form);
  $(".earlier", form).hidden = !earlier.length;
  if (list.dataset.shown === JSON.stringify(earlier)) return;
  list.dataset.shown = JSON.stringify(earlier);
  const item = (answer) => {
    const made = $("#earlier-answer").content.cloneNode(true);
    $("pre", made).textContent = [answer].flat().join(", ");
    $("button", made).addEventListener("click", () => {
      write(form, answer);
      form.dispatchEvent(new Event("input"));
      $("[name=answer]:not([hidden]), .grid:not([hidden]) input", form).focus();
    });
    return made;
  };
  list.replaceChildren(...earlier.map(item));
}

const isAnswered = (form) => !isBlank(answerOf(form)) || Boolean(verdictOf(form));

function showTotals() {
  setText($("#answered"), say("answered", { count: forms.filter(isAnswered).length, total: forms.length }));
  const checkable = forms.filter((form) => "tries_left" in stateOf(form));
  const sum = (share) => shownNumber(checkable.reduce((total, form) => total + form.dataset.points * share(form), 0));
  const score = { score: sum((form) => verdictOf(form)?.credit ?? 0), total: sum(() => 1) };
  setText($("#score"), checkable.length ? say("score", score) : "");
  const saving = outbox.isEmpty ? "saved" : outbox.trouble ? "not_saved" : "saving";
  const hasWork = !outbox.isEmpty || forms.some((form) => stateOf(form).answer !== null);
  $("#saving").dataset.state = saving;
  setText($("#saving"), hasWork ? say(saving) : "");
}

function warning() {
  const cause = outbox.trouble?.cause;
  if (cause === "signed_out") return say("session_ended");
  if (cause === "withdrawn") return say("outdated");
  if (isTimeUp()) return say(outbox.isEmpty ? "time_up" : "time_up_unsent");
  if (outbox.trouble && !outbox.isEmpty) return say(outbox.isStored ? "unsent" : "unsent_unstored");
  return forms.some((form) => draftOf(form) && isTooLong(draftOf(form))) ? say("too_long") : "";
}

let isLeaving = false;

function show() {
  if (forms.length) {
    forms.forEach(showField);
    showTotals();
  }
  setText($("#warning"), warning());
  $("#late").hidden = state.phase !== "late";
  // The server writes another page for each phase. What could not be sent must outlive this one.
  const hasMoved = state.phase !== page.phase && !(isOpen(state.phase) && isOpen(page.phase));
  if ($("#ends")) setText($("#ends"), state.ends ?? "");
  if ($("#allowed")) setText($("#allowed"), state.allowed);
  if (hasMoved && (outbox.isEmpty || (outbox.isStored && !outbox.trouble)) && !isLeaving) {
    isLeaving = true;
    history.scrollRestoration = "manual";
    location.reload();
  }
}

async function preview(form) {
  const answer = read(form);
  const field = form.dataset.field;
  if (isBlank(answer)) return showReading(form);
  // A student can do without it.
  const reply = await ask("preview", { field, answers: { [field]: { answer, count: 0 } } }).catch(() => ({}));
  if (same(answer, read(form))) showReading(form, reply.reading);
}

// A page full of answers asks for each preview only as its question comes into view.
const comingIntoView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    comingIntoView.unobserve(target);
    preview(target);
  }
});

function previewLater(form) {
  if (hasPreview(form)) comingIntoView.observe(form);
}

function changed(form) {
  outbox.add(form.dataset.field, read(form), isTest && secondsLeft() < 15);
  showField(form);
  showTotals();
}

async function check(form) {
  if (form.dataset.control === "checkbox" && answerOf(form) === null) changed(form);
  if (form.dataset.control !== "checkbox" && isBlank(answerOf(form))) throw new Trouble(say("blank"));
  if (draftOf(form) && isTooLong(draftOf(form))) throw new Trouble(say("too_long"));
  const before = new Map(forms.map((each) => [each, stateOf(each).checked]));
  if (!outbox.isEmpty) await outbox.flush();
  checking = form;
  showField(form);
  await ask("check", { field: form.dataset.field }).finally(() => {
    checking = null;
    show();
  });
  const news = forms.filter((each) => each === form || !same(before.get(each), stateOf(each).checked));
  announce(news.map((each) => `${spokenVerdict(each)} ${standing(each)}`).join("\n"));
}

function submitted(form) {
  if (!$(".check", form)) outbox.sync();
  else if (!form.hasAttribute("data-locked")) act(form, () => check(form));
}

function confirmFinish() {
  const link = (form) => {
    const title = $(".title", form.closest(".exercise") ?? form)?.textContent;
    const item = document.createElement("li");
    const button = item.appendChild(Object.assign(document.createElement("button"), { type: "button", className: "link" }));
    button.textContent = [title, $(".heading .what", form).textContent].filter(Boolean).join(" – ");
    button.addEventListener("click", () => {
      $("#finishing").close();
      $("[name=answer]:not([hidden]), .grid:not([hidden]) input", form).focus();
    });
    return item;
  };
  const blank = forms.filter((form) => !isAnswered(form));
  $("#blank ul").replaceChildren(...blank.map(link));
  $("#blank").hidden = !blank.length;
  $("#finishing").showModal();
}

onClicks({
  "#start": () => ask("start").finally(show),
  "#finish": confirmFinish,
  async "#confirm"() {
    $("#finishing").close();
    await outbox.flush();
    if (!outbox.isEmpty) throw new Trouble(say("unfinished"));
    await ask("finish").finally(show);
  },
  async "[data-set]"(button) {
    const { files } = await ask("data", { field: $("form", button.closest(".exercise")).dataset.field });
    download(`${button.dataset.set}.csv`, files[button.dataset.set], "text/csv");
  },
});

function catchUp() {
  outbox.adopt(Object.keys(state.fields));
  outbox.sync();
}

// The server is asked as the time runs out, and then until it has moved to the next phase.
let asked = 0;
let wasTimeUp = false;

function tick() {
  if ($("#countdown")) showTime(secondsLeft());
  const quiet = performance.now() - Math.max(heard, asked);
  const opensIn = page.opensIn - performance.now() / 1000;
  const isDue = state.phase === "upcoming" ? opensIn < 0 : ["ready", "open"].includes(state.phase) && secondsLeft() < 0;
  const hasEnded = isTimeUp() && !wasTimeUp;
  wasTimeUp = isTimeUp();
  if (hasEnded) show();
  if (hasEnded || (!document.hidden && quiet > (isDue ? 4000 : NEWS_MS))) {
    asked = performance.now();
    outbox.sync();
  }
}

for (const form of forms) {
  if ("tries_left" in stateOf(form)) {
    const button = $("#check").content.firstElementChild.cloneNode(true);
    button.ariaLabel = say("check_question", { number: form.dataset.number });
    $(".entry", form).append(button);
  }
  form.append($("#standing").content.cloneNode(true));
  connect(form, { changed, paused: preview, submitted });
}
outbox.adopt(Object.keys(state.fields));
show();
if (!outbox.isEmpty) outbox.sync();
tick();
setInterval(tick, 250);

// Whoever leaves a field may be about to sign out.
addEventListener("change", () => outbox.isEmpty || outbox.sync());
addEventListener("online", catchUp);
addEventListener("focus", () => performance.now() - heard > 500 && catchUp());
addEventListener("pageshow", (event) => event.persisted && catchUp());
addEventListener("pagehide", () => outbox.isEmpty || outbox.sync());
// A phone may end a hidden page without another word.
document.addEventListener("visibilitychange", () => (document.hidden && outbox.isEmpty) || catchUp());
addEventListener("beforeunload", (event) => {
  if (!outbox.isEmpty && (outbox.trouble || !outbox.isStored)) event.preventDefault();
});
$("main").dataset.ready = "";
