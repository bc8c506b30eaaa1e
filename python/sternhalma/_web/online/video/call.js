// Who is in the video chat, and who is connected to whom. The server says who is seated.
//
// Everyone in the call says `here` every few seconds, with the peers whom they accept. Two who
// accept each other are linked, and the one whose name sorts first makes the offer. So offers never
// cross, and a lost signal costs only a wait.

import { Devices } from "./devices.js";
import { Link } from "./link.js";

const HERE_EVERY_MS = 4000;
const CONNECT_MS = 15_000;
const FORGET_MS = 30_000;

export class Call {
  /** This browser's name in the call, while it holds a seat. */
  you = null;
  /** The name of each colour's person. */
  peers = {};
  /** The others who have their video on, by name: `{session, accepts, link, hasFailed, ...}`. */
  members = new Map();
  /** The peers to whom the player has agreed to be connected. */
  accepted = new Set();
  /** The microphone and the camera, from the moment that the player turns video on. */
  devices = null;
  /** What went wrong last, in one sentence. */
  notice = "";
  #client = null;
  #onChange;
  /** `{id, began}` while the player is in the call. Each time that they join has its own id. */
  #session = null;
  /** It is `null` until the server has answered the join. */
  #iceServers = null;

  constructor(onChange) {
    this.#onChange = onChange;
    setInterval(() => this.#tick(), HERE_EVERY_MS);
  }

  get isOn() {
    return this.#session !== null;
  }

  /** Signals through this room until `signal` aborts. A call that is on goes on there. */
  attach(client, signal) {
    this.#client = client;
    const on = (type, listener) => client.addEventListener(type, listener, { signal });
    on("open", () => this.#enter());
    on("message", ({ detail }) => this.#receive(detail));
    // The seat may have been lost while the socket was down, and then no event says so.
    on("change", () => this.you && !client.mine.length && this.#seat(null, {}));
    this.#enter();
  }

  /** Ends everything, as the player leaves the table. */
  detach() {
    this.hangUp();
    this.#client = null;
    this.members.clear();
    this.#seat(null, {});
  }

  async turnOn() {
    if (this.devices || !this.you) return;
    // The player agrees to those who are seated now, however long the browser takes to ask.
    this.accepted = new Set(Object.values(this.peers));
    const devices = new Devices(() => {
      for (const { link } of this.members.values()) link?.showDevices();
      this.#onChange();
    });
    this.devices = devices;
    this.#say("");
    const notice = await devices.open();
    if (this.devices !== devices) return;
    if (!devices.stream.active) return this.hangUp(notice);
    this.#session = { id: crypto.randomUUID(), began: performance.now() };
    this.#enter();
    this.#say(notice);
  }

  async toggle(kind) {
    this.#say((await this.devices?.toggle(kind)) ?? "");
  }

  accept(peer) {
    if (!this.isOn || !this.members.has(peer)) return;
    this.accepted.add(peer);
    this.#sayHere();
    this.#update();
  }

  hangUp(notice = "") {
    const wasOn = this.isOn;
    if (wasOn) this.#send({ type: "bye" });
    this.devices?.close();
    this.devices = this.#session = this.#iceServers = null;
    this.accepted.clear();
    if (wasOn) this.#enter();
    this.notice = notice;
    this.#update();
  }

  #say(notice) {
    this.notice = notice;
    this.#onChange();
  }

  #enter() {
    this.#client?.send({ call: this.isOn ? "join" : "watch" });
  }

  #send(signal, to) {
    this.#client?.send({ signal: JSON.stringify({ ...signal, session: this.#session.id }), to });
  }

  #sayHere() {
    if (!this.isOn || !this.#iceServers) return;
    const age = Math.round(performance.now() - this.#session.began);
    this.#send({ type: "here", accepts: [...this.accepted], age });
  }

  #tick() {
    if (!this.isOn && !this.members.size) return;
    this.#sayHere();
    this.#update();
  }

  #receive({ event, you, peers, ice_servers: iceServers, sender, signal }) {
    if (event === "call") {
      if (iceServers && this.isOn) this.#iceServers = iceServers;
      this.#seat(you, peers);
      this.#sayHere();
    } else if (event === "signal" && Object.values(this.peers).includes(sender)) {
      try {
        this.#hear(sender, JSON.parse(signal));
      } catch {
        // It is another player's text, and may be anything.
      }
    }
  }

