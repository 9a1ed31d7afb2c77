// Talks to the server.

/** The request or its answer was lost, so the server may or may not have acted on it. */
export class NoAnswer extends Error {
  message = "The server does not answer. Is `scriptid serve` still running?";
}

/**
 * Fetches `path`, or posts a `body` to it as JSON. Returns the answer, or null if that is not JSON.
 * Throws `NoAnswer`, or an error with the cause that the server gives for refusing.
 */
export async function ask(path, body) {
  const token = document.querySelector("meta[name=token]").content;
  const headers = { "Content-Type": "application/json", "X-Token": token };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  let answer;
  let text;
  try {
    answer = await fetch(path, options);
    text = await answer.text();
  } catch {
    throw new NoAnswer();
  }
  if (!answer.ok) throw new Error(text);
  return answer.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : null;
}

/** Returns why a picture did not load. The browser does not say, so this asks for it again. */
export async function whyNotShown(url) {
  try {
    await ask(url);
    return "The picture did not arrive.";
  } catch (error) {
    return error.message;
  }
}

/** Returns 32 hexadecimal digits, which name a step or a reviewer. */
export const randomName = () => crypto.randomUUID().replaceAll("-", "");
