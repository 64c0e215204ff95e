// Running a generator to its end. Thinking is written as generators, so that the same code serves
// the calls that give a promise and the call that answers at once.
//
// A generator yields a promise to get its result. Wherever its work may pause, it yields nothing,
// and gets the time.

const SLICE_MILLISECONDS = 12;

/** The result, for a generator that yields no promise. */
export function runNow(steps) {
  let step = steps.next();
  while (!step.done) step = steps.next(Date.now());
  return step.value;
}

/** A promise of the result. Between slices of the work, a page gets to draw and handle input. */
export async function runInSlices(steps) {
  let resumed = Date.now();
  let step = steps.next();
  while (!step.done) {
    let given = step.value ? await step.value : Date.now();
    if (!step.value && given - resumed >= SLICE_MILLISECONDS && typeof setTimeout === "function") {
      await new Promise((resume) => setTimeout(resume, 0));
      given = resumed = Date.now();
    }
    step = steps.next(given);
  }
  return step.value;
}
