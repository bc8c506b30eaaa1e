// The WebRTC connection to one other person. It has one offer and one answer, and then never
// negotiates again: a link that fails is replaced, and a camera is swapped within it.

export class Link {
  /** What the other person sends. */
  stream = new MediaStream();
  /** Whether their microphone and camera are on. */
  remote = { audio: true, video: true };
  #connection;
  #channel;
  #devices;
  #send;
  /** The signals so far, which are sent again if the answer does not come. */
  #sent = [];
  /** Signals are applied one after the other. */
  #work = Promise.resolve();
  #isBroken = false;
  #isOffering = false;

  constructor(id, { iceServers, devices, send, onChange }) {
    this.id = id;
    this.began = performance.now();
    this.onChange = onChange;
    this.#devices = devices;
    this.#send = (signal) => {
      this.#sent.push(signal);
      send({ ...signal, link: id });
    };
    const connection = new RTCPeerConnection({ iceServers, bundlePolicy: "max-bundle" });
    this.#connection = connection;
    connection.onconnectionstatechange = onChange;
    connection.ontrack = ({ track }) => this.stream.addTrack(track);
    connection.onicecandidate = ({ candidate }) => {
      if (candidate?.candidate) this.#send({ type: "candidate", candidate });
    };
    // The channel works while the two are in different rooms, as they may be before a rematch.
    this.#channel = connection.createDataChannel("state", { negotiated: true, id: 0 });
    this.#channel.onopen = () => this.showDevices();
    this.#channel.onclose = () => this.#break();
    this.#channel.onmessage = ({ data }) => {
      const has = (kind) => String(data).includes(kind);
      this.remote = { audio: has("audio"), video: has("video") };
      onChange();
    };
  }

  get isConnected() {
    return !this.#isBroken && this.#connection.connectionState === "connected";
  }

  get isBroken() {
    return this.#isBroken || this.#connection.connectionState === "failed";
  }

  offer() {
    this.#isOffering = true;
    for (const kind of ["audio", "video"]) this.#connection.addTransceiver(kind);
    this.#queue(() => this.#describe());
  }

  /** The server keeps no signal for a socket that is down. */
  repeatOffer() {
    if (!this.#connection.remoteDescription) this.#repeat();
  }

  receive({ type, sdp, candidate }) {
    const connection = this.#connection;
    this.#queue(async () => {
      if (type === "candidate") {
        // One that is of no use here must not spoil the others.
        await connection.addIceCandidate(candidate).catch(() => {});
      } else if (!connection.remoteDescription) {
        await connection.setRemoteDescription({ type, sdp });
        if (type === "offer") await this.#describe();
      } else if (type === "offer" && !this.#isOffering) {
        this.#repeat();
      }
    });
  }

  /** Sends the tracks that are on now, and says which those are. */
  showDevices() {
    this.#queue(() => this.#attachTracks());
    const kinds = ["audio", "video"].filter((kind) => this.#devices.isOn(kind));
    if (this.#channel.readyState === "open") this.#channel.send(kinds.join(" "));
  }

  close() {
    this.#channel.onclose = null;
    this.onChange = () => {};
    this.#connection.close();
  }

  async #describe() {
    for (const one of this.#connection.getTransceivers()) one.direction = "sendrecv";
    await this.#attachTracks();
    await this.#connection.setLocalDescription();
    const { type, sdp } = this.#connection.localDescription;
    this.#send({ type, sdp });
  }

  async #attachTracks() {
    for (const { sender, receiver } of this.#connection.getTransceivers()) {
      await sender.replaceTrack(this.#devices.track(receiver.track.kind));
    }
  }

  #repeat() {
    for (const signal of this.#sent.splice(0)) this.#send(signal);
  }

  #queue(step) {
    this.#work = this.#work.then(step).catch(() => this.#break());
  }

  #break() {
    this.#isBroken = true;
    this.onChange();
  }
}
