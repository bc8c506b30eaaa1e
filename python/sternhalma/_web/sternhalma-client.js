// A client of the Sternhalma server, for browsers and Node.
// The types are in the comments, from which `make web` writes the typings.

export { ServerError } from "./client/http.js";
export { Room } from "./client/room.js";

/** @typedef {import("./client/types.js").RoomGame} RoomGame */
/** @typedef {import("./client/types.js").RoomOptions} RoomOptions */
/** @typedef {import("./client/types.js").RoomSetup} RoomSetup */
/** @typedef {import("./client/types.js").Seat} Seat */
