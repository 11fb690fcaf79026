// What the scripts of practice, homework and tests all need: words, requests, and a way to report trouble.
// The server writes all the HTML that they insert, with the student's text escaped.

export const $ = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
export const language = document.documentElement.lang;
export const shownNumber = (value) => value.toLocaleString(language, { maximumFractionDigits: 2 });

const words = JSON.parse($("main").dataset.words);
export const say = (key, fields = {}) => words[key].replace(/{(\w+)}/g, (_, name) => fields[name]);

// A screen reader says a live region again whenever it is written, even with the same words.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const announce = (text) => $("#spoken").replaceChildren(text);
export const complain = (text) => setText($("#trouble"), text);

// Its message is for the student, and its cause is the server's reason, if the server was reached.
export class Trouble extends Error {}

export async function post(address, message, options = {}) {
  let reply;
  try {
    const body = JSON.stringify(message, (_, each) => each?.toWellFormed?.() ?? each);
    // Such a request outlives the page, but browsers allow 64 kB for all of them together.
    const keepalive = options.keepalive && new Blob([body]).size < 30_000;
    const response = await fetch(`${address}?lang=${language}`, { ...options, method: "POST", body, keepalive });
    reply = await response.json();
  } catch {
    throw new Trouble(say("unreachable"));
  }
  if (reply.refused) throw new Trouble(reply.message, { cause: reply.refused });
  return reply;
}

// One after the other, so that a reply lands on the page for which it was asked.
let queue = Promise.resolve();

export function act(element, action) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  queue = queue.then(async () => {
    complain("");
    try {
      await action();
    } catch (error) {
      if (error instanceof Trouble) complain(error.message);
      else reportError(error);
    }
    element.ariaBusy = null;
  });
}

// `actions` are by the selector of their button, which may be put on the page later.
export function onClicks(actions) {
  document.addEventListener("click", ({ target }) => {
    complain("");
    for (const [selector, action] of Object.entries(actions)) {
      const button = target.closest(selector);
      if (button) act(button, () => action(button));
    }
  });
}

export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
