// A game's link, and its record as a file. The link holds the id and never a token.

import { api } from "./api.js";
import { byId, html, toast } from "./dom.js";

export const gameHash = (id) => `#game=${encodeURIComponent(id)}`;

/** The id in the address bar, or `null`. */
export const linkedGame = () => new URLSearchParams(location.hash.slice(1)).get("game");

export function showInvitation(id, visible) {
  const link = new URL(gameHash(id), location.href).href;
  if (byId("link").value !== link) byId("link").value = link;
  byId("loopback").hidden = !/^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/.test(location.hostname);
  byId("invite").hidden = !visible;
}

export async function copyLink() {
  try {
    await navigator.clipboard.writeText(byId("link").value);
    toast("Link copied.");
  } catch {
    // Pages on plain HTTP have no clipboard, but may still copy a selection.
    byId("link").select();
    toast(document.execCommand("copy") ? "Link copied." : "Copy the selected link.");
  }
}

export async function downloadRecord(id) {
  const href = URL.createObjectURL(await api.record(id));
  html("a", { href, download: `sternhalma-${id.slice(0, 8)}.ccn` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
