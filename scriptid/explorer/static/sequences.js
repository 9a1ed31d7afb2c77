// The orders in which the viewer goes through pages: those of a document, or the review queue.
import { ask } from "./site.js";

const AHEAD = 3; // pages that the queue keeps ready

export class DocumentPages {
  constructor(record) {
    this.first = record;
  }

  async start() {
    return this.first;
  }

  neighbour({ document, previous, next }, step) {
    const page = step > 0 ? next : previous;
    return page && { document, page };
  }

  upcoming(record) {
    return [1, -1].map((step) => this.neighbour(record, step)).filter(Boolean);
  }

  progress() {
    return "";
  }
}

export class ReviewQueue {
  pages = [];
  total = 0;
  #fetching = null;

  async start() {
    await this.extend();
    return this.pages[0];
  }

  /** Fetches more pages. Those that were handed out stay, so that Back and Undo can return. */
  extend() {
    if (!sessionStorage.getItem("reviewer")) sessionStorage.setItem("reviewer", Math.random());
    const { confidence = -1, page_id = "" } = this.pages.at(-1) ?? {};
    const query = { reviewer: sessionStorage.getItem("reviewer"), confidence, page_id };
    this.#fetching ??= ask(`/api/queue?${new URLSearchParams(query)}`)
      .then(({ pages, waiting }) => {
        this.total = this.pages.length + waiting;
        this.pages.push(...pages);
      })
      .finally(() => (this.#fetching = null));
    return this.#fetching;
  }

  neighbour(record, step) {
    return this.pages[this.#position(record) + step];
  }

  upcoming(record) {
    const next = this.#position(record) + 1;
    const isShort = next + 2 * AHEAD > this.pages.length && this.pages.length < this.total;
    if (isShort) this.extend().catch(() => {}); // tried again at the end of the queue
    return this.pages.slice(next, next + AHEAD);
  }

  progress(record) {
    const [position, total] = [this.#position(record) + 1, this.total];
    return `Doubtful page ${position.toLocaleString()} of ${total.toLocaleString()}`;
  }

  #position({ document, page }) {
    return this.pages.findIndex((each) => each.document === document && each.page === page);
  }
}
