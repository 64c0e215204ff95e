/* Calls the bot from C: one line of JSON on standard input, and one answer on standard output.
 *
 *   c-quickjs bot/shkobba.js
 */

#include <stdio.h>
#include <stdlib.h>

#include "shkobba.h"

int main(int count, char **arguments) {
  char *text = NULL;
  size_t size = 0;
  FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
  Shkobba *bot = file && getdelim(&text, &size, '\0', file) > 0 ? shkobba_open(text) : NULL;
  if (!bot) {
    fprintf(stderr, "Give the path of an export's shkobba.js.\n");
    return 2;
  }
  fclose(file);

  const char *answer = "";
  while (getline(&text, &size, stdin) > 0 && (answer = shkobba_call(bot, text))) {
    puts(answer);
    fflush(stdout);
  }
  shkobba_close(bot);
  free(text);
  return answer ? 0 : 1;
}
