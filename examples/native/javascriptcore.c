/* shkobba.h on JavaScriptCore, which iOS and macOS have built in. */

#include <JavaScriptCore/JavaScript.h>
#include <stdlib.h>

#define SHKOBBA_IMPLEMENTATION
#include "shkobba.h"

struct Shkobba {
  JSGlobalContextRef context;
  JSObjectRef call; /* The global `Shkobba` keeps it alive. */
  char *answer;
};

static JSValueRef evaluate(JSContextRef context, const char *code) {
  JSStringRef text = JSStringCreateWithUTF8CString(code);
  JSValueRef value = JSEvaluateScript(context, text, NULL, NULL, 1, NULL);
  JSStringRelease(text);
  return value;
}

Shkobba *shkobba_open(const char *script) {
  Shkobba *bot = calloc(1, sizeof *bot);
  if (bot && (bot->context = JSGlobalContextCreate(NULL)) && evaluate(bot->context, script)) {
    JSValueRef call = evaluate(bot->context, "Shkobba.call");
    bot->call = call ? JSValueToObject(bot->context, call, NULL) : NULL;
    if (bot->call && JSObjectIsFunction(bot->context, bot->call)) return bot;
  }
  shkobba_close(bot);
  return NULL;
}

const char *shkobba_call(Shkobba *bot, const char *line) {
  JSStringRef text = JSStringCreateWithUTF8CString(line);
  JSValueRef argument = JSValueMakeString(bot->context, text);
  JSStringRelease(text);
  JSValueRef answer = JSObjectCallAsFunction(bot->context, bot->call, NULL, 1, &argument, NULL);
  if (!answer || !(text = JSValueToStringCopy(bot->context, answer, NULL))) return NULL;
  size_t size = JSStringGetMaximumUTF8CStringSize(text);
  free(bot->answer);
  if ((bot->answer = malloc(size))) JSStringGetUTF8CString(text, bot->answer, size);
  JSStringRelease(text);
  return bot->answer;
}

void shkobba_close(Shkobba *bot) {
  if (!bot) return;
  if (bot->context) JSGlobalContextRelease(bot->context);
  free(bot->answer);
  free(bot);
}
