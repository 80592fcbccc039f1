// A room as a card: its heading, its plan and its reasons.

import { el, planElement } from "./dom.js";

export function heading(card, name, aside = "") {
  return el("header", {},
    name && [el("p", { class: "eyebrow" }, name), el("p", { class: "quiet" }, aside)],
    el("h3", {}, card.title),
    el("p", { class: "quiet" }, card.facts));
}

export function galleryCard(card, onclick, name = "") {
  const label = [name, card.title, card.facts].filter(Boolean).join(", ");
  return el("button", { class: "card", "data-room": card.room_id, "aria-label": label, onclick },
    heading(card, name), planElement(card.plan));
}

/** `inFull` lists every difference and the room's id. */
export function reasons(card, inFull = false) {
  const copies = card.copies ? `, and ${card.copies} just like it` : "";
  return el("div", { class: "reasons" },
    el("ul", { class: "checks" }, card.checks.map(check)),
    card.differences.length && el("details", { class: "differences", open: inFull ? "" : null },
      el("summary", {}, `What else differs (${card.differences.length})`),
      el("ul", {}, card.differences.map((line) => el("li", {}, line)))),
    inFull && el("p", { class: "id" }, card.room_id + copies));
}

function check({ met, requirement, evidence }) {
  return el("li", { class: met ? "met" : "missed" },
    el("span", { class: "verdict", role: "img", "aria-label": met ? "Met" : "Missed" }, met ? "✓" : "✕"),
    el("span", {}, requirement),
    el("span", { class: "quiet" }, evidence));
}
