// Which screen to show. The address holds the conversation's id, so a reload or a bookmark comes back to it.

import { ask, settings, showError } from "./api.js";
import { byId } from "./dom.js";
import "./drawers.js";
import { forget } from "./recent.js";
import { showStart } from "./start.js";
import { showScreen, showTurn } from "./studio.js";

async function showAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (address.has("token")) {
    localStorage.setItem("token", address.get("token"));
    address.delete("token");
    history.replaceState(null, "", `#${address}`);
  }
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  const id = address.get("c");
  if (!id) {
    showScreen("start");
    return showStart();
  }
  try {
    showTurn(await ask("GET", `conversations/${encodeURIComponent(id)}`));
  } catch (error) {
    if (error.status === 404) forget(id);
    showScreen("start");
    await showStart();
    throw error;
  }
}

for (const choice of document.getElementsByName("units")) {
  choice.checked = (choice.value === "imperial") === settings.imperial;
  choice.addEventListener("change", () => {
    localStorage.setItem("units", choice.value);
    return showAddress();
  });
}
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showError(event.reason.message);
});
addEventListener("keydown", ({ key }) => key === "Escape" && showError(null));
byId("error").addEventListener("click", () => showError(null));
addEventListener("hashchange", showAddress);
showAddress();
