// The links of a game, and its record as a file.
// No link holds a token. A seat's link holds a code that works once.

import { byId, html } from "./dom.js";

export const gameHash = (id) => `#game=${encodeURIComponent(id)}`;

/** The address of the lobby, set to play on from a game after this many plies. */
export const playOnHash = (id, plies) => `#${new URLSearchParams({ from: id, plies })}`;

/** The fields of the address. A secret is removed from it, so that the tab's history has none. */
export function readAddress() {
  const address = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (address.code || address.seat) {
    history.replaceState(null, "", address.game ? gameHash(address.game) : "#new");
  }
  return address;
}

/** Shows the link that moves seats to another device. Without a code, hides it. */
export function showSeatLink(id, code) {
  const hash = `#${new URLSearchParams({ game: id, code })}`;
  byId("seat-link").value = code ? new URL(hash, location.href).href : "";
  byId("moving").hidden = !code;
}

/** Copies a field's link, and returns what to tell the user. */
export async function copyLink(field) {
  try {
    await navigator.clipboard.writeText(byId(field).value);
    return "Link copied.";
  } catch {
    // Pages on plain HTTP have no clipboard, but may still copy a selection.
    byId(field).select();
    return document.execCommand("copy") ? "Link copied." : "Copy the selected link.";
  }
}

export function downloadRecord(id, record) {
  const href = URL.createObjectURL(new Blob([record]));
  html("a", { href, download: `sternhalma-${id.slice(0, 8)}.ccn` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
