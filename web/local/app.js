// The entry point of the static site, where the rules run as WebAssembly.

import { toast } from "../page/dom.js";
import { start } from "../page/screens.js";
import { LocalRoom } from "./room.js";
import { askRules } from "./rpc.js";
import { create, load } from "./saved.js";

await start({
  hasServer: false,
  geometry: (rules) =>
    askRules("geometry", rules).catch((error) => {
      toast(error.message);
      throw error;
    }),
  position: (setup) => askRules("position", setup),
  game: async (id) => (await load(id)).view,
  async createRoom({ moves, computers, max_plies, at_limit, ...setup }) {
    const { fen } = await askRules("position", setup);
    return create({ start: fen, computers, max_plies, at_limit }, moves);
  },
  openRoom: (id, listeners) => new LocalRoom(id, listeners),
});
