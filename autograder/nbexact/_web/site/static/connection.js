// The requests of an assignment's page, and the newest state that the server has sent.

import { $, post, Trouble } from "./page.js";

const page = $("main").dataset;
// A request that hangs is given up. A save is then sent again. A check may have to wait for its code to run.
const SAVE_PATIENCE_MS = 20_000;
const PATIENCE_MS = 300_000;
let proof = page.proof;

export let state = JSON.parse(page.state);
// When it arrived, by a clock that setting the device's time does not move.
export let heard = performance.getEntriesByType("navigation")[0]?.responseStart ?? performance.now();

export const secondsLeft = () => (state.seconds_left ?? Infinity) - (performance.now() - heard) / 1000;

export async function ask(action, message = {}) {
  try {
    return await askOnce(action, message);
  } catch (error) {
    if (error.cause !== "forged") throw error;
    await renewProof(error);
    return askOnce(action, message);
  }
}

async function askOnce(action, message) {
  const sent = performance.now();
  const isSave = action === "save";
  const signal = AbortSignal.timeout(isSave ? SAVE_PATIENCE_MS : PATIENCE_MS);
  const reply = await post(`${page.address}/${action}`, message, { headers: { "Nbexact-Proof": proof }, signal, keepalive: isSave });
  // Replies may overtake each other.
  if (reply.phase && (sent > heard || reply.revision >= state.revision)) {
    state = reply;
    heard = performance.now();
  }
  return reply;
}

// The student has signed in again in another tab. If it is someone else, these answers are not theirs.
async function renewProof(refusal) {
  const text = await fetch(page.address).then((response) => response.text(), () => "");
  const fresh = $("main", new DOMParser().parseFromString(text, "text/html"))?.dataset;
  if (fresh?.person !== page.person) throw new Trouble(refusal.message, { cause: "signed_out" });
  proof = fresh.proof;
}
