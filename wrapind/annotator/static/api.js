// Talking to the server. Addresses are relative, so they carry the token.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  // Nothing answers, or a server that was started since and has another token.
  get isGone() {
    return this.status === 0 || this.status === 403;
  }
}

export async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Refusal("wrapind annotate does not answer, so that was not done.", 0);
  }
  if (!response.ok) throw new Refusal((await response.json()).error, response.status);
  return response;
}

export const get = async (path, signal) => (await request(path, { signal })).json();

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
