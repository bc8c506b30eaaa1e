// This browser's microphone and camera.

// Each person sends a picture to up to five others, and the tiles are small.
const PICTURE = { width: 320, height: 240, frameRate: 15, facingMode: "user" };

const isRefused = ({ name }) => name === "NotAllowedError" || name === "SecurityError";

export class Devices {
  stream = new MediaStream();
  #onChange;
  #isClosed = false;
  #isAsking = false;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  track(kind) {
    const isLive = (track) => track.kind === kind && track.readyState === "live";
    return this.stream.getTracks().find(isLive) ?? null;
  }

  isOn(kind) {
    return this.track(kind)?.enabled ?? false;
  }

  /** Turns on what there is, and returns a sentence about anything that is missing. */
  async open() {
    if (!isSecureContext) return "Video chat needs a page whose address starts with https.";
    if (!navigator.mediaDevices || !window.RTCPeerConnection) {
      return "This browser cannot do video chat.";
    }
    const error = await this.#ask({ audio: true, video: PICTURE });
    if (!error) return "";
    if (isRefused(error)) return "This page is not allowed to use your camera and microphone.";
    if (!(await this.#ask({ audio: true })))
      return "No camera is available, so you are only heard.";
    if (!(await this.#ask({ video: PICTURE }))) {
      return "No microphone is available, so you are only seen.";
    }
    return "No camera or microphone is available.";
  }

  /** Turns one device off or on, and returns a sentence if it cannot. */
  async toggle(kind) {
    const track = this.track(kind);
    if (!track) {
      const error = await this.#ask({ [kind]: kind === "video" ? PICTURE : true });
      return error ? `Your ${kind === "video" ? "camera" : "microphone"} is not available.` : "";
    }
    // A camera is let go of, so that its light goes out.
    if (kind === "video") track.stop();
    else track.enabled = !track.enabled;
    this.#onChange();
    return "";
  }

  close() {
    this.#isClosed = true;
    for (const track of this.stream.getTracks()) track.stop();
  }

  /** Returns the browser's error, if any. */
  async #ask(constraints) {
    if (this.#isAsking || this.#isClosed) return null;
    this.#isAsking = true;
    try {
      const added = (await navigator.mediaDevices.getUserMedia(constraints)).getTracks();
      for (const track of added) track.onended = this.#onChange;
      const kept = this.stream.getTracks().filter((track) => track.readyState === "live");
      this.stream = new MediaStream([...kept, ...added]);
      // The player may have hung up while the browser was asking.
      if (this.#isClosed) this.close();
      else this.#onChange();
      return null;
    } catch (error) {
      return error;
    } finally {
      this.#isAsking = false;
    }
  }
}
