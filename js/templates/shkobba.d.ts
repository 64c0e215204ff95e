{% include "index.d.mts" %}

/** The answer to one line of `shkobba bot`, both as JSON. It never throws, and it blocks. */
export function call(line: string): string;
