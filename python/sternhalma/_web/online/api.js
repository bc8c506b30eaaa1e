// The HTTP API and its event socket. URLs are relative, so the app can be mounted anywhere.

const TIMEOUT_MS = 20_000;
const REVIEW_TIMEOUT_MS = 120_000;
const FIRST_RETRY_MS = 400;
const MAX_RETRY_MS = 5000;

/** A problem in words for the user. */
export const explain = ({ reason, detail }) =>
  reason === "not_authorized" ? `Login needed: ${detail}` : detail;

/** A refusal by the server, or, with status 0, no answer. */
class ApiError extends Error {
  constructor({ status, reason, detail }) {
    super(explain({ reason, detail }));
    this.status = status;
    this.reason = reason;
  }
}

async function send(method, path, { body, token, timeout = TIMEOUT_MS } = {}) {
  const headers = {};
  if (body) headers["Content-Type"] = "application/json";
  if (token) headers.Authorization = `Bearer ${token}`;
  const signal = AbortSignal.timeout(timeout);
  const options = { method, headers, signal, cache: "no-store", body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(`v1/${path}`, options);
    if (response.ok) return await (path.endsWith("/record") ? response.blob() : response.json());
  } catch {
    throw new ApiError({ status: 0, detail: "The server cannot be reached." });
  }
  // A proxy's error page is not a problem document.
  const problem = await response.json().catch(() => null);
  const { status } = response;
  throw new ApiError({ detail: `The server answered with error ${status}.`, ...problem, status });
}

const game = (id) => `games/${encodeURIComponent(id)}`;

const seat = (id, color) => `${game(id)}/seats/${color}`;

export const api = {
  board: (rules) => send("GET", `board?${new URLSearchParams({ rules })}`),
  position: (body) => send("POST", "position", { body }),
  analysis: (fen, time) => send("POST", "analysis", { body: { fen, time } }),
  create: (body) => send("POST", "games", { body }),
  game: (id) => send("GET", game(id)),
  record: (id) => send("GET", `${game(id)}/record`),
  heldSeats: (id, token) => send("GET", `${game(id)}/seats`, { token }),
  review: (id) => send("GET", `${game(id)}/review`, { timeout: REVIEW_TIMEOUT_MS }),
  claim: (id, color, body, token) => send("POST", seat(id, color), { body, token }),
  free: (id, color, token) => send("DELETE", seat(id, color), { token }),
  resign: (id, color, token) => send("POST", `${seat(id, color)}/resign`, { token }),
  computer: (id, color, body, token) =>
    send("POST", `${seat(id, color)}/computer`, { body, token }),
  handOver: (id, token) => send("POST", `${game(id)}/handover`, { token }),
  redeem: (id, body) => send("POST", `${game(id)}/redeem`, { body }),
  replaceToken: (id, body, token) => send("POST", `${game(id)}/token`, { body, token }),
  rematch: (id, token) => send("POST", `${game(id)}/rematch`, { token }),
  move: (id, body, token) => send("POST", `${game(id)}/moves`, { body, token }),
  undo: (id, body, token) => send("POST", `${game(id)}/undo`, { body, token }),
};

function eventsUrl(id) {
  return new URL(`v1/${game(id)}/events`, document.baseURI).href.replace(/^http/, "ws");
}

/** A room's socket, which reconnects until `signal` aborts. `identify` marks seats as online. */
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

  function identify(token) {
    if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ token }));
  }

  // After a sleep or a change of network, a socket can be dead without knowing it.
  document.addEventListener("visibilitychange", () => document.hidden || open(), { signal });
  window.addEventListener("online", open, { signal });
  window.addEventListener("offline", retry, { signal });
  signal.addEventListener("abort", drop);
  open();
  return { reconnect: open, identify };
}
