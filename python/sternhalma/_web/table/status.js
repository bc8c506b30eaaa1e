// Says what is going on, and how the game ended.

import { byId, chip, chips, html, setText } from "../page/dom.js";
import {
  capital,
  colorsText,
  count,
  describePly,
  listText,
  PLACES,
  routeText,
  sideName,
  who,
} from "../page/words.js";
import { isAutoPass, placesAfter } from "./room.js";
import { placeBadge } from "./seats.js";

const isMe = (room, color) => room.mine.length === 1 && room.mine[0] === color;

/** The last ply on show. Automatic passes count only while the user steps through the game. */
const lastPly = (game, { shown, reviewing }) =>
  shown.findLast((_, index) => reviewing || !isAutoPass(game, index));

function ownPlace({ mine, game }) {
  const place = mine.length === 1 && PLACES[game.places.indexOf(mine[0])];
  if (place) return `You finished ${place}.`;
  return mine.every((color) => game.finished?.includes(color)) ? "Your marbles are across." : "";
}

const CONCESSIONS = { resignation: "resigned", forfeit: "ran out of time" };

function victory(room, winner) {
  const team = room.team(winner);
  if (!room.isOwnSide(winner)) return `${sideName(team)} wins`;
  return room.mine.length < team.length ? "Your team wins!" : "You win!";
}

/** The colours of a team, after their players' names. One who plays them all is named once. */
function players(game, team) {
  const [name, ...others] = new Set(team.map((color) => game.seats[color].name));
  if (name && !others.length) return `${name} (${colorsText(team)})`;
  return listText(team.map((color) => who(game, color)));
}

function outcome(room) {
  const { game } = room;
  const { winner, places, history, termination } = game;
  const headline = winner && victory(room, winner);
  const team = room.team(winner);
  if (termination in CONCESSIONS) {
    const loser = game.conceded_by;
    const subject = isMe(room, loser) ? "You" : loser ? who(game, loser) : "A player";
    // A record's forfeit need not have been on time.
    const verb = termination === "forfeit" && !game.clock ? "forfeited" : CONCESSIONS[termination];
    return { color: team[0], headline: headline ?? "Game over", advice: `${subject} ${verb}.` };
  }
  if (termination === "aborted") {
    const seats = Object.values(game.seats);
    const isDeserted = seats.every(({ kind, departure }) => kind !== "human" || departure);
    const advice = isDeserted ? "The last player has left, so nobody wins." : "Nobody wins.";
    return { color: null, headline: "Game called off", advice };
  }
  if (!winner) {
    const failure = places.length ? "Not everyone finished" : "Nobody won";
    const advice = `${failure} within the limit of ${count(history.length, "move")}.`;
    return { color: null, headline: "Game stopped", advice };
  }
  // Under play_on, the winner may have got across before the limit.
  if (termination === "adjudication" && (team.length > 1 || game.distances[winner])) {
    const rounds = count(Math.ceil(history.length / room.colors.length), "round");
    const advice = `${players(game, team)} came nearest in ${rounds}.`;
    return { color: team[0], headline, advice };
  }
  const moves = history.filter(({ color }, i) => team.includes(color) && !isAutoPass(game, i));
  const advice = `${players(game, team)} got across in ${count(moves.length, "move")}.`;
  return { color: team[0], headline, advice };
}

const ownHeadline = (room) =>
  isMe(room, room.game.turn) ? "Your move" : `${capital(room.game.turn)} to move`;

function ownTurn(room, { picked, hint, pending, thinking }) {
  const { turn, legal_moves: moves } = room.game;
  const own = { color: turn, headline: ownHeadline(room), yours: true };
  if (pending) return { ...own, advice: room.hasServer ? "Sending…" : "" };
  if (!moves[0].path.length) return { ...own, advice: "No marble can move.", action: "pass" };
  if (thinking) return { ...own, advice: "Looking for a good move…" };
  if (hint) return { ...own, advice: `Try ${hint[0]} to ${hint.at(-1)}.` };
  if (picked) return { ...own, advice: "Pick where it should go." };
  return {
    ...own,
    advice: room.freeSeats.length ? "You may move while you wait." : "Pick a marble.",
  };
}

