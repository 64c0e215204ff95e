"""The encodings as users call them: they take moves and views in any form, and check them.

The functions of the same names in `encoding` trust their input, and serve compiled code.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding import actions, observations
from shkobba_env.engine.records import Floats
from shkobba_env.errors import IllegalMoveError
from shkobba_env.formats.legality import total_value
from shkobba_env.formats.notation import Move, split_move
from shkobba_env.formats.view_records import as_views
from shkobba_env.rules import Rules, as_rules


def action_of(move: Move | str, rules: Rules | None = None) -> int:
    """The action that plays a move, for an environment's `step`.

    The move is a `Move` or its text, such as "7d:3s+4h". Whether it is legal now is for the
    environment to say. The rules matter only for which values `J` and `Q` are.
    """
    move = Move.parse(move, as_rules(rules))
    card, taken = split_move(move.code)
    if taken and (taken >> card & 1 or total_value(taken) != total_value(1 << card)):
        raise IllegalMoveError(
            f"{move} is legal on no table: a card takes other cards that add up to its value."
        )
    return int(actions.action_of(move.code))


def observe(views: Any) -> tuple[Floats, NDArray[np.int8]]:
    """The observations `(views, OBSERVATION_SIZE)` and action masks `(views, NUM_ACTIONS)`.

    `views` is a list of views or an array of view records. A single one counts as a batch of one.
    A mask is all zeros where the view's seat is not to move.
    """
    return observations.observe(as_views(views))
