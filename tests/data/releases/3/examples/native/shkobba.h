/* A Shkobba bot for native apps: an export's shkobba.js inside a JavaScript engine.
 * quickjs.c and javascriptcore.c each implement this. All text is UTF-8, and ends with a zero. */

#ifndef SHKOBBA_H
#define SHKOBBA_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Shkobba Shkobba;

/* A bot, from the text of shkobba.js. NULL if that is not such a script, or memory runs out. */
Shkobba *shkobba_open(const char *script);

/* The answer to one line of JSON, as docs/server.md describes them. It is valid until the next
 * call or close, and is NULL only if memory runs out. Any thread may call, one at a time. */
const char *shkobba_call(Shkobba *bot, const char *line);

void shkobba_close(Shkobba *bot);

#ifdef __cplusplus
}
#endif
#endif
