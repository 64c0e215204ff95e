// Part of a Shkobba bot, written by `shkobba export`.

// The numbers of this export, which `shkobba export` fills in. They are not for tuning: to make the
// bot weaker, give it a `strength`, which `shkobba eval FOLDER:strength=S` can measure.

// `worlds` is how many deals of the unseen cards the solver tries with four players; with 0, the
// network plays on. With `guesses`, the network's guess at the hands weighs them. `strengths` are
// the levels' points on the dial. `goal` and `sensible` are as in policy.onnx, and must fit it.
// `reads_history` says whether the model wants all the round's moves.
export const SETTINGS = {
  strengths: {"easy": 40.0, "medium": 70.0, "hard": 100.0},
  sensible: false,
  hard: {"worlds": 32, "guesses": false},
  reads_history: false,
  goal: "match",
};

// The rule options, in the order of the model's input: each default, and the values or their range.
// Every model takes the `original` ones.
export const OPTIONS = {
  players: {"default": 2, "values": [2, 4], "original": true},
  target: {"default": 11, "range": [1, 51], "original": true},
  last_card_shkobba: {"default": true, "values": [true, false], "original": true},
  cut_shown: {"default": true, "values": [true, false], "original": true},
  ten_diamonds_wins: {"default": true, "values": [true, false], "original": true},
  win_by: {"default": 1, "values": [1, 2], "original": false},
  cut: {"default": true, "values": [true, false], "original": false},
  queen_is_eight: {"default": false, "values": [true, false], "original": false},
};
