// Loading the WebAssembly module.

// biome-ignore lint/correctness/noUnresolvedImports: `make web` writes it
import instantiate, * as bindings from "./bindings.js";
import { SetupError } from "./errors.js";

let isLoaded = false;

export async function init(source = new URL("../sternhalma_bg.wasm", import.meta.url)) {
  if (isLoaded) return;
  // Node's `fetch` reads no files.
  const isFile = source instanceof URL && source.protocol === "file:";
  const module = isFile ? await readFile(source) : source;
  await instantiate({ module_or_path: module });
  isLoaded = true;
}

async function readFile(url) {
  // A bundler for browsers would refuse the name if it stood in the import itself.
  const name = "node:fs/promises";
  return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)).readFile(url);
}

/** The functions of `rust/wasm`. They trust the types of their arguments. */
export function rust() {
  if (!isLoaded) throw new SetupError("Sternhalma is not loaded yet: call `await init()` first");
  return bindings;
}
