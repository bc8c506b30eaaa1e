// A room's event socket, which reconnects until it is told to stop.

import { eventsUrl } from "./api.js";

const FIRST_RETRY_MS = 400;
const MAX_RETRY_MS = 5000;

/** Listens until `signal` aborts. `reconnect` connects afresh, and `greet` shows a token online. */
export function connect(id, { onEvent, onLost, signal }) {
  let socket;
  let timer;
  let delay = FIRST_RETRY_MS;

  function drop() {
    clearTimeout(timer);
    if (!socket) return;
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
  }

  function open() {
    drop();
    if (signal.aborted) return;
    socket = new WebSocket(eventsUrl(id));
    socket.onclose = retry;
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.event === "game") delay = FIRST_RETRY_MS;
      onEvent(message);
    };
  }

  function retry() {
    drop();
    // The jitter keeps a restarted server's clients from all arriving at once.
    timer = setTimeout(open, delay * (0.5 + Math.random() / 2));
    delay = Math.min(delay * 2, MAX_RETRY_MS);
    onLost();
  }

  function greet(token) {
    if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ token }));
  }

  // After a sleep or a change of network, a socket can be dead without knowing it.
  document.addEventListener("visibilitychange", () => document.hidden || open(), { signal });
  window.addEventListener("online", open, { signal });
  window.addEventListener("offline", retry, { signal });
  signal.addEventListener("abort", drop);
  open();
  return { reconnect: open, greet };
}
