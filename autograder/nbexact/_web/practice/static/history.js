// The list of the numbers that the student has worked on before.

import { hasWork, percent } from "./memory.js";
import { $, language, say } from "./page.js";

// `previous` are listed even with no work on them, as New numbers may have been pressed by mistake.
export function showHistory(attempts, current, previous) {
  const listed = attempts.filter((each) => each.ticket !== current && (hasWork(each) || each.ticket === previous));
  const item = (work) => {
    const made = $("#attempt").content.cloneNode(true);
    const date = work.drawn && new Date(work.drawn).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
    $(".what", made).textContent = date || say("undated");
    $(".points", made).textContent = work.score === undefined ? "" : percent(work.score);
    $(".helped", made).hidden = !work.helped;
    $("button", made).dataset.ticket = work.ticket;
    return made;
  };
  $("#history").hidden = !listed.length;
  $("#history ul").replaceChildren(...listed.map(item));
}
