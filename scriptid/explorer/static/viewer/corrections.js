// Sends one person's corrections to the server. Each press of a key is one "step".
//
// A step is complete when it is made: it names its scan, its line and, for an undo, the step that
// it takes back. It changes the page on screen at once, so the next key acts on its result. The
// server gets the steps one at a time and in order, and refuses one if anyone else has changed
// that page. The later steps on that page are then dropped too, since they were built on it.
import { author } from "../author.js";
import { NoAnswer, ask, randomName } from "../server.js";
import { inWords, withLabels } from "./labels.js";
import { sought } from "./settings.js";

const RETRY_MILLISECONDS = 2000;

/** A page as this person knows it, which may be ahead of what the server has stored. */
export class LocalPage {
  unsaved = 0; // steps on it that the server has not yet answered
  hasSteps = false;
  refusal = null; // why the server refused a step. A fresh LocalPage then takes this one's place

  constructor(record) {
    this.record = record; // what the person sees, with their unsaved steps
    const { document, page, page_id, content, model, revision, corrected } = record;
    // Sent with each step, so that the server can tell whether somebody else has changed the page
    this.seen = { document, page, page_id, content, model, revision, corrected };
  }
}

/** The queue of steps on their way to the server, and the history for Undo. */
export class Corrections {
  unsaved = 0; // steps that the server has not yet answered
  hasSaved = false; // whether it has stored any
  outage = null; // why steps are waiting, while it does not answer
  #undoable = []; // the latest last
  #sending = Promise.resolve(); // settles when every step so far has been answered

  /**
   * Steps are posted to `path`. `onChange()` is called when a page or the state of saving changes,
   * `onRefusal(page)` when a page is out of date, and `onTrouble(page, text)` with each message.
   */
  constructor(path, { onChange, onRefusal, onTrouble }) {
    Object.assign(this, { path, onChange, onRefusal, onTrouble });
    addEventListener("beforeunload", (event) => {
      if (this.unsaved) event.preventDefault(); // the browser then asks before leaving
    });
  }

  /** Gives labels to one of a page's lines, or to the page if `line` is null. */
  make(page, labels, line) {
    const message = { step: randomName(), author: author(), ...labels, line };
    const description = line ? `${inWords(labels)} for a line` : inWords(labels);
    this.#undoable.push({ page, message, description, before: page.record });
    page.hasSteps = true;
    page.record = withLabels(page.record, labels, line);
    this.#queue(page, message, description);
  }

  /** Takes back this person's last step. Returns its page, or null if there is none. */
  undo() {
    if (!this.#undoable.length) return null;
    const { page, message, description, before } = this.#undoable.pop();
    page.record = before;
    const undoing = { step: randomName(), author: message.author, undo: message.step };
    this.#queue(page, undoing, `undo of ${description}`);
    return page;
  }

  /** Sends a step after all earlier ones. Its `description` is shown if it is not saved. */
  #queue(page, message, description) {
    this.unsaved += 1;
    page.unsaved += 1;
    this.#sending = this.#sending.then(async () => {
      await this.#send(page, message);
      if (page.refusal) this.onTrouble(page, `Not saved: ${description}. ${page.refusal}`);
      this.unsaved -= 1;
      page.unsaved -= 1;
      this.onChange();
    });
    this.onChange();
  }

  /** Posts a step, and notes on its page the new revision, or else the server's refusal. */
  async #send(page, message) {
    if (page.refusal) return;
    try {
      const { revision, warning, record } = await this.#post({ ...message, seen: page.seen });
      this.hasSaved = true;
      Object.assign(page.seen, { revision, corrected: revision !== null });
      // The server's record replaces ours only if it has all our steps, and nobody else's.
      const isLastStep = page.unsaved === 1;
      const showsThisStep = record.revision === revision && record.content === page.seen.content;
      if (isLastStep && showsThisStep) page.record = record;
      if (warning) this.onTrouble(page, warning);
    } catch (error) {
      page.refusal = error.message;
      this.onRefusal(page);
    }
  }

  /** Posts a step until the server answers. That is safe, as it stores each step only once. */
  async #post(message) {
    while (true) {
      this.outage = null;
      try {
        return await ask(this.path, { ...message, ...sought });
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
        this.outage = error.message;
        this.onChange();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
  }
}
