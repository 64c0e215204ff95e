// Which bot an export is, for an app's logs.

import { ABOUT, HOUSE_RULES } from "export:settings";

export const BOT = Object.freeze({ ...ABOUT, rules: Object.freeze(HOUSE_RULES) });
