// Talking to the server, one request at a time, so that quick clicks take effect in the order they were made.

import { byId, sentenceCase } from "./dom.js";

let last = Promise.resolve();
let waiting = 0;

export const settings = {
  get imperial() { return localStorage.getItem("units") === "imperial"; },
  get token() { return localStorage.getItem("token"); },
};

/** Gives the response, or throws an Error with the server's message and `status`. A Blob is sent as it is. */
export function send(method, path, { query = {}, body } = {}) {
  const headers = settings.token ? { Authorization: `Bearer ${settings.token}` } : {};
  if (body && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const url = `api/${path}?${new URLSearchParams({ ...query, imperial: settings.imperial })}`;
  countWaiting(+1);
  const reply = last.then(() => exchange(url, { method, headers, body })).finally(() => countWaiting(-1));
  last = reply.catch(() => {});
  return reply;
}

export const ask = async (...request) => (await send(...request)).json();

async function exchange(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("the server cannot be reached; check that it is still running");
  });
  if (response.ok) {
    showError(null);
    return response;
  }
  const { error = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status });
}

function countWaiting(change) {
  waiting += change;
  document.body.classList.toggle("busy", waiting > 0);
}

export function showError(message) {
  const banner = byId("error");
  banner.textContent = message ? sentenceCase(message) : "";
  banner.togglePopover?.(false); // Showing it anew lifts it over any open dialog.
  if (message) banner.togglePopover?.(true);
}
