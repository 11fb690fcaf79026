// What the browser keeps for a student. Nothing of it reaches the server but the answers that they check.

import { shelf } from "./storage.js";

// Several courses may be served from one host.
const site = new URL(".", location).pathname;
const lasting = shelf(() => localStorage, site);
const thisTab = shelf(() => sessionStorage, site);
const KEPT = 30;
// Where storage is refused or full, the work lasts as long as the page.
let unstored = null;

// The work on each of the last sets of numbers, the latest first. Two tabs may be on the same or on different ones.
export const attempts = (exercise) => unstored ?? lasting.get(exercise, "attempts") ?? [];

// `typed` is what the fields hold, and `checked` what they held when they were last marked.
const blank = (ticket) => ({ ticket, typed: {}, checked: {}, tried: [], helped: false, showing: false });

export const hasWork = (work) => work.tried.length > 0 || Object.values(work.typed).flat().join("").trim() !== "";
export const recall = (exercise, ticket) => attempts(exercise).find((each) => each.ticket === ticket) ?? blank(ticket);
export const lastTicket = (exercise) => thisTab.get(exercise) || attempts(exercise)[0]?.ticket || "";

// The change is made to what is stored at this moment, so that it undoes nothing of another tab's.
export function amend(exercise, ticket, change) {
  const work = recall(exercise, ticket);
  change(work);
  const others = attempts(exercise).filter((each) => each.ticket !== ticket);
  // Numbers that were only looked at never push out ones that were worked on.
  const dropped = others.length < KEPT ? null : (others.findLast((each) => !hasWork(each)) ?? others.at(-1));
  const kept = [work, ...others.filter((each) => each !== dropped)];
  unstored = lasting.set(kept, exercise, "attempts") ? null : kept;
  thisTab.set(ticket, exercise);
}

export const isBegun = (exercise) => attempts(exercise).some((each) => each.tried.length);
export const isMastered = (exercise) => lasting.get(exercise, "mastered") === true;
export const master = (exercise) => lasting.set(true, exercise, "mastered");
// From 0 to 1, without the solution.
export const bestScore = (exercise) => Math.max(0, ...attempts(exercise).map((each) => (each.helped ? 0 : (each.score ?? 0))));
export const percent = (share) => share.toLocaleString(document.documentElement.lang, { style: "percent" });
