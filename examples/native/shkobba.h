/* A Shkobba bot for native apps: an export's shkobba.js inside a JavaScript engine.
 * quickjs.c and javascriptcore.c each implement this. All text is UTF-8, and ends with a zero. */

#ifndef SHKOBBA_H
#define SHKOBBA_H

/* MSVC exports nothing unasked, and an iOS release build hides or strips what only Dart or C# calls. */
#if defined(_WIN32) && defined(SHKOBBA_IMPLEMENTATION)
#define SHKOBBA_API __declspec(dllexport)
#elif defined(__GNUC__) && defined(SHKOBBA_IMPLEMENTATION)
#define SHKOBBA_API __attribute__((visibility("default"), used))
#else
#define SHKOBBA_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Shkobba Shkobba;

/* A bot, from the text of shkobba.js. NULL if that is not such a script, or memory runs out. */
SHKOBBA_API Shkobba *shkobba_open(const char *script);

/* The answer to one line of JSON, as docs/server.md describes them. It is valid until the next
 * call or close, and is NULL only if memory runs out. Any thread may call, one at a time. */
SHKOBBA_API const char *shkobba_call(Shkobba *bot, const char *line);

SHKOBBA_API void shkobba_close(Shkobba *bot);

#ifdef __cplusplus
}
#endif
#endif
