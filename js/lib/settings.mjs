// The numbers of this export, which `shkobba export` fills in. They are not for tuning: to make the
// bot weaker, give it a `strength`, which `shkobba eval FOLDER:strength=S` can measure.

// `worlds` is how many deals of the unseen cards the solver tries with four players; with 0, the
// network plays on. With `guesses`, the network's guess at the hands weighs them. `strengths` are
// the levels' points on the dial. `goal` and `sensible` are as in policy.onnx, and must fit it.
// `reads_history` says whether the model wants all the round's moves.
export const SETTINGS = {};

// The rule options, in the order of the model's input: each default, and the values or their range.
// Every model takes the `original` ones.
export const OPTIONS = {};
