// A multi-layer perceptron with ReLUs, from the text in weights.mjs.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const BLOCK = 8;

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
  const [outputs, inputs] = [biases.length, high.length / biases.length];
  const width = BLOCK * Math.ceil(outputs / BLOCK);
  const weights = new Float32Array((inputs + 1) * width); // By input, then by output. Biases last.
  for (let input = 0, index = 0; input < inputs; input++) {
    for (let output = 0; output < outputs; output++, index++) {
      const steps = 64 * numbers[high.charCodeAt(index)] + numbers[low.charCodeAt(index)] - 2048;
      weights[input * width + output] = steps * scales[output];
    }
  }
  weights.set(biases, inputs * width);
  const [rows, factors] = [new Int32Array(inputs + 1), new Float64Array(inputs + 1)];
  return { inputs, weights, rows, factors, sums: new Float64Array(width) };
}

/**
 * A layer's sums, over the values that are above `floor` and not zero. A floor of zero is the ReLU.
 * That leaves out most values. A block of sums then stays in registers, and `| 0` spares the
 * compiler its checks for overflow.
 */
function apply({ inputs, weights, rows, factors, sums }, values, floor) {
  const width = sums.length;
  let size = 0;
  for (let input = 0; input <= inputs; input++) {
    const value = input < inputs ? values[input] : 1;
    if (value > floor && value !== 0) {
      rows[size] = input * width;
      factors[size++] = value;
    }
  }
  for (let first = 0; first < width; first += BLOCK) {
    let a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
    for (let index = 0; index < size; index++) {
      const at = (rows[index] + first) | 0;
      const factor = factors[index];
      a += factor * weights[at];
      b += factor * weights[(at + 1) | 0];
      c += factor * weights[(at + 2) | 0];
      d += factor * weights[(at + 3) | 0];
      e += factor * weights[(at + 4) | 0];
      f += factor * weights[(at + 5) | 0];
      g += factor * weights[(at + 6) | 0];
      h += factor * weights[(at + 7) | 0];
    }
    sums[first] = a;
    sums[first + 1] = b;
    sums[first + 2] = c;
    sums[first + 3] = d;
    sums[first + 4] = e;
    sums[first + 5] = f;
    sums[first + 6] = g;
    sums[first + 7] = h;
  }
  return sums;
}
