// A multi-layer perceptron with ReLUs, from the text in weights.mjs.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const AT_ONCE = 8;

/** A function from inputs to outputs. Its next call overwrites the result. */
export function perceptron(stored) {
  const layers = stored.map(decode);
  return (inputs) => {
    let values = inputs;
    for (let index = 0; index < layers.length; index++) {
      values = apply(layers[index], values, index === 0 ? -Infinity : 0);
    }
    return values;
  };
}

/** A weight is twelve bits, as two digits in base 64, times its output's scale. */
function decode({ high, low, scales, biases }) {
  const numbers = new Uint8Array(128);
  for (let digit = 0; digit < 64; digit++) numbers[DIGITS.charCodeAt(digit)] = digit;
  const weights = new Float32Array(high.length); // By input, then by output.
  for (let index = 0; index < weights.length; index++) {
    const steps = 64 * numbers[high.charCodeAt(index)] + numbers[low.charCodeAt(index)] - 2048;
    weights[index] = steps * scales[index % scales.length];
  }
  const inputs = weights.length / biases.length;
  return {
    inputs,
    weights,
    biases: Float64Array.from(biases),
    sums: new Float64Array(biases.length),
    rows: new Int32Array(inputs + AT_ONCE),
    factors: new Float64Array(inputs + AT_ONCE),
  };
}

/**
 * A layer's sums, over the values that are above `floor` and not zero. A floor of zero is the ReLU.
 * Most values are then left out, and the others go eight at a time, so that the sums are seldom
 * read and written.
 */
function apply({ inputs, weights, biases, sums, rows, factors }, values, floor) {
  const outputs = sums.length;
  let size = 0;
  for (let input = 0; input < inputs; input++) {
    if (values[input] > floor && values[input] !== 0) {
      rows[size] = input * outputs;
      factors[size++] = values[input];
    }
  }
  factors.fill(0, size, size + AT_ONCE);
  sums.set(biases);
  for (let k = 0; k < size; k += AT_ONCE) {
    const r0 = rows[k], r1 = rows[k + 1], r2 = rows[k + 2], r3 = rows[k + 3];
    const r4 = rows[k + 4], r5 = rows[k + 5], r6 = rows[k + 6], r7 = rows[k + 7];
    const f0 = factors[k], f1 = factors[k + 1], f2 = factors[k + 2], f3 = factors[k + 3];
    const f4 = factors[k + 4], f5 = factors[k + 5], f6 = factors[k + 6], f7 = factors[k + 7];
    for (let j = 0; j < outputs; j++) {
      sums[j] +=
        f0 * weights[r0 + j] + f1 * weights[r1 + j] + f2 * weights[r2 + j] + f3 * weights[r3 + j] +
        (f4 * weights[r4 + j] + f5 * weights[r5 + j] + f6 * weights[r6 + j] + f7 * weights[r7 + j]);
    }
  }
  return sums;
}
