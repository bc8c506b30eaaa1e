// The move list, a round to a row.

import { byId, chip, html } from "../page/dom.js";
import { describePly, moveText, routeText } from "../page/words.js";

export class MoveList {
  #list = byId("moves");
  #entries = [];
  #current = null;
  #colors;
  #onSelect;

  /** `onSelect` gets the number of plies played up to and with the chosen one. */
  constructor(colors, onSelect) {
    this.#colors = colors;
    this.#onSelect = onSelect;
    this.#list.replaceChildren();
    const columns = colors.length % 3 ? 2 : 3;
    this.#list.style.setProperty("--columns", columns);
    this.#list.style.setProperty("--lines", Math.ceil(colors.length / columns));
  }

  /** Lists `history`, and marks the last of its first `shown` plies. */
  show(history, shown) {
    const changed = this.#entries.findIndex(({ ply }, index) => {
      return ply.path.join() !== history[index]?.path.join();
    });
    if (changed >= 0) this.#cut(changed);
    for (const ply of history.slice(this.#entries.length)) this.#add(ply);
    this.#mark(this.#entries[shown - 1]?.button ?? null);
  }

  /** Marks the plies whose numbers, from 1, are in the set, and no others. */
  showMistakes(numbers) {
    this.#entries.forEach(({ ply, button }, index) => {
      const isMistake = numbers.has(index + 1);
      button.classList.toggle("mistake", isMistake);
      button.setAttribute("aria-label", describePly(ply) + (isMistake ? ", a mistake" : ""));
    });
  }

  #cut(length) {
    for (const { button } of this.#entries.splice(length)) {
      const row = button.parentElement;
      button.remove();
      if (!row.firstChild) row.remove();
    }
  }

  #add(ply) {
    if (!this.#entries.length || ply.color === this.#colors[0]) {
      this.#list.append(html("li", { value: this.#list.childElementCount + 1 }));
    }
    const labels = { "aria-label": describePly(ply), title: routeText(ply.path) };
    const attributes = { type: "button", class: "quiet", tabindex: -1, ...labels };
    const button = html("button", attributes, chip(ply.color), moveText(ply.path));
    const played = this.#entries.push({ ply, button });
    button.addEventListener("click", () => this.#onSelect(played));
    this.#list.lastElementChild.append(button);
  }

  #mark(button) {
    if (button === this.#current) return;
    this.#current?.removeAttribute("aria-current");
    this.#current?.setAttribute("tabindex", -1);
    this.#current = button;
    button?.setAttribute("aria-current", true);
    button?.setAttribute("tabindex", 0);
    if (this.#list.contains(document.activeElement)) button?.focus({ preventScroll: true });
    // Not scrollIntoView, which would also scroll the board off a phone's screen.
    const list = this.#list;
    const { offsetTop = 0, offsetHeight = 0 } = button?.parentElement ?? {};
    const lowest = offsetTop + offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, lowest));
  }
}
