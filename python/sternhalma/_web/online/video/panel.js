// The video chat on the game screen: a tile in each person's row, and the controls below the rows.

import { update } from "../../board/elements.js";
import { byId, html, svg } from "../../page/dom.js";
import { gameHash } from "../../page/sharing.js";
import { capital } from "../../page/words.js";
import { Call } from "./call.js";

const SLASH = "M3 3l18 18";
const ICONS = {
  video: "M3 8a2 2 0 0 1 2-2h9a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2ZM16 11l5-3v8l-5-3",
  audio: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0ZM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  end: "M3 12.5c5-5 13-5 18 0L18.5 15.5l-3-1.5v-2a11 11 0 0 0-7 0v2l-3 1.5Z",
};
const names = new Intl.ListFormat("en-GB");

const icon = (path, attributes) =>
  svg(
    "svg",
    { viewBox: "0 0 24 24", "aria-hidden": true, ...attributes },
    svg("path", { d: path }),
  );

/** Writes only a change, so that a screen reader does not repeat itself. */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function button(words, action, path, attributes) {
  const content = [...(path ? [icon(path)] : []), html("span", {}, words)];
  const element = html("button", { type: "button", ...attributes }, ...content);
  element.addEventListener("click", action);
  return element;
}

function play(media, stream) {
  if (media.srcObject !== stream) media.srcObject = stream;
  if (stream && media.paused) media.play().catch(() => {});
}

