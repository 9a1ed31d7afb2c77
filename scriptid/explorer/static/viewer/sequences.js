// The orders in which the viewer goes through pages. A place is a `document` and a `page`.
//
// A sequence has the `places` that are known so far. `reach(position)` fetches more if it can.
import { address } from "../dom.js";
import { ask, randomName } from "../server.js";

const AHEAD = 3; // pages that a queue keeps ready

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

/** Pages that were handed out stay in the queue, so that Back and Undo can return to them. */
export class Queue {
  places = [];
  total = 0;
  #isComplete = false;
  #fetching = null;
  #last = null; // the place after which the server goes on

  constructor(path) {
    this.path = path;
    this.reviewer = sessionStorage.getItem("reviewer") ?? randomName();
    sessionStorage.setItem("reviewer", this.reviewer);
  }

  /** One position after the last page is the message that the queue is finished. */
  get end() {
    return this.#isComplete ? this.places.length : Infinity;
  }

  async reach(position) {
    while (position >= this.places.length && !this.#isComplete) {
      this.#fetching ??= this.#fetch().finally(() => (this.#fetching = null));
      await this.#fetching;
    }
  }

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
