// The orders in which the viewer goes through pages. A place is a `document` and a `page`.
//
// A sequence has the `places` that are known so far. `reach(position)` fetches more if it can.
import { address } from "../dom.js";
import { ask, randomName } from "../server.js";

const AHEAD = 3; // pages that a queue keeps ready

/** The pages of one document, which are all known from the start. */
export class DocumentPages {
  constructor(document, numbers) {
    this.places = numbers.map((page) => ({ document, page }));
  }

  /** The furthest position that a key can lead to. */
  get end() {
    return this.places.length - 1;
  }

  async reach() {}

  /** Returns the places that are worth loading ahead of time. */
  near(position) {
    return [this.places[position + 1], this.places[position - 1]].filter(Boolean);
  }
}

/**
 * Doubtful or drawn pages, which the server at `path` hands out in batches. They all stay in
 * `places`, so that Back and Undo can return to them.
 */
export class Queue {
  places = [];
  total = 0; // those handed out, and those that still wait on the server
  #isComplete = false;
  #fetching = null; // the request under way, which all callers share
  #last = null; // the place after which the server goes on

  constructor(path) {
    this.path = path;
    this.reviewer = sessionStorage.getItem("reviewer") ?? randomName();
    sessionStorage.setItem("reviewer", this.reviewer);
  }

  /** The furthest position is one after the last page, where the queue is shown as finished. */
  get end() {
    return this.#isComplete ? this.places.length : Infinity;
  }

  /** Fetches batches until there is a page at `position`, or the server has no more. */
  async reach(position) {
    while (position >= this.places.length && !this.#isComplete) {
      this.#fetching ??= this.#fetch().finally(() => (this.#fetching = null));
      await this.#fetching;
    }
  }

  /** Returns the next few places, and starts fetching a batch if they are running out. */
  near(position) {
    this.reach(position + 2 * AHEAD).catch(() => {}); // it is tried again when a page is needed
    return this.places.slice(position + 1, position + 1 + AHEAD);
  }

  async #fetch() {
    const { rank, page_id } = this.#last ?? {};
    const query = { reviewer: this.reviewer, rank, page_id };
    const { pages, waiting } = await ask(address(this.path, query));
    // A page whose script was settled comes up again if its handwriting is still in doubt.
    const known = new Set(this.places.map((place) => place.page_id));
    this.total = this.places.length + waiting;
    this.places.push(...pages.filter((place) => !known.has(place.page_id)));
    this.#last = pages.at(-1);
    this.#isComplete = !pages.length;
  }
}
