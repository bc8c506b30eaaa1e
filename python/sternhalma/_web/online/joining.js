// The ways in which this browser comes by seats: a new game, a record, a claim, a link, a rematch.

import { preferences, recall, remember } from "../page/storage.js";
import { api } from "./api.js";

/** How long a person may keep the move before the others can give the seat to a computer. */
const PATIENCE_SECONDS = 120;

/** The colours that a token holds, which may be none. */
export async function seatsOf(id, token) {
  try {
    return (await api.heldSeats(id, token)).colors;
  } catch (error) {
    if (error.reason === "wrong_token") return [];
    throw error;
  }
}

export async function claimSeat(id, color, name) {
  const held = recall(id);
  const joined = held.colors?.length ? held.token : null;
  const { token, colors } = await api.claim(id, color, name ? { name } : {}, joined);
  remember(id, { token, colors });
}

/**
 * Creates a game and claims this browser's seats; returns its id.
 * `seats` maps each colour to "here", "online" or a computer's level.
 */
export async function createRoom(setup, seats) {
  const entries = Object.entries(seats);
  const computers = Object.fromEntries(entries.filter(([, seat]) => Number.isInteger(seat)));
  const { id } = await api.create({ ...setup, computers, patience: PATIENCE_SECONDS });
  const here = entries.filter(([, seat]) => seat === "here").map(([color]) => color);
  const isOnline = Object.values(seats).includes("online");
  // Where several people share the device, the name is that of the first.
  for (const color of here) {
    await claimSeat(id, color, isOnline && color === here[0] && preferences().name);
  }
  return id;
}

/** Opens a record's game; returns its id. One that is not over goes on at this device. */
export async function loadRoom(record) {
  const { id, seats, termination } = await api.create({ record, patience: PATIENCE_SECONDS });
  for (const color of termination ? [] : Object.keys(seats)) await claimSeat(id, color);
  return id;
}

/** Keeps a token from a link. Returns false if that would cost this browser a seat of its own. */
export function acceptToken(id, token) {
  const held = recall(id);
  if (held.token && held.token !== token && held.colors?.length) return false;
  remember(id, { token });
  return true;
}

/** Asks for a game's rematch, in which its token holds good; returns the new id. */
export async function joinRematch(id) {
  const { token, follow } = recall(id);
  const next = (await api.rematch(id, token)).id;
  const colors = await seatsOf(next, token);
  if (colors.length && acceptToken(next, token)) remember(next, { follow, colors });
  return next;
}