class Tile {
  #picture = Object.assign(html("video", { playsinline: "" }), { muted: true });
  // It is apart from the page, so that a voice is not cut off while a rematch loads.
  #sound = new Audio();
  #words = html("span");
  #badges = {
    video: icon(ICONS.video + SLASH, { class: "no-video" }),
    audio: icon(ICONS.audio + SLASH, { class: "no-audio" }),
  };
  element = html("div", { class: "tile", role: "img" }, this.#picture, this.#words);

  constructor() {
    this.element.append(...Object.values(this.#badges));
  }

  /** `words` stand in for a `stream` that has not come. */
  show(row, { name, stream = null, audio, video, isOwn = false, words = "" }) {
    if (row && this.element.parentNode !== row) row.append(this.element);
    play(this.#picture, stream);
    play(this.#sound, isOwn ? null : stream);
    const state = stream ? [!video && "camera off", !audio && "muted"] : [words];
    const label = [`Video of ${name}`, ...state.filter(Boolean)].join(", ");
    update(this.element, { "aria-label": label, "data-own": isOwn ? "" : null });
    write(this.#words, stream ? "" : words);
    this.#picture.hidden = !stream || !video;
    update(this.#badges.video, { hidden: stream && !video ? null : "" });
    update(this.#badges.audio, { hidden: stream && !audio ? null : "" });
  }

  remove() {
    for (const media of [this.#picture, this.#sound]) play(media, null);
    this.element.remove();
  }
}

export class VideoChat {
  #call = new Call(() => this.#draw());
  #client = null;
  #visit = null;
  #tiles = new Map();
  /** The question about each newcomer, by peer. */
  #questions = new Map();
  #start = button("Turn on video", () => this.#call.turnOn(), ICONS.video);
  #switches = {
    audio: button("Mute", () => this.#call.toggle("audio"), ICONS.audio),
    video: button("Camera off", () => this.#call.toggle("video"), ICONS.video),
  };
  #end = button("Hang up", () => this.#call.hangUp(), ICONS.end, { class: "end" });
  #asking = html("div", { id: "newcomers", "aria-live": "polite" });
  #notice = html("p", { role: "status" });
  #buttons = [this.#start, ...Object.values(this.#switches), this.#end];
  #panel = html("div", { id: "call", role: "group", "aria-label": "Video chat", hidden: "" });

  constructor() {
    const href = new URL("panel.css", import.meta.url);
    document.head.append(html("link", { rel: "stylesheet", href }));
    this.#panel.append(html("div", { class: "row" }, ...this.#buttons), this.#notice);
    byId("seats").before(this.#asking);
    byId("seats").after(this.#panel);
    // The rows are made anew for each game.
    new MutationObserver(() => this.#draw()).observe(byId("seats"), { childList: true });
    window.addEventListener("pagehide", () => this.#call.hangUp());
  }

  /** The page opens a game, until `signal` aborts. It must be told before the game's room is. */
  visit(signal) {
    this.#visit = signal;
    // The socket is still open for a goodbye, and the address names the next screen.
    signal.addEventListener("abort", () => {
      const next = this.#client?.game.rematch;
      if (next && location.hash === gameHash(next)) return;
      this.#client = null;
      this.#call.detach();
    });
  }

  /** Follows a change in the room of the current visit. */
  update(client) {
    if (client && client !== this.#client) {
      this.#client = client;
      this.#call.attach(client, this.#visit);
    }
    this.#draw();
  }

  #colorOf(peer) {
    const { peers } = this.#call;
    return Object.keys(peers).find((color) => peers[color] === peer);
  }

  #nameOf(peer) {
    const color = this.#colorOf(peer);
    return this.#client?.game.seats[color]?.name ?? capital(color ?? "");
  }

  #draw() {
    const call = this.#call;
    const focused = document.activeElement;
    const hadFocus = this.#panel.contains(focused) || this.#asking.contains(focused);
    const { game, mine = [] } = this.#client ?? {};
    const isOther = ([color, { kind }]) => kind !== "computer" && !mine.includes(color);
    const isOffered = call.you && Object.entries(game?.seats ?? {}).some(isOther);
    this.#panel.hidden = !isOffered && !call.devices && !call.notice;
    this.#panel.classList.toggle("live", call.isOn || call.members.size > 0);
    this.#start.hidden = !isOffered || Boolean(call.devices);
    this.#end.hidden = !call.devices;
    const labels = { audio: ["Mute", "Unmute"], video: ["Camera off", "Camera on"] };
    for (const [kind, element] of Object.entries(this.#switches)) {
      const isOn = call.devices?.isOn(kind);
      element.hidden = !call.isOn;
      write(element.lastChild, labels[kind][isOn ? 0 : 1]);
      update(element.querySelector("path"), { d: ICONS[kind] + (isOn ? "" : SLASH) });
    }
    write(this.#notice, this.#sentence());
    this.#drawTiles();
    this.#drawQuestions();
    if (hadFocus && (focused.hidden || !focused.isConnected)) {
      this.#buttons.find((one) => !one.hidden)?.focus({ preventScroll: true });
    }
  }

  #sentence() {
    const { members, notice, devices, isOn } = this.#call;
    const list = (peers) => names.format(peers.map((peer) => this.#nameOf(peer)));
    const present = [...members.keys()];
    const failed = present.filter((peer) => members.get(peer).hasFailed);
    if (failed.length) return `The call cannot connect to ${list(failed)}.`;
    if (notice || isOn) return notice;
    if (devices) return "Waiting for your camera and microphone…";
    return present.length ? `${list(present)} ${present.length > 1 ? "are" : "is"} on video.` : "";
  }

  #drawTiles() {
    const { you, members, accepted, devices, isOn } = this.#call;
    const wanted = new Map();
    if (isOn) {
      const [audio, video] = [devices.isOn("audio"), devices.isOn("video")];
      wanted.set(you, { name: "you", stream: devices.stream, audio, video, isOwn: true });
      for (const [peer, { link, accepts, hasFailed }] of members) {
        if (!accepted.has(peer)) continue;
        const media = link?.isConnected ? { stream: link.stream, ...link.remote } : {};
        const words = hasFailed ? "No connection" : accepts ? "Connecting…" : "Asking…";
        wanted.set(peer, { name: this.#nameOf(peer), words, ...media });
      }
    }
    keep(this.#tiles, [...wanted.keys()], () => new Tile());
    for (const [peer, state] of wanted) {
      const row = byId("seats").querySelector(`:scope > .${this.#colorOf(peer)}`);
      this.#tiles.get(peer).show(row, state);
    }
  }

  #drawQuestions() {
    const { members, accepted, isOn } = this.#call;
    const newcomers = [...members.keys()].filter((peer) => isOn && !accepted.has(peer));
    keep(this.#questions, newcomers, (peer) => {
      const connect = button("Connect", () => this.#call.accept(peer), "", { class: "primary" });
      const decline = button("Not now", () => {
        connect.className = question.className = "";
        connect.focus({ preventScroll: true });
        decline.remove();
        this.#draw();
      });
      const question = html("div", { class: "open" }, html("p"), connect, decline);
      return this.#asking.appendChild(question);
    });
    for (const [peer, { children }] of this.#questions) {
      const [words, , decline] = children;
      const [name, color] = [this.#nameOf(peer), capital(this.#colorOf(peer))];
      const who = name === color ? `Someone new at ${color}` : `${name}, new at ${color},`;
      const asked = `${who} would like to see and hear you.`;
      write(words, decline ? asked : `You are not connected to ${name}.`);
    }
  }
}

/** Leaves `parts` with one entry for each of `keys`. */
function keep(parts, keys, make) {
  for (const [key, part] of parts) {
    if (keys.includes(key)) continue;
    part.remove();
    parts.delete(key);
  }
  for (const key of keys) if (!parts.has(key)) parts.set(key, make(key));
}
