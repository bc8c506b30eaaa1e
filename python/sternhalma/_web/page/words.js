// How levels, rules, boards, places, colours and moves are put into words.

export const LEVELS = { 1: "Beginner", 2: "Casual", 3: "Steady", 4: "Strong", 5: "Strongest" };

export const HOUSE_RULES = {
  anti_block: ["Full target wins", "Rivals' marbles help to fill it, if one in it is yours."],
  finish_chains: ["Finish chains", "A chain of jumps goes on until no jump is left."],
  long_jumps: ["Long jumps", "Jump a distant marble and land as far behind it."],
  no_foreign_stops: ["No foreign stops", "Stop in no corner but your home and your target."],
  target_lock: ["Target lock", "A marble that has reached its target stays inside."],
};

export const BOARDS = {
  star121: "Star, 121 holes",
  star73: "Star, 73 holes",
  star37: "Star, 37 holes",
  diamond81: "Diamond, 81 holes",
  diamond49: "Diamond, 49 holes",
  diamond25: "Diamond, 25 holes",
};

export const CAMPS = {
  camp1: "1 marble",
  camp3: "3 marbles",
  camp6: "6 marbles",
  camp10: "10 marbles",
  camp15: "15 marbles",
};

/** By the seconds at the start and the seconds added for each move. */
export const CLOCKS = {
  "60+2": "1 min + 2 s a move",
  "180+2": "3 min + 2 s a move",
  "300+5": "5 min + 5 s a move",
  "600+10": "10 min + 10 s a move",
  "1800+30": "30 min + 30 s a move",
};

export const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th"];

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A colour, after the name of whoever plays it. */
export function who({ seats }, color) {
  const { name } = seats[color];
  return name ? `${name} (${capital(color)})` : capital(color);
}

const LIST = new Intl.ListFormat("en-GB");

export const listText = (words) => LIST.format(words);

export const colorsText = (colors) => listText(colors.map(capital));

/** A colour that plays alone, or a team by its first colour. */
export const sideName = ([first, partner]) => capital(first) + (partner ? "'s team" : "");

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const routeText = (path) => path.join("–") || "pass";

export const moveText = (path) => (path.length ? `${path[0]}–${path.at(-1)}` : "pass");

export function describePly({ color, path }) {
  if (!path.length) return `${capital(color)} passed`;
  const jumps = path.length > 2 ? ` in ${path.length - 1} jumps` : "";
  return `${capital(color)} moved ${path[0]} to ${path.at(-1)}${jumps}`;
}
