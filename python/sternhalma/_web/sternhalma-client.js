// A client of the Sternhalma server, for browsers and Node. sternhalma-client.d.ts describes it.

export { ServerError } from "./client/http.js";
export { Room } from "./client/room.js";
