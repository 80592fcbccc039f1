// The first screen: a brief, a file, or a room of the gallery.

import { ask } from "./api.js";
import { galleryCard } from "./cards.js";
import { byId, el, keepingFocus, sentenceCase } from "./dom.js";
import { recent } from "./recent.js";
import { showTurn } from "./studio.js";

const LARGEST_UPLOAD_MB = 32;
let roomType = "";
let lastFile = null;

export async function showStart() {
  const links = recent().map(({ id, name }) => el("a", { class: "button", href: `#c=${id}` }, name));
  byId("recent").replaceChildren(el("span", { class: "quiet" }, "Carry on with"), ...links);
  byId("recent").hidden = !links.length;
  await showRooms(0);
}

async function begin(body) {
  const turn = await ask("POST", "conversations", { body });
  history.pushState(null, "", `#c=${turn.conversation}`);
  showTurn(turn);
}

async function showRooms(offset) {
  const page = await ask("GET", "rooms", { query: { type: roomType, offset } });
  const cards = page.rooms.map((card) => galleryCard(card, () => begin({ room: card.room_id })));
  keepingFocus(() => {
    byId("gallery-title").textContent = `Or pick one of ${page.total.toLocaleString("en")} rooms`;
    byId("types").replaceChildren(...["", ...page.types].map(typeButton));
    byId("gallery").replaceChildren(...[...byId("gallery").children].slice(0, offset), ...cards);
    byId("more-rooms").hidden = !page.has_more;
  }, byId("brief"));
  if (offset) cards[0]?.focus({ preventScroll: true });
}

function typeButton(type) {
  const onclick = () => {
    roomType = type;
    return showRooms(0);
  };
  return el("button", { "aria-pressed": type === roomType, "data-key": `type ${type}`, onclick }, sentenceCase(type || "all"));
}

async function upload(file, unit = "") {
  if (!file) return;
  if (file.size > LARGEST_UPLOAD_MB * 2 ** 20) throw new Error(`this file is too large; the limit is ${LARGEST_UPLOAD_MB} MB`);
  lastFile = file;
  byId("unit-question").hidden = true;
  const found = await ask("POST", "uploads", { query: { name: file.name, unit }, body: file }).catch((error) => {
    byId("unit-question").hidden = !error.message.includes("--unit");
    throw byId("unit-question").hidden ? error : new Error(`the lengths in ${file.name} have no unit; pick one above`);
  });
  if (found.rooms.length === 1) return begin({ room: found.native[0] });
  // Ids begin with the file's name, which would crowd out the part that tells the rooms apart.
  const name = (card) => card.room_id.replace(/^[^/]*\/(?=.)/, "");
  const cards = found.rooms.map((card, n) => galleryCard(card, () => begin({ room: found.native[n] }), name(card)));
  byId("uploaded-title").textContent = `${found.has_more ? "The first " : ""}${cards.length} rooms of ${file.name}: pick one`;
  byId("uploaded-rooms").replaceChildren(...cards);
  byId("uploaded").hidden = false;
  byId("uploaded-title").focus();
}

byId("brief-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  await begin({ brief: byId("brief").value });
  byId("brief").value = "";
});
byId("more-rooms").addEventListener("click", () => showRooms(byId("gallery").children.length));
byId("choose-file").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => upload(target.files[0]).finally(() => (target.value = "")));
byId("unit-question").addEventListener("click", ({ target }) => target.value && upload(lastFile, target.value));
for (const name of ["dragover", "dragleave", "drop"]) {
  byId("start").addEventListener(name, async (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") await upload(event.dataTransfer.files[0]);
  });
}
