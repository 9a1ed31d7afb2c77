// One person's steps, which are safe however slow the server is.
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

/** A page as this person knows it. */
export class Page {
  unsaved = 0;
  hasSteps = false;
  refusal = null; // why it takes no more steps. A fresh Page has then taken its place

  constructor(record) {
    this.record = record; // what the person sees, with their unsaved steps
    const { document, page, page_id, content, model, revision, corrected } = record;
    this.seen = { document, page, page_id, content, model, revision, corrected };
  }
}

export class Corrections {
  unsaved = 0;
  hasSaved = false;
  outage = null; // why steps are waiting
  #undoable = []; // the latest last
  #sending = Promise.resolve();

  /**
   * Steps are posted to `path`. `onChange()` is called when a page or the state of saving changes,
   * `onRefusal(page)` when a page is out of date, and `onTrouble(page, text)` with each message.
   */
  constructor(path, { onChange, onRefusal, onTrouble }) {
    Object.assign(this, { path, onChange, onRefusal, onTrouble });
    addEventListener("beforeunload", (event) => this.unsaved && event.preventDefault());
  }

  /** Gives labels to one of a page's lines, or to the page if `line` is null. */
  make(page, labels, line) {
    const message = { step: randomName(), author: author(), ...labels, line };
    const words = line ? `${inWords(labels)} for a line` : inWords(labels);
    this.#undoable.push({ page, message, words, before: page.record });
    page.hasSteps = true;
    page.record = withLabels(page.record, labels, line);
    this.#queue(page, message, words);
  }

  /** Takes back this person's last step. Returns its page, or null if there is none. */
  undo() {
    if (!this.#undoable.length) return null;
    const { page, message, words, before } = this.#undoable.pop();
    page.record = before;
    const undoing = { step: randomName(), author: message.author, undo: message.step };
    this.#queue(page, undoing, `undo of ${words}`);
    return page;
  }

  #queue(page, message, words) {
    this.unsaved += 1;
    page.unsaved += 1;
    this.#sending = this.#sending.then(async () => {
      await this.#send(page, message);
      if (page.refusal) this.onTrouble(page, `Not saved: ${words}. ${page.refusal}`);
      this.unsaved -= 1;
      page.unsaved -= 1;
      this.onChange();
    });
    this.onChange();
  }

  async #send(page, message) {
    if (page.refusal) return;
    try {
      const { revision, warning, record } = await this.#post({ ...message, seen: page.seen });
      this.hasSaved = true;
      Object.assign(page.seen, { revision, corrected: revision !== null });
      const isLastStep = page.unsaved === 1;
      const showsThisStep = record.revision === revision && record.content === page.seen.content;
      if (isLastStep && showsThisStep) page.record = record;
      if (warning) this.onTrouble(page, warning);
    } catch (error) {
      page.refusal = error.message;
      this.onRefusal(page);
    }
  }

  /** The server stores a step only once, so one that got no answer is simply sent again. */
  async #post(message) {
    for (;;) {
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
