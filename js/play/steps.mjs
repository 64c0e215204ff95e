// Running a generator to its end. Thinking is written as generators, so that the same code serves
// the calls that give a promise and the call that answers at once.
//
// A generator yields a promise to get its result. Wherever its work may pause, it yields nothing,
// and gets the time.

import { shown } from "../game/fields.mjs";

const SLICE_MILLISECONDS = 12;

/** The result, for a generator that yields no promise. */
export function runNow(steps) {
  let step = steps.next();
  while (!step.done) step = steps.next(Date.now());
  return step.value;
}

/**
 * A promise of the result. Between slices of the work, a page gets to draw and handle input.
 * Once the `signal` is aborted, the work stops and the promise is rejected.
 */
export async function runInSlices(steps, signal) {
  let resumed = Date.now();
  for (let given; !signal?.aborted;) {
    const step = steps.next(given);
    if (step.done) return step.value;
    given = step.value ? await step.value : Date.now();
    if (!step.value && given - resumed >= SLICE_MILLISECONDS) {
      await new Promise(afterOtherWork);
      given = resumed = Date.now();
    }
  }
  throw (
    signal.reason ?? Object.assign(new Error("The call was cancelled."), { name: "AbortError" })
  );
}

export function signalOf({ signal }) {
  if (signal == null || typeof signal.aborted === "boolean") return signal;
  throw new TypeError(`"signal" must be the signal of an AbortController, not ${shown(signal)}.`);
}

const timerAtImport = typeof setTimeout === "function" ? setTimeout : null;

/** An app's tests may fake its timers, but not a message. Nor does a hidden tab delay one. */
function afterOtherWork(resume) {
  if (typeof MessageChannel === "function") {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resume(port1.close());
    port2.postMessage(null);
  } else if (timerAtImport) {
    for (const timer of new Set([timerAtImport, setTimeout])) timer(resume, 0);
  } else {
    resume();
  }
}
