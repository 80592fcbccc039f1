// The conversations of this browser. The server lists none, so only their owner can find them again.

const MOST = 4;

export const recent = () => JSON.parse(localStorage.getItem("recent") ?? "[]");

export function forget(id) {
  localStorage.setItem("recent", JSON.stringify(recent().filter((each) => each.id !== id)));
}

export function remember({ conversation: id, turn, view }) {
  if (!turn) return;
  const name = [view.reference?.title, view.chips.map((chip) => chip.text).join(", ")].filter(Boolean).join(": ");
  const others = recent().filter((each) => each.id !== id);
  localStorage.setItem("recent", JSON.stringify([{ id, name: name || "A brief" }, ...others].slice(0, MOST)));
}
