// The shortlist with its exports, and the history. Each is fetched when opened, so that a turn never pays for them.

import { ask, send } from "./api.js";
import { heading } from "./cards.js";
import { byId, download, el, keepingFocus, planElement, sentenceCase } from "./dom.js";
import { forget } from "./recent.js";
import { act, conversationPath } from "./studio.js";

async function showShortlist() {
  const options = await ask("GET", `${conversationPath()}/shortlist`);
  keepingFocus(() => byId("saved").replaceChildren(...options.map(savedCard)), byId("shortlist").querySelector("button"));
  byId("shortlist-empty").hidden = options.length > 0;
  byId("exports").hidden = !options.length;
}

function savedCard({ card, note }, index) {
  const room = card.room_id;
  const onchange = ({ target }) => act("shortlist", { room, note: target.value });
  const remove = () => act("unshortlist", { room }).then(showShortlist);
  return el("article", { class: "card" },
    heading(card, `Option ${index + 1}`, room),
    planElement(card.plan),
    el("textarea", { rows: 2, maxlength: 1000, placeholder: "A note for the client", "aria-label": "Note", onchange }, note),
    el("footer", {}, el("button", { onclick: remove }, "Take off the shortlist")));
}

function exchange({ number, said, reply }, index) {
  const onclick = () => act("go_back", { turn: number }).then(() => byId("history").close());
  return el("li", {},
    el("p", {}, sentenceCase(said || "the start")),
    el("p", { class: "quiet" }, reply),
    index && el("button", { class: "small", onclick }, "Go back"));
}

byId("open-shortlist").addEventListener("click", () => showShortlist().then(() => byId("shortlist").showModal()));
byId("exports").addEventListener("click", async ({ target: { value: name } }) => {
  if (name) download(await (await send("GET", `${conversationPath()}/${name}`)).blob(), name);
});
byId("open-history").addEventListener("click", async () => {
  const exchanges = await ask("GET", `${conversationPath()}/history`);
  byId("exchanges").replaceChildren(...exchanges.reverse().map(exchange));
  byId("history").showModal();
});
byId("delete").addEventListener("click", async () => {
  if (!confirm("Delete this conversation and its shortlist for good?")) return;
  await send("DELETE", conversationPath());
  forget(conversationPath().split("/")[1]);
  location.hash = "";
});
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("pointerdown", ({ target, clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (target === dialog && (x < left || x > right || y < top || y > bottom)) dialog.close();
  });
}
