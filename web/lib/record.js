// Writing `.ccn`, character for character as Python does.

import { SetupError } from "./errors.js";
import { Position } from "./position.js";
import { brief, moveText, text } from "./values.js";

const WIDTH = 79;
const RESERVED = ["format", "players", "rules", "fen", "maxplies", "result", "termination"];
const TAG_NAME = /^[^\p{White_Space}\p{Surrogate}\0- [\]{}"“”„\\]+$/u;
const ESCAPES = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", '"': '\\"' };
// What the reader takes.
const MAX_PLIES = 250_000;
const MAX_TAGS = 1_000;
const MAX_RECORD_LENGTH = 10_000_000;

export function ccnText(game, ownTags) {
  const { start, history, winner, termination } = game;
  if (history.length > MAX_PLIES) throw tooLarge(`${MAX_PLIES} plies`);
  const players = start.colors.length;
  // Among one or two, the result tells who conceded. Only a game that needs format 2 gets it.
  const conceder = players > 2 && game.concededBy;
  const isScored = game.atLimit === "score";
  const isFormat2 = conceder || isScored;
  const tags = [
    ["Format", isFormat2 ? "2" : "1"],
    ["Players", String(players)],
    start.rules && ["Rules", start.rules],
    !isUsual(start) && ["FEN", start.fen()],
    game.maxPlies && ["MaxPlies", String(game.maxPlies)],
    isScored && ["AtLimit", "score"],
    ...checkedTags(ownTags, isFormat2),
    ["Result", winner ?? "*"],
    termination && termination !== "finished" && ["Termination", termination],
    conceder && ["ConcededBy", conceder],
  ];
  const words = history.map((ply, index) =>
    index % players ? moveText(ply) : `${index / players + 1}. ${moveText(ply)}`,
  );
  const lines = [...tags.filter(Boolean).map(tagLine), "", ...wrapped([...words, winner ?? "*"])];
  const record = `${lines.join("\n")}\n`;
  if (record.length > MAX_RECORD_LENGTH) throw tooLarge(`${MAX_RECORD_LENGTH} characters`);
  return record;
}

function tooLarge(limit) {
  return new SetupError(`a record holds at most ${limit}`);
}

/** Whether the tags `Players` and `Rules` alone give this start. */
function isUsual(start) {
  try {
    return Position.start(start.colors.length, start.rules).fen() === start.fen();
  } catch (error) {
    if (error instanceof SetupError) return false;
    throw error;
  }
}

function checkedTags(tags, isFormat2) {
  if (typeof tags !== "object" || tags === null || Symbol.iterator in tags) {
    throw new SetupError(`tags must be a plain object, such as { Red: "Ann" }`);
  }
  const entries = Object.entries(tags);
  if (entries.length > MAX_TAGS) throw tooLarge(`${MAX_TAGS} tags`);
  for (const [name, value] of entries) {
    const tag = `the tag ${brief(name)}`;
    if (!TAG_NAME.test(text(tag, name))) {
      throw new SetupError(
        `${brief(name)} is not a tag name: use one word, without quotes or brackets`,
      );
    }
    const isOfFormat2 = name === "ConcededBy" || name.toLowerCase() === "atlimit";
    if (RESERVED.includes(name.toLowerCase()) || (isFormat2 && isOfFormat2)) {
      throw new SetupError(`${tag} is reserved, since records derive it from the game`);
    }
    if (/\p{Surrogate}/u.test(text(tag, value))) {
      throw new SetupError(`${tag} holds a lone surrogate, which is not a character`);
    }
  }
  return entries;
}

function tagLine([name, value]) {
  return `[${name} "${value.replace(/[\\\n\r"]/g, (character) => ESCAPES[character])}"]`;
}

function* wrapped(words) {
  let line = "";
  for (const word of words) {
    if (line && line.length + word.length >= WIDTH) {
      yield line;
      line = "";
    }
    line = line ? `${line} ${word}` : word;
  }
  yield line;
}
