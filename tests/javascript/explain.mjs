// The codes, and the reasons of each view's legal moves. The views are as Python writes them.

import { readFileSync } from "node:fs";

import { REASONS, explain } from "../../agents/export/template/lib/play/reasons.mjs";

const views = JSON.parse(readFileSync(0, "utf8"));
const explained = views.map((view) => explain(view, view.legal));
console.log(JSON.stringify({ codes: REASONS, explained }));
