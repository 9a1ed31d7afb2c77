// Saves corrections one after another, in the background, so that no key waits for the server.
import { ask, author } from "./site.js";

let last = Promise.resolve();
export let unsaved = 0;

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

/**
 * Sends `labels` for the page that `record` shows, and brings the record up to date.
 * The server refuses if the scan, or another person's correction, is not as the record has it.
 */
export function save(record, labels) {
  unsaved += 1;
  record.unsaved = (record.unsaved ?? 0) + 1;
  const saving = last.then(async () => {
    const { document, page, page_id, content, revision, model, corrected } = record;
    const seen = { document, page, page_id, content, revision, model, corrected };
    try {
      const now = await ask("/api/correct", { ...labels, seen, author: author() });
      const isLatest = record.unsaved === 1;
      Object.assign(record, isLatest ? now : { revision: now.revision, corrected: now.corrected });
      return now;
    } finally {
      unsaved -= 1;
      record.unsaved -= 1;
    }
  });
  last = saving.catch(() => {});
  return saving;
}
