// The page's two workers. With one for the rules, a move or an undo never waits for a search.

function startWorker() {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const failure = new Promise((resolve) => {
    worker.addEventListener("error", () => resolve({ broken: "a script is missing" }));
  });
  return { worker, failure };
}

/** Gives a function that runs one of the jobs in worker.js. A broken worker is started afresh. */
function connect() {
  let current = startWorker();
  return async (...request) => {
    current ??= startWorker();
    const { worker, failure } = current;
    const { port1, port2 } = new MessageChannel();
    const answer = new Promise((resolve) => {
      port1.onmessage = ({ data }) => resolve(data);
    });
    worker.postMessage(request, [port2]);
    const { result, refusal, broken } = await Promise.race([answer, failure]);
    port1.close();
    if (broken && current?.worker === worker) {
      worker.terminate();
      current = null;
    }
    if (broken) throw new Error(`The engine cannot be loaded: ${broken}`);
    if (refusal) throw new Error(refusal, { cause: "refusal" });
    return result;
  };
}

export const askRules = connect();

export const askEngine = connect();
