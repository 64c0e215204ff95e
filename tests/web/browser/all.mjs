// The web table's tests in Chromium, in one browser. test_web_table.py runs this, and gives the
// table's address in TABLE, and that of a table with the first release's export in RELEASED_TABLE.

import "./playing.mjs";
import "./choosing.mjs";
import "./saving.mjs";
import "./screens.mjs";
