// How this browser gets seats: a new game, a record, a claim, a link, a rematch.

import { randomHex, recall, remember } from "../page/storage.js";
import { api } from "./api.js";

/** How long a person may keep the move, with no clock running, before a computer can take over. */
const PATIENCE_SECONDS = 120;

/** The `colors` that a token holds, and its `former` ones that computers now play. */
export async function seatsOf(id, token) {
  try {
    const { colors, former = [] } = await api.heldSeats(id, token);
    return { colors, former };
  } catch (error) {
    if (error.reason === "wrong_token") return { colors: [], former: [] };
    throw error;
  }
}

const isSeated = ({ colors, former }) => colors.length + former.length > 0;

const keep = (id, { token, colors, former = [] }) =>
  remember(id, { token, colors, former, claimToken: null });

/** A new token is stored before it is sent, so that a lost answer loses no seat. */
function pendingToken(id, field) {
  const token = recall(id)[field] ?? randomHex(32);
  remember(id, { [field]: token });
  return token;
}

/** This browser's token, if it holds a seat or can take one back. */
async function seatedToken(id) {
  await resolvePendingToken(id);
  const { token } = recall(id);
  return token && isSeated(await seatsOf(id, token)) ? token : null;
}

export async function claimSeat(id, color, name) {
  const held = await seatedToken(id);
  const token = held ? undefined : pendingToken(id, "claimToken");
  keep(id, await api.claim(id, color, { name: name || undefined, token }, held));
}

/** Creates a game and claims each colour of `names` under its name. Returns the game's id. */
export async function createRoom(setup, names) {
  const body = { ...setup, patience: PATIENCE_SECONDS };
  const { id } = await api.create(body).catch((error) => {
    if (error.reason !== "ply_limit" || !body.max_plies) throw error;
    // This server's own limit is lower, so the game is scored there.
    return api.create({ ...body, max_plies: null });
  });
  try {
    for (const [color, name] of Object.entries(names)) await claimSeat(id, color, name);
  } catch (error) {
    // A computer may have won with its first move.
    if (error.reason !== "game_over") throw error;
  }
  return id;
}

/** Opens a record's game; returns its id. One that is not over goes on at this device. */
export async function loadRoom(record) {
  const { id, seats, termination } = await api.create({ record, patience: PATIENCE_SECONDS });
  for (const color of termination ? [] : Object.keys(seats)) await claimSeat(id, color);
  return id;
}

/** Brings a seat here by the code of a link, unless that would cost this browser one of its own. */
export async function redeemCode(id, code) {
  if (await seatedToken(id)) {
    throw new Error(
      "This browser has a seat in this game already. Free it first, or use another browser.",
    );
  }
  try {
    keep(id, await api.redeem(id, { code }));
  } catch (error) {
    if (!["wrong_code", "wrong_token"].includes(error.reason)) throw error;
    throw new Error("This link is used up or too old. Make a new one on your other device.");
  }
}

export function replaceToken(id) {
  pendingToken(id, "nextToken");
  return resolvePendingToken(id);
}

/** Finishes a claim or a change of token that has had no answer. */
export async function resolvePendingToken(id) {
  const { token, nextToken, claimToken } = recall(id);
  if (claimToken) {
    const seats = await seatsOf(id, claimToken);
    if (isSeated(seats)) keep(id, { token: claimToken, ...seats });
  }
  if (!nextToken) return;
  try {
    await api.replaceToken(id, { token: nextToken }, token);
    remember(id, { token: nextToken, nextToken: null });
  } catch (error) {
    if (error.reason !== "wrong_token") throw error;
    remember(id, { nextToken: null });
  }
}

/** Copies this browser's token to a game's rematch, and returns the rematch's id. */
export async function followRematch(id, next) {
  const { token, follow } = recall(id);
  const seats = await seatsOf(next, token);
  if (isSeated(seats) && !(await seatedToken(next))) {
    remember(next, { token, follow, ...seats });
  }
  return next;
}
