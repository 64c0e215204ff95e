// Readers of plain data. Each returns a checked value, or throws an error that names the cause.

/** It is written without `class`, which older versions of Hermes lack. */
export function ViewError(message) {
  return Reflect.construct(Error, [message], new.target);
}
Object.setPrototypeOf(ViewError.prototype, Error.prototype);
ViewError.prototype.name = "ViewError";

/** The `code` is the one that `shkobba bot` would answer with. */
export function refuse(reason, code = "bad_view") {
  throw Object.assign(new ViewError(reason), { code });
}

export function shown(value) {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/** The result of some work. If it finds a mistake, the message begins with where that is. */
export function located(place, work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof ViewError) refuse(`${place}: ${error.message}`);
    throw error;
  }
}

/** With a `fallback`, the field may be missing or null. */
export function field(data, key, read, fallback) {
  if (data[key] == null && fallback !== undefined) return fallback;
  return located(`"${key}"`, () => read(data[key]));
}

export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const object = (value) =>
  isObject(value) ? value : refuse(`expected an object, not ${shown(value)}.`);

export const whole = (least, most) => (value) => {
  if (Number.isInteger(value) && least <= value && value <= most) return value;
  refuse(`expected a whole number from ${least} to ${most}, not ${shown(value)}.`);
};

export const oneOf = (choices) => (value) => {
  if (choices.includes(value)) return value;
  refuse(`expected ${choices.map(shown).join(" or ")}, not ${shown(value)}.`);
};

export function list(read, least, most = least) {
  return (value) => {
    if (!Array.isArray(value)) refuse(`expected a list, not ${shown(value)}.`);
    if (value.length < least || value.length > most) {
      refuse(`expected ${least === most ? "" : "at most "}${most} entries, not ${value.length}.`);
    }
    return Array.from(value, (item) => read(item));
  };
}
