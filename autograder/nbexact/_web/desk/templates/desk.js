// The keyboard, the running totals, and code that is fetched when it is opened.
// Students' markup is stripped of classes, data attributes and form controls, so no selector here can match it.
const all = (selector) => [...document.querySelectorAll(selector)];
const form = document.querySelector("form.split");
const cases = all("input[name=case]");
const everyCase = document.querySelector("input#all");

function refresh() {
  if (everyCase) {
    const ticked = cases.filter((box) => box.checked).length;
    document.querySelector("output#ticked").value = ticked;
    everyCase.checked = ticked === cases.length;
    everyCase.indeterminate = ticked > 0 && !everyCase.checked;
    for (const label of all(".panel [data-for]")) {
      label.hidden = !label.dataset.for.split(" ").includes(form.elements.remedy.value);
    }
  } else if (form) {
    const typed = form.elements.points.value.replace(",", ".").replace("−", "-").split("/");
    const points = all("input[name=item]:checked").reduce(
      (sum, box) => sum + Number(box.dataset.points),
      Number(form.dataset.start) + (Number(typed[0]) / Number(typed[1] ?? 1) || 0),
    );
    const sum = Math.max(0, Math.min(form.dataset.maximum, points));
    document.querySelector("output#sum").value = sum.toLocaleString(document.documentElement.lang);
  }
}

form?.addEventListener("input", ({ target }) => {
  // A score is typed either as a total or question by question.
  if (target.closest(".each")) form.querySelector("[data-key=s]").value = "";
  if (target === everyCase) cases.forEach((box) => (box.checked = everyCase.checked));
  refresh();
});
refresh();

// A second Enter must not send the form again.
document.addEventListener("submit", (event) => {
  if (event.target.ariaBusy) return event.preventDefault();
  event.target.ariaBusy = "true";
  if (event.target.dataset.busy) event.submitter.textContent = event.target.dataset.busy;
});

// The Back button must not bring back marks that may have changed.
addEventListener("pageshow", (event) => event.persisted && location.reload());

for (const details of all("details[data-from]")) {
  details.addEventListener("toggle", async () => {
    if (!details.open || details.children.length > 1) return;
    const reply = await fetch(details.dataset.from, { headers: { "X-XSRFToken": form.elements._xsrf.value } });
    if (reply.ok && !reply.redirected) details.insertAdjacentHTML("beforeend", await reply.text());
    else location.reload();
  });
}

function step(by) {
  const steps = all(".step");
  const here = steps.findIndex((each) => (each.closest(".case") ?? each).contains(document.activeElement));
  steps[here < 0 ? 0 : here + by]?.focus();
}

function press(control) {
  control.closest("details")?.setAttribute("open", "");
  if (control.matches("a, button, [type=checkbox], [type=radio]")) return control.click();
  control.focus();
  if (control.matches("input")) control.select();
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const typing = target.matches("textarea, select, input:not([type])");
  const held = event.ctrlKey || event.metaKey;
  if (event.isComposing || event.altKey) return;
  if (event.key === "Escape") return target.blur();
  if (event.key === "Enter") {
    const own = target.matches("a, button, summary, textarea") || target.closest("form:not(.split)");
    if (!form || (own && !held)) return;
    event.preventDefault();
    if (!event.repeat) (target.closest(".rubric")?.querySelector("button") ?? form.querySelector(".main")).click();
  } else if (!typing && !held) {
    // By its place too, as a French keyboard needs Shift for digits.
    const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key;
    const control = all("[data-key]").find((each) => each.dataset.key === key);
    if (control) event.repeat || press(control);
    else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
    else return;
    event.preventDefault();
  }
});
