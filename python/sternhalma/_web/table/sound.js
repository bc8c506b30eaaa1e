// A quiet sound when the turn comes to this browser.

import { preferences } from "../page/storage.js";
import { isAutoPass } from "./room.js";

const NOTES_HZ = [660, 880];
const NOTE_SECONDS = 0.11;
const FADE_SECONDS = 0.35;
const VOLUME = 0.06;

let audio = null;

/** Safari lets a page make sounds only once it has started its audio during a click. */
export function allowSound() {
  if (audio || !preferences().sound || !window.AudioContext) return;
  audio = new AudioContext();
  audio.resume().then(() => audio.suspend());
}

export function chime() {
  // Before the first click, a browser would hold the sound back and play it late.
  if (!preferences().sound || !audio) return;
  audio.resume();
  const notes = NOTES_HZ.map((frequency, index) => {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0, start);
    volume.gain.linearRampToValueAtTime(VOLUME, start + 0.01);
    volume.gain.exponentialRampToValueAtTime(VOLUME / 100, start + FADE_SECONDS);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + FADE_SECONDS);
    return note;
  });
  // Running audio drains a phone's battery, even in silence.
  notes.at(-1).onended = () => audio.suspend();
}

/** Whether the turn has come here since `before` by another's move, or by the last arrival. */
export function hasTurnCome({ game, myTurn, mine, freeSeats }, before) {
  if (!myTurn) return false;
  if (game.plies > before.plies) {
    return !mine.includes(game.history.findLast((_, index) => !isAutoPass(game, index))?.color);
  }
  const hasArrived = ([color, { kind }]) => kind === "free" && !mine.includes(color);
  return !freeSeats.length && Object.entries(before.seats).some(hasArrived);
}
