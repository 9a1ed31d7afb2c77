// Talks to the server.

/** The request or its answer was lost, so the server may or may not have acted on it. */
export class NoAnswer extends Error {
  message = "The server does not answer. Is `scriptid serve` still running?";
}

/** Returns the server's answer, or throws an error with the cause that it gives. */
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

/** A picture that fails gives no reason, so this asks for it again. */
export async function whyNotShown(picture) {
  try {
    await ask(picture);
    return "The picture did not arrive.";
  } catch (error) {
    return error.message;
  }
}

export const randomName = () => crypto.randomUUID().replaceAll("-", "");
