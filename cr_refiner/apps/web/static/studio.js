// The conversation: the room, its edits and the results. Every turn redraws it from the server's answer.

import { ask } from "./api.js";
import { heading, reasons } from "./cards.js";
import { byId, download, el, keepingFocus, planElement } from "./dom.js";
import { remember } from "./recent.js";

let current = null;

export const conversationPath = () => `conversations/${current.conversation}`;

export function showScreen(name) {
  byId("start").hidden = name !== "start";
  for (const part of [byId("studio"), ...document.querySelectorAll(".in-studio")]) part.hidden = name !== "studio";
}

export async function act(action, fields = {}) {
  const turn = await ask("POST", `${conversationPath()}/turns`, { body: { action, ...fields } });
  if (location.hash.includes(turn.conversation)) showTurn(turn);
  return turn;
}

export function showTurn(turn) {
  const arriving = byId("studio").hidden;
  const sameRooms = !arriving && roomsOf(turn) === roomsOf(current);
  current = turn;
  showScreen("studio");
  keepingFocus(() => draw(turn), byId("summary"));
  remember(turn);
  if (!sameRooms) scrollTo(0, 0);
  if (arriving && matchMedia("(pointer: fine)").matches) byId("edit").focus();
}

const roomsOf = ({ view }) => JSON.stringify(view.results.map((card) => card.room_id));

function draw(turn) {
  const { view } = turn;
  const unused = turn.edit.unsupported.map((words) => el("li", { class: "chip unused" }, `Not used: ${words}`));
  byId("chips").replaceChildren(...view.chips.map(chip), ...unused, ...view.suggestions.map(suggestion));
  byId("edit").placeholder = view.chips.length ? "What else would you change?" : "What would you change?";
  byId("reply").textContent = view.reply;
  byId("reply").classList.toggle("long", view.reply.length > 90 || turn.failed);
  byId("summary").textContent = view.summary;
  byId("notes").replaceChildren(...view.blockers.map(blocker), ...view.notes.map((note) => el("li", {}, note)));
  byId("key").hidden = ![view.reference, ...view.results].some((card) => card?.has_marks);
  byId("before").hidden = !view.reference;
  byId("reference").replaceChildren(...(view.reference ? [referenceCard(view.reference)] : []));
  byId("results").replaceChildren(...view.results.map(resultCard));
  byId("undo").ariaDisabled = !turn.can_undo;
  byId("redo").ariaDisabled = !turn.can_redo;
  byId("more").hidden = !turn.has_more;
  byId("start-over").hidden = !view.chips.length;
  byId("shortlist-count").textContent = turn.shortlist.length;
}

function chip({ id, text }) {
  const onclick = () => act("drop", { chip: id });
  return el("li", { class: "chip" }, text, el("button", { "aria-label": `Remove: ${text}`, onclick }, "×"));
}

function suggestion(text) {
  return el("li", {}, el("button", { class: "chip", onclick: () => act("say", { text }) }, `Try “${text}”`));
}

function blocker({ message, chip, relaxation }) {
  return el("li", {}, el("span", {}, message), chip && [
    el("button", { onclick: () => act("relax", { chip }) }, relaxation),
    el("button", { class: "plain", onclick: () => act("drop", { chip }) }, "Drop this edit"),
  ]);
}

function referenceCard(card) {
  return el("article", { class: "card reference", "data-room": card.room_id },
    heading(card, "Being edited", card.room_id), enlarger(card, "Your room", null));
}

function resultCard(card, index) {
  const { room_id: room, score } = card;
  const near = !current.matches.length;
  const name = `${near ? "Near miss" : current.view.chips.length ? "Match" : "Room"} ${index + 1}`;
  const saved = current.shortlist.some((each) => each.room_id === room);
  return el("article", { class: near ? "card near" : "card", "data-room": room, "aria-label": name },
    heading(card, name, current.view.reference ? `${Math.round(100 * score)}% alike` : ""),
    enlarger(card, name, current.view.reference),
    reasons(card),
    el("footer", {},
      el("button", {
        "aria-pressed": saved,
        "data-key": `shortlist ${room}`,
        onclick: () => act(saved ? "unshortlist" : "shortlist", { room }),
      }, saved ? "Shortlisted" : "Shortlist"),
      el("button", { onclick: () => act("use", { room }) }, "Edit this one")));
}

function enlarger(card, name, reference) {
  const onclick = () => {
    byId("compared").replaceChildren(...(reference ? [largeCard(reference, "Your room")] : []), largeCard(card, name));
    byId("comparison").showModal();
  };
  return el("button", { class: "enlarge", "aria-label": `Enlarge: ${name}`, onclick }, planElement(card.plan));
}

function largeCard(card, name) {
  const save = () => download(new Blob([card.plan], { type: "image/svg+xml" }), `${name}.svg`);
  return el("article", { class: "card" }, heading(card, name), planElement(card.plan), reasons(card, true),
    el("footer", {}, el("button", { onclick: save }, "Download this plan (SVG)")));
}

byId("edit-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const input = byId("edit");
  const text = input.value;
  input.value = "";
  const turn = await act("say", { text }).catch((error) => {
    input.value ||= text;
    throw error;
  });
  if (turn.failed) input.value ||= text;
});
for (const [id, action] of [["undo", "undo"], ["redo", "redo"], ["more", "more"], ["start-over", "start_over"]]) {
  byId(id).addEventListener("click", () => byId(id).ariaDisabled === "true" || act(action));
}
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--desk-height", `${target.offsetHeight}px`);
}).observe(document.querySelector(".desk"));
addEventListener("keydown", (event) => {
  if (byId("studio").hidden || document.querySelector("dialog[open]")) return;
  const inInput = event.target === byId("edit");
  if (event.key === "/" && !inInput) {
    event.preventDefault();
    byId("edit").focus();
  } else if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !(inInput && event.target.value)) {
    event.preventDefault();
    byId(event.shiftKey ? "redo" : "undo").click();
  }
});
