// A socket that connects again whenever it is lost.

const FIRST_RETRY_MS = 400;
const MAX_RETRY_MS = 5000;
const OPEN = 1;

/**
 * Stays connected until `signal` aborts.
 * @param {() => WebSocket} create
 * @param {{onMessage(message: any, isFirst: boolean): void, onLost(): void, signal: AbortSignal}} listeners
 */
export function connect(create, { onMessage, onLost, signal }) {
  /** @type {WebSocket | undefined} */
  let socket;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  let delay = FIRST_RETRY_MS;

  function drop() {
    clearTimeout(timer);
    if (!socket) return;
    socket.onmessage = null;
    socket.onclose = null;
    socket.onerror = () => {};
    socket.close();
  }

  function open() {
    drop();
    if (signal.aborted) return;
    let received = 0;
    socket = create();
    // Node's socket reports a refused connection only as an error.
    socket.onclose = socket.onerror = retry;
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.event === "game") delay = FIRST_RETRY_MS;
      received += 1;
      onMessage(message, received === 1);
    };
  }

  function retry() {
    drop();
    // The jitter keeps a restarted server's clients from all arriving at once.
    timer = setTimeout(open, delay * (0.5 + Math.random() / 2));
    delay = Math.min(delay * 2, MAX_RETRY_MS);
    onLost();
  }

  /** @param {object} message */
  function send(message) {
    if (socket?.readyState !== OPEN) return false;
    socket.send(JSON.stringify(message));
    return true;
  }

  // After a sleep or a change of network, a socket can be dead without knowing it.
  const page = globalThis.document;
  page?.addEventListener("visibilitychange", () => page.hidden || open(), { signal });
  globalThis.addEventListener?.("online", open, { signal });
  globalThis.addEventListener?.("offline", retry, { signal });
  signal.addEventListener("abort", drop);
  open();
  return { reconnect: open, send };
}
