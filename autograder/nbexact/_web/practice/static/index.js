import { isBegun, isMastered } from "./memory.js";

function show() {
  for (const row of document.querySelectorAll("[data-exercise]")) {
    const mastered = isMastered(row.dataset.exercise);
    row.querySelector(".mastered").hidden = !mastered;
    row.querySelector(".begun").hidden = mastered || !isBegun(row.dataset.exercise);
  }
}

show();
// The Back button may bring the page back as it was left.
addEventListener("pageshow", show);
