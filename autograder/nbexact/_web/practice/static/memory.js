// What the browser keeps for a student. Nothing of it reaches the server but the answers that they check.

// Several courses may be served from one host.
const site = new URL(".", location).pathname;

function shelf(open) {
  // A browser may refuse storage, and the page then works without it.
  return {
    get(...key) {
      try {
        return JSON.parse(open().getItem(["nbexact", site, ...key].join(" ")));
      } catch {
        return null;
      }
    },
    set(value, ...key) {
      try {
        open().setItem(["nbexact", site, ...key].join(" "), JSON.stringify(value));
      } catch {}
    },
  };
}

const lasting = shelf(() => localStorage);
const thisTab = shelf(() => sessionStorage);
const KEPT = 10;

// The work on each of the last sets of numbers, the latest first. Two tabs may be on different ones.
const attempts = (exercise) => lasting.get(exercise, "attempts") ?? [];

export function blank(ticket) {
  // `typed` is what the fields hold, and `checked` what they held when they were last marked.
  return { ticket, typed: {}, checked: {}, tried: [], seen: false, helped: false, showing: false };
}

export function recall(exercise, wanted) {
  const ticket = wanted || thisTab.get(exercise) || attempts(exercise)[0]?.ticket;
  return attempts(exercise).find((each) => each.ticket === ticket) ?? blank(ticket ?? "");
}

export function keep(exercise, work) {
  const others = attempts(exercise).filter((each) => each.ticket !== work.ticket);
  lasting.set([work, ...others].slice(0, KEPT), exercise, "attempts");
  thisTab.set(work.ticket, exercise);
}

export const isBegun = (exercise) => attempts(exercise).some((each) => each.tried.length);
export const isMastered = (exercise) => lasting.get(exercise, "mastered") === true;
export const master = (exercise) => lasting.set(true, exercise, "mastered");
