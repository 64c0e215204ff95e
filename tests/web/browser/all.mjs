// The web table's tests, in the one browser that BROWSER_NAME names. test_web_table.py runs this,
// and gives four addresses: TABLE; HOUSE_TABLE, with house rules; RELEASED_TABLE, with the first
// release's export; and STUCK_TABLE, whose bot never loads.

import "./playing.mjs";
import "./choosing.mjs";
import "./saving.mjs";
import "./screens.mjs";
