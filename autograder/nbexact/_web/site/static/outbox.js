// What has been typed and is not yet known to be on the server's disk, and when to send it.

import { randomName } from "./page.js";
import { shelf } from "./storage.js";

const PAUSE_MS = 1000;
const LONGEST_WAIT_MS = 8000;
const LONGEST_ANSWER = 50_000;

export const isTooLong = (draft) => draft.answer.length > LONGEST_ANSWER && [...draft.answer].length > LONGEST_ANSWER;

// A draft is one change to one field. Its tab and count name it, both in storage and to the server, so that
// any tab may send it or strike it off, and none can erase a newer one.
export class Outbox {
  // A reload makes a new tab, as does duplicating one.
  #tab = randomName();
  #count = 0;
  #drafts = [];
  #timer = null;
  #waitingSince = null;
  #failures = 0;
  #shelf;
  #send;
  #changed;
  // What went wrong with the last sending, if anything did.
  trouble = null;
  isStored = true;

  // `send` posts a message, and `changed` is called after each reply or failure.
  constructor(owner, send, changed) {
    this.#shelf = shelf(() => localStorage, "unsent", 1, JSON.stringify(owner));
    this.#send = send;
    this.#changed = changed;
  }

  get isEmpty() {
    return this.#drafts.length === 0;
  }

  // Takes over what other tabs, open or closed, have not sent.
  adopt(fields) {
    const isNew = (draft) => draft.tab !== this.#tab && !this.#drafts.some((each) => name(each) === name(draft));
    this.#drafts.push(...this.#shelf.values().filter((draft) => fields.includes(draft.field) && isNew(draft)));
    this.#drafts.sort((one, other) => one.time - other.time);
  }

  latest(field) {
    return this.#drafts.findLast((draft) => draft.field === field);
  }

  add(field, answer, hurried = false) {
    const draft = { field, answer, tab: this.#tab, count: ++this.#count, time: Date.now() };
    this.isStored = this.#shelf.set(draft, name(draft));
    this.#strike((each) => each.field === field && (each.tab === this.#tab || isTooLong(each)));
    this.#drafts.push(draft);
    this.#waitingSince ??= performance.now();
    const left = this.#waitingSince + LONGEST_WAIT_MS - performance.now();
    this.#sendIn(Math.min(hurried ? PAUSE_MS / 4 : PAUSE_MS, left));
  }

  // Sends all that there is, and throws if that fails. With nothing to send, it asks for news.
  async flush() {
    clearTimeout(this.#timer);
    this.#waitingSince = null;
    const drafts = this.#drafts.filter((draft) => !isTooLong(draft));
    const tabs = new Set(drafts.length ? drafts.map((draft) => draft.tab) : [this.#tab]);
    try {
      await Promise.all([...tabs].map((tab) => this.#deliver(tab, drafts.filter((draft) => draft.tab === tab))));
      this.trouble = null;
      this.#failures = 0;
    } catch (error) {
      this.trouble = error;
      // A whole hall must not come back at the same instant.
      this.#sendIn(Math.min(PAUSE_MS * 2 ** this.#failures++, LONGEST_WAIT_MS / 2) * (1 + Math.random()));
      throw error;
    } finally {
      this.#changed();
    }
  }

  // As `flush`, where nobody waits for the outcome: `trouble` tells of a failure.
  sync() {
    this.flush().catch(() => {});
  }

  async #deliver(tab, drafts) {
    const entry = ({ answer, count, time }) => ({ answer, count, age: Math.max(0, Date.now() - time) / 1000 });
    await this.#send({ tab, answers: Object.fromEntries(drafts.map((draft) => [draft.field, entry(draft)])) });
    this.#strike((draft) => drafts.includes(draft));
  }

  #strike(isDone) {
    for (const draft of this.#drafts.filter(isDone)) this.#shelf.remove(name(draft));
    this.#drafts = this.#drafts.filter((draft) => !isDone(draft));
  }

  #sendIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.sync(), milliseconds);
  }
}

const name = (draft) => `${draft.tab} ${draft.count}`;
