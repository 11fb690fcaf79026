// How far the student is with each exercise of the list.

import { bestScore, isBegun, isMastered, percent } from "./memory.js";

function show() {
  for (const row of document.querySelectorAll("[data-exercise]")) {
    const exercise = row.dataset.exercise;
    const mastered = isMastered(exercise);
    row.querySelector(".mastered").hidden = !mastered;
    row.querySelector(".begun").hidden = mastered || !isBegun(exercise);
    row.querySelector(".best").textContent = bestScore(exercise) ? ` · ${percent(bestScore(exercise))}` : "";
  }
}

show();
// The Back button may bring the page back as it was left.
addEventListener("pageshow", show);
