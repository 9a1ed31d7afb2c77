// Decides which scan is on screen.
//
// A move takes the old scan off the screen at once, and the new one appears when it is drawn. In
// between, `shown` is null, so no key can label a page that was just left or is not yet visible.
import { address, byId } from "../dom.js";
import { ask } from "../server.js";
import { LocalPage } from "./corrections.js";
import { Scan } from "./scan.js";
import { sought } from "./settings.js";

const keyOf = ({ document, page }) => `${page} ${document}`;

export class Stage {
  position = 0; // in the sequence. It follows the keys at once, also while pages load
  shown = null; // a LocalPage as `page`, and its `scan`
  isLoading = false;
  trouble = null; // why nothing is shown
  #loaded = new Map(); // by `keyOf`: the promise `fetching`, and later the `page` and its `scan`
  #zoom = null; // the person's zoom, which the next scan takes over
  #visit = 0; // counts the moves, so that a slow answer for an earlier one is ignored

  /**
   * Records are fetched from `path`. `onChange()` is called whenever the screen must be redrawn,
   * `onArrival()` when a scan has appeared, and `onLine(box)` for a click on a scan.
   */
  constructor(sequence, path, { onChange, onArrival, onLine }) {
    Object.assign(this, { sequence, path, onChange, onArrival, onLine });
  }

  /** The page that is shown or is being loaded, if it is known. */
  get place() {
    return this.sequence.places[this.position];
  }

  /** Goes forward or back by some pages, but not past either end of the sequence. */
  move(steps) {
    const position = Math.min(Math.max(this.position + steps, 0), this.sequence.end);
    if (position !== this.position) this.#go(position);
  }

  /** Goes to a page, or to the first one if the sequence does not have it. */
  goTo(place) {
    const position = this.sequence.places.findIndex((each) => keyOf(each) === keyOf(place));
    if (position !== this.position || !this.shown) this.#go(Math.max(position, 0));
  }

  start() {
    this.#go(0);
  }

  /** Forgets a page that is out of date, and shows it afresh if it is the current one. */
  refresh(place) {
    const isCurrent = this.place && keyOf(this.place) === keyOf(place);
    if (isCurrent) this.#leave();
    this.#closeScan(keyOf(place));
    this.#loaded.delete(keyOf(place));
    if (isCurrent) this.#go(this.position);
  }

  /** Loads the current page's picture again, or the page itself if that failed. */
  retry() {
    this.#leave();
    if (this.place) this.#closeScan(keyOf(this.place));
    this.#go(this.position);
  }

  /** Leaves the present scan and shows that at `position`, unless a later move overtakes this. */
  async #go(position) {
    this.#visit += 1;
    const visit = this.#visit;
    const isStillWanted = () => visit === this.#visit;
    this.#leave();
    this.position = position;
    this.isLoading = true;
    this.trouble = null;
    this.onChange();
    try {
      await this.sequence.reach(position);
      if (!isStillWanted()) return;
      this.position = Math.min(position, this.sequence.end);
      const loaded = this.place && (await this.#load(this.place, isStillWanted));
      if (!isStillWanted()) return;
      if (loaded) this.#show(loaded);
    } catch (error) {
      if (!isStillWanted()) return;
      this.trouble = error.message;
    }
    this.isLoading = false;
    this.onChange();
    if (this.shown) this.onArrival();
  }

  /** Hides the present scan, and remembers its zoom for the next. */
  #leave() {
    if (!this.shown) return;
    if (!this.shown.scan.trouble) this.#zoom = this.shown.scan.zoom;
    this.shown.scan.element.classList.remove("shown");
    this.shown = null;
  }

  /** Shows a loaded scan, starts loading its neighbours, and frees all others. */
  #show(loaded) {
    this.shown = loaded;
    loaded.scan.zoom = this.#zoom;
    loaded.scan.element.classList.add("shown");
    const near = this.sequence.near(this.position);
    this.#keepOnly(new Set([this.place, ...near].map(keyOf)));
    for (const place of near) {
      this.#load(place, () => true).catch(() => {}); // it is tried again when it is needed
    }
  }

  /** Returns a page with its scan drawn, or null if it was no longer wanted halfway. */
  async #load(place, isStillWanted) {
    const key = keyOf(place);
    if (!this.#loaded.has(key)) this.#loaded.set(key, { fetching: this.#fetch(place) });
    const entry = this.#loaded.get(key);
    entry.page = await entry.fetching.catch((error) => {
      if (this.#loaded.get(key) === entry) this.#loaded.delete(key);
      throw error;
    });
    if (!isStillWanted() || this.#loaded.get(key) !== entry) return null;
    const handlers = { onLine: this.onLine, onTrouble: this.onChange };
    entry.scan ??= new Scan(entry.page.record, byId("scans"), handlers);
    const { page, scan } = entry;
    await scan.ready;
    return { page, scan };
  }

  async #fetch({ document, page }) {
    return new LocalPage(await ask(address(this.path, { document, page, ...sought })));
  }

  /** Frees all scans but those of `keys`. A page that this person has corrected stays, for Undo. */
  #keepOnly(keys) {
    for (const [key, { page }] of this.#loaded) {
      if (keys.has(key)) continue;
      this.#closeScan(key);
      if (!page?.hasSteps) this.#loaded.delete(key);
    }
  }

  #closeScan(key) {
    const entry = this.#loaded.get(key);
    entry?.scan?.close();
    delete entry?.scan;
  }
}
