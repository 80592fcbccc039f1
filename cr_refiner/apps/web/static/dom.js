// Building elements. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

/** An element. `on…` properties are listeners, the others attributes; children are nodes or text. */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** A plan from the server, which has escaped every word in it. */
export function planElement(svg) {
  return document.adoptNode(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
}

export const sentenceCase = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Redraws, and gives the focus back to the control with the same `data-key`, or else to `fallback`. */
export function keepingFocus(redraw, fallback) {
  const focused = document.activeElement;
  redraw();
  if (focused.isConnected && focused.checkVisibility?.() !== false) return;
  const same = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused.dataset.key);
  (same ?? fallback).focus({ preventScroll: true });
}