function otherTurn(room, color) {
  const name = capital(color);
  const { kind, online, invited } = room.game.seats[color];
  if (kind === "computer") return { color, headline: `${name} is thinking…`, advice: "" };
  if (kind === "human") {
    const turn = { color, headline: `${name} to move` };
    if (room.isOverdue) return { ...turn, advice: "A computer can take over.", action: "replace" };
    const absence = invited ? "has not come to the rematch yet" : "is away";
    return { ...turn, advice: online ? "" : `${who(room.game, color)} ${absence}.` };
  }
  return { color, headline: `Waiting for ${name}`, advice: "Nobody has taken this seat yet." };
}

function describe(room, view) {
  const { game } = room;
  const last = lastPly(game, view);
  if (view.reviewing) {
    const headline = last ? `Move ${view.shown.length}/${game.history.length}` : "The start";
    return {
      color: last?.color,
      headline,
      advice: last ? routeText(last.path) : "",
      action: "resume",
    };
  }
  if (!room.mine.length && room.replacedSeats.length) {
    const [color] = room.replacedSeats;
    const advice = "A computer plays for you.";
    return { color, headline: "Still there?", advice, action: "take-back" };
  }
  if (!room.mine.length && room.freeSeats.length && !game.termination) {
    const advice = "A seat is free.";
    return { color: room.freeSeats[0], headline: "Welcome", advice, action: "join" };
  }
  if (view.moving && last) {
    const headline = `${isMe(room, last.color) ? "You" : capital(last.color)} played`;
    return { color: last.color, headline, advice: routeText(last.path) };
  }
  if (game.termination) {
    const ending = { ...outcome(room), action: room.canRematch && "rematch" };
    return room.canRematch && game.rematch
      ? { ...ending, advice: "The rematch is ready." }
      : ending;
  }
  if (room.myTurn) return ownTurn(room, view);
  const waiting = otherTurn(room, game.turn);
  const advice = room.mine.length ? waiting.advice || ownPlace(room) : "You are watching.";
  return { ...waiting, advice };
}

/** Draws the status card and the tab's title. Returns the colour that the card is about. */
export function showStatus(room, view) {
  const { color, headline, advice, action, yours } = describe(room, view);
  const last = lastPly(room.game, view);
  byId("status").className = ["card", color, yours && "yours"].filter(Boolean).join(" ");
  byId("status-marble").replaceChildren(...(color ? [chip(color)] : []));
  setText("headline", headline);
  setText("advice", advice);
  setText("announcement", last ? `${describePly(last)}.` : "");
  for (const id of ["pass", "join", "resume", "replace", "take-back", "rematch"])
    byId(id).hidden = id !== action;
  byId("naming").hidden = action !== "join";
  // Marbles may stand still in a hidden tab, so the mark does not wait for them.
  document.title = `${room.myTurn ? `● ${ownHeadline(room)}` : headline} · Sternhalma`;
  return color;
}

export function showResult(room) {
  const { color, headline, advice } = outcome(room);
  byId("result-marble").replaceChildren(...(color ? [chips(room.team(color))] : []));
  setText("result-title", headline);
  setText("result-detail", advice);
  const rows = placesAfter(room.game, room.game.plies).map((placed, index) =>
    html("li", {}, placeBadge(index), chip(placed), isMe(room, placed) ? "You" : capital(placed)),
  );
  byId("result-places").replaceChildren(...rows);
  byId("again").hidden = !room.canRematch;
  byId("result-review").hidden = !room.canReview;
  byId("result").hidden = false;
  byId(room.canRematch ? "again" : "dismiss").focus({ preventScroll: true });
}
