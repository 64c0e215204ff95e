// The types of bot.mjs, written by `shkobba export`. Its "hard" does not search the fifth deal.

export type Level = "easy" | "medium" | "hard";

/** `model` is the URL of policy.onnx (in Node, its path or a `file:` URL) or its bytes. */
export function loadBot(
  ort: Runtime,
  model: string | URL | Uint8Array | ArrayBuffer,
  options?: Options,
): Promise<Bot>;

/** The module of onnxruntime-web, or of another runtime with its API. */
export interface Runtime {
  InferenceSession: { create(model: any): Promise<unknown> };
  Tensor: unknown;
}

/** The difficulty is for a `choose` that names none. The default is the agent that was exported. */
export interface Options extends Difficulty {
  /** In place of Math.random. */
  random?: () => number;
}

export interface Bot {
  /** The move for a view. A bad view rejects with a ViewError. */
  choose(view: View, options?: Difficulty & Cancellation): Promise<Move>;
  /** What "hard" thinks of a view, for hints. */
  assess(view: View, options?: Cancellation): Promise<Assessment>;
  /** Free the model's memory. */
  release(): Promise<void>;
}

export interface AssessedMove {
  move: Move;
  probability: number;
  /** Roughly in points. It is NaN before the last deal if the model gives no values. */
  value: number;
}

{% include "common.d.ts" %}