  /** Links are direct, so it is up to each browser to drop whoever has lost their seat. */
  #seat(you, peers) {
    if (this.devices && you !== this.you) {
      this.hangUp("Your video chat has ended, because your seat has changed.");
    }
    Object.assign(this, { you, peers });
    const seated = Object.values(peers);
    for (const peer of [...this.accepted, ...this.members.keys()]) {
      if (seated.includes(peer)) continue;
      this.accepted.delete(peer);
      this.#forget(peer);
    }
    this.#update();
  }

  #hear(sender, signal) {
    const { type, session, age } = signal;
    const member = this.members.get(sender);
    if (sender === this.you) {
      // A seat has one place in the call, and the device that joined last gets it.
      const isNewer = this.isOn && age < performance.now() - this.#session.began;
      if (type === "here" && isNewer && session !== this.#session.id) {
        this.hangUp("Your video chat has moved to your other tab or device.");
      }
    } else if (type === "here") {
      this.#meet(sender, signal);
    } else if (!member || member.session !== session) {
      return;
    } else if (type === "bye") {
      this.#forget(sender);
    } else if (this.#isWanted(sender) && signal.to === this.#session.id) {
      const isNew = type === "offer" && sender < this.you && signal.link !== member.link?.id;
      if (isNew) this.#link(sender, signal.link);
      if (signal.link === member.link?.id) member.link.receive(signal);
    }
    this.#update();
  }

  #meet(peer, { session, accepts }) {
    const now = performance.now();
    const accepting = { accepts: accepts.includes(this.you), heard: now };
    const known = this.members.get(peer);
    if (!known || known.session !== session) {
      this.#forget(peer);
      this.members.set(peer, { session, link: null, hasFailed: false, waitingSince: now });
      if (!known || this.accepted.has(peer)) this.#sayHere();
    }
    const member = Object.assign(this.members.get(peer), accepting);
    const { link } = member;
    if (!this.#isWanted(peer) || link?.isConnected) return;
    member.hasFailed = now - member.waitingSince > CONNECT_MS;
    if (!link || peer < this.you) return;
    const waited = now - Math.max(link.began, member.waitingSince);
    // A slow device gets more time than it takes to tell the player.
    if (link.isBroken || waited > 2 * CONNECT_MS) {
      this.#unlink(member);
    } else if (waited > HERE_EVERY_MS / 2) {
      link.repeatOffer();
    }
  }

  /** Until both have agreed, there is no connection, and so no address is gathered or sent. */
  #isWanted(peer) {
    return Boolean(this.#iceServers) && this.accepted.has(peer) && this.members.get(peer).accepts;
  }

  #update() {
    const now = performance.now();
    for (const [peer, member] of this.members) {
      const isWanted = this.#isWanted(peer);
      if (!isWanted) this.#unlink(member);
      if (!isWanted || member.link?.isConnected) {
        Object.assign(member, { hasFailed: false, waitingSince: now });
      }
      const isAlive = member.link?.isBroken === false && now - member.waitingSince < CONNECT_MS;
      if (!isAlive && now - member.heard > FORGET_MS) {
        this.#forget(peer);
      } else if (isWanted && !member.link && this.you < peer) {
        this.#link(peer, crypto.randomUUID())?.offer();
      }
    }
    this.#onChange();
  }

  #link(peer, id) {
    const member = this.members.get(peer);
    this.#unlink(member);
    try {
      member.link = new Link(id, {
        iceServers: this.#iceServers,
        devices: this.devices,
        send: (signal) => this.isOn && this.#send({ ...signal, to: member.session }, peer),
        onChange: () => this.#update(),
      });
    } catch {
      // The browser does not take the host's ICE servers, or allows no more connections.
      member.hasFailed = true;
    }
    return member.link;
  }

  #unlink(member) {
    member?.link?.close();
    if (member) member.link = null;
  }

  #forget(peer) {
    this.#unlink(this.members.get(peer));
    this.members.delete(peer);
  }
}
