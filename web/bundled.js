// The entry for bundlers that do not carry a `.wasm` file along, such as esbuild.

// biome-ignore lint/correctness/noUnresolvedImports: `make web` writes it
import base64 from "./bundled-wasm.js";
import load from "./sternhalma.js";

export * from "./sternhalma.js";

export default function init(source) {
  return load(source ?? Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
}
