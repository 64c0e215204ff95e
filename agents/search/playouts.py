"""Playing many worlds to the end of their deal with a model, all in step, and valuing them there.

The critic values a deal's last move, after which all that is known is public. So the cards of the
next deal add no luck to the result.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from shkobba_agents.candidates import Candidates, take
from shkobba_agents.models.model import Model
from shkobba_agents.search.distinct import judge_distinct
from shkobba_env.engine.clues import note_move
from shkobba_env.engine.compiler import compiled, kernel, local
from shkobba_env.engine.moves import LEGAL, list_legal
from shkobba_env.engine.records import HISTORY, UNDECIDED, Floats, Ints, Records, State
from shkobba_env.engine.rounds import play_card, play_cut
from shkobba_env.outcomes import payoff

Steer: TypeAlias = Callable[[Ints, Candidates, Floats, Floats], Ints]
"""From the worlds at a choice, their candidates, logits and values, gives the rows to play."""

_WORLDS_AT_ONCE = 4096


def play_out(
    model: Model,
    worlds: Records,
    first: tuple[Ints, Floats],
    payoffs: Floats,
    tables: Ints,
    steer: Steer | None = None,
    histories: Records | None = None,
    short: bool = False,
) -> Floats:
    """Side 0's value of each world after its first move. The worlds are used up.

    `first` has those moves and the critic's values of them. World `w` is paid by
    `payoffs[tables[w]]`. Each seat plays the model's best move for what it knows
    in that world, unless `steer` chooses. A model that reads the history needs one for each
    world, and those are used up too. A `short` playout ends early, at its first mover's next turn,
    if that has a choice.
    """
    values = np.empty(len(worlds), dtype=np.float32)
    stops = np.where(short, worlds["in_hands"] - worlds["rules"]["players"], -1).astype(np.int64)
    played = (worlds, np.empty(0, dtype=HISTORY) if histories is None else histories, stops)
    for start in range(0, len(worlds), _WORLDS_AT_ONCE):
        live = np.arange(start, min(start + _WORLDS_AT_ONCE, len(worlds)))
        moves, estimates = first[0][live], first[1][live]
        while going_on := _advance(*played, live, moves, estimates, payoffs, tables, values):
            live = live[:going_on]
            so_far = None if histories is None else take(histories, live)
            candidates, logits, critic = judge_distinct(model, take(worlds, live), so_far)
            rows = steer(live, candidates, logits, critic) if steer else candidates.best(logits)
            moves, estimates = candidates.moves[rows], critic[rows]
    return values


@compiled
def ends_deal(state: State) -> bool:
    """Whether the next move is the last before another deal."""
    return state.in_hands == 1 and state.deck_size > 0


@compiled
def forced_move(state: State) -> int:
    """The only legal move, if there is just one and the critic isn't asked about it; else -1."""
    legal = local(LEGAL)
    list_legal(state, legal)
    return legal.moves[0] if legal.size == 1 and not ends_deal(state) else -1


@kernel
def _advance(
    worlds: Records,
    histories: Records,
    stops: Ints,
    live: Ints,
    moves: Ints,
    estimates: Floats,
    payoffs: Floats,
    tables: Ints,
    values: Floats,
) -> int:
    """Play a move and the forced ones after it. Gather the worlds that go on in front of `live`.

    `stops` says with how many cards in the hands each world is valued, if not at the deal's end.
    """
    going_on = 0
    for index in range(len(live)):
        number, move = live[index], moves[index]
        world = worlds[number]
        is_valued = ends_deal(world) or world.in_hands == stops[number]
        if is_valued:
            values[number] = -estimates[index] if world.turn & 1 else estimates[index]
            play_card(world, move)
        else:
            while move >= 0:
                if world.cut_choice == UNDECIDED:
                    play_cut(world, move)
                else:
                    if len(histories):
                        history = histories[number]
                        history.moves[history.size] = move
                        history.size += 1
                    note_move(world, move)
                    play_card(world, move)
                move = forced_move(world)

        if world.round_over:
            values[number] = payoff(world, payoffs[tables[number]])
        elif world.in_hands > 0 and not is_valued:
            live[going_on] = number
            going_on += 1
    return going_on
