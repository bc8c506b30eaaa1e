// Runs before the page. It keeps calls tiny and on loopback, and notes what the page does.

const watched = { connections: [], tracks: [], sockets: [], sent: [], received: [] };
// The test may change these.
Object.assign(watched, { refusals: {}, isReachable: true, losesOffers: 0, hasSound: false });
window.watched = watched;

const getUserMedia = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
MediaDevices.prototype.getUserMedia = async ({ audio, video }) => {
  const refusal = (video && watched.refusals.video) || (audio && watched.refusals.audio);
  if (refusal) throw new DOMException("No.", refusal);
  const plain = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await getUserMedia({
    audio: audio && watched.hasSound && plain,
    video: video && { width: 64, height: 48, frameRate: 4 },
  });
  if (audio && !watched.hasSound) stream.addTrack(new window.MediaStreamTrackGenerator("audio"));
  watched.tracks.push(...stream.getTracks());
  return stream;
};

// Sound takes most of the processor's time, so it is made and played only on request.
window.Audio = new Proxy(Audio, { construct: (Real) => (watched.hasSound ? new Real() : {}) });
window.AudioContext = undefined;

window.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(configuration) {
    super({ ...configuration, iceServers: [] });
    this.iceServers = configuration.iceServers;
    watched.connections.push(this);
    this.addEventListener("icecandidate", (event) => {
      const isLoopback = event.candidate?.address === "127.0.0.1";
      if (!isLoopback || !watched.isReachable) event.stopImmediatePropagation();
    });
  }
};

window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    watched.sockets.push(this);
    this.addEventListener("message", ({ data }) => watched.received.push(JSON.parse(data)));
  }

  send(text) {
    const message = JSON.parse(text);
    watched.sent.push(message);
    if (!message.signal?.includes('"offer"') || watched.losesOffers-- <= 0) super.send(text);
  }
};
