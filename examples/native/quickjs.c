/* shkobba.h on QuickJS, which builds for Android, iOS and desktops. */

#include <quickjs.h>
#include <stdlib.h>
#include <string.h>

#define SHKOBBA_IMPLEMENTATION
#include "shkobba.h"

struct Shkobba {
  JSRuntime *runtime;
  JSContext *context;
  JSValue call;
  const char *answer;
};

static JSValue evaluate(JSContext *context, const char *code) {
  return JS_Eval(context, code, strlen(code), "shkobba.js", JS_EVAL_TYPE_GLOBAL);
}

Shkobba *shkobba_open(const char *script) {
  Shkobba *bot = calloc(1, sizeof *bot);
  if (bot && (bot->runtime = JS_NewRuntime()) && (bot->context = JS_NewContext(bot->runtime))) {
    JS_FreeValue(bot->context, evaluate(bot->context, script));
    bot->call = evaluate(bot->context, "Shkobba.call");
    if (JS_IsFunction(bot->context, bot->call)) return bot;
  }
  shkobba_close(bot);
  return NULL;
}

const char *shkobba_call(Shkobba *bot, const char *line) {
  JS_UpdateStackTop(bot->runtime); /* This may be another thread than the last. */
  JSValue text = JS_NewString(bot->context, line);
  JSValue answer = JS_Call(bot->context, bot->call, JS_UNDEFINED, 1, &text);
  JS_FreeCString(bot->context, bot->answer);
  bot->answer = JS_IsString(answer) ? JS_ToCString(bot->context, answer) : NULL;
  JS_FreeValue(bot->context, answer);
  JS_FreeValue(bot->context, text);
  return bot->answer;
}

void shkobba_close(Shkobba *bot) {
  if (bot && bot->context) {
    JS_FreeCString(bot->context, bot->answer);
    JS_FreeValue(bot->context, bot->call);
    JS_FreeContext(bot->context);
  }
  if (bot && bot->runtime) JS_FreeRuntime(bot->runtime);
  free(bot);
}
