"""What every player sees at once: a shkobba, the seven of diamonds, a diamond, a winning point."""

from shkobba_env.engine.cards import DECK_SIZE, DIAMONDS, OF_VALUE, SEVEN_OF_DIAMONDS, VALUES
from shkobba_env.engine.compiler import compiled, count
from shkobba_env.engine.moves import card_of, taken_by
from shkobba_env.engine.records import State
from shkobba_env.engine.rounds import is_shkobba


@compiled
def won_by(move: int) -> int:
    """The cards that a move adds to the pile."""
    return taken_by(move) | 1 << card_of(move) if taken_by(move) else 0


@compiled
def prize_points(state: State, move: int) -> int:
    """One for a shkobba, and one for winning the seven of diamonds."""
    return is_shkobba(state, move) + count(won_by(move) & SEVEN_OF_DIAMONDS)


@compiled
def is_diamond_twin(move: int, other: int) -> bool:
    """Whether a move wins what another does, but for one diamond in place of a plain card."""
    won, plainer = won_by(move), won_by(other)
    if count((won ^ plainer) & DIAMONDS) != 1 or plainer & ~won & DIAMONDS:
        return False
    alike = 0
    for value in range(1, VALUES + 1):
        alike += count(won & OF_VALUE[value]) == count(plainer & OF_VALUE[value])
    return alike == VALUES


@compiled
def outshines(state: State, move: int, other: int) -> bool:
    """Whether a move takes a prize that another passes up."""
    return prize_points(state, move) > prize_points(state, other) or is_diamond_twin(move, other)


@compiled
def sure_points(pile: int) -> int:
    """The points that a pile has made certain: of karta, dinari, hayya and barmila."""
    sevens, sixes = count(pile & OF_VALUE[7]), count(pile & OF_VALUE[6])
    return (
        (count(pile) > DECK_SIZE // 2)
        + (count(pile & DIAMONDS) > VALUES // 2)
        + count(pile & SEVEN_OF_DIAMONDS)
        + (sevens > 2 or (sevens == 2 and sixes > 2))
    )


@compiled
def reaches_target(state: State, move: int) -> bool:
    """Whether a move brings the side's sure score to the target, with the lead that wins."""
    side = state.turn & 1
    own = state.scores[side] + state.shkobbas[side]
    other = state.scores[1 - side] + state.shkobbas[1 - side] + sure_points(state.piles[1 - side])
    needed = max(state.rules.target, other + state.rules.win_by) - own
    after = sure_points(state.piles[side] | won_by(move)) + is_shkobba(state, move)
    return sure_points(state.piles[side]) < needed <= after


@compiled
def wins_outright(state: State, move: int) -> bool:
    """Whether a move wins the match at once, with the tenth diamond."""
    pile = state.piles[state.turn & 1] | won_by(move)
    return state.rules.ten_diamonds_wins != 0 and pile & DIAMONDS == DIAMONDS
