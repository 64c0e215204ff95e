"""Observations and histories from the graph's inputs: the tensor twins of the encoding."""

import torch
from torch import Tensor

from shkobba_agents.export.graph.cards import (
    BY_VALUE,
    EACH_VALUE,
    Parts,
    actions_of,
    capturing_values,
    floats,
)
from shkobba_agents.loading.exports.facts import Facts
from shkobba_env.encoding.observations import OBSERVATION_SLICES, SCORE_SCALE, SHKOBBA_SCALE
from shkobba_env.engine.cards import DECK_SIZE, SEVEN_OF_DIAMONDS, VALUES
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, ROUND_MOVES
from shkobba_env.rules import OPTIONS

_CARDS, _SEATS, _SIDES = (floats(range(size)) for size in (DECK_SIZE, MAX_SEATS, 2))
_HAYYA = SEVEN_OF_DIAMONDS.bit_length() - 1
_MOVES_AGO = floats(range(1, ROUND_MOVES + 1))

# For each value above seven, what must go with the seven of diamonds to make it up.
_WITH_A_SEVEN = torch.ones(VALUES - 7).diag(7)


def rules_of(facts: Facts[Tensor], defaults: Tensor) -> Parts:
    """Each option by name, `(views, 1)`. Those that the input leaves off have their defaults."""
    given = torch.nn.functional.pad(facts.rules, (0, len(OPTIONS)), value=-1.0)[:, : len(OPTIONS)]
    columns = torch.where(given < 0, defaults, given)
    return {option.name: columns[:, place : place + 1] for place, option in enumerate(OPTIONS)}


def observations_of(facts: Facts[Tensor], rules: Parts) -> Tensor:
    """`(views, OBSERVATION_SIZE)`, from facts as floats."""
    players, cut_shown = rules["players"], rules["cut_shown"]
    switches = [players / 2 - 1, rules["last_card_shkobba"], cut_shown, rules["ten_diamonds_wins"]]
    turn, starter = facts.turn[:, None], facts.starter[:, None]
    side = _modulo(turn, 2)
    piles = own_side_first(facts.piles, side[..., None])
    face_up = facts.table + piles.sum(1)
    cut_seen = (cut_shown > 0) | (turn == starter)
    cut_card = (1 - face_up) * (cut_seen & (facts.cut_card[:, None] == _CARDS))

    # The sizes of the other hands and of the deck follow from this hand's and from the turn.
    held = facts.hand.sum(1, keepdim=True)
    in_hands = players * held - _modulo(turn - starter, players)
    hand_sizes = ((in_hands + players - 1 - _SEATS) / players).floor() * (players > _SEATS)
    deck_size = DECK_SIZE - face_up.sum(1, keepdim=True) - in_hands
    parts = {
        "hand": facts.hand,
        "table": facts.table,
        "own_pile": piles[:, 0],
        "other_pile": piles[:, 1],
        "unseen": (1 - face_up - facts.hand - cut_card).relu(),
        "cut_card": cut_card,
        **_clues(facts, players, in_hands),
        "hand_sizes": hand_sizes / HAND_SIZE,
        "starter": _modulo(starter - turn, players) == _SEATS,
        "turn": torch.zeros_like(turn) == _SEATS,
        "deck_size": deck_size / DECK_SIZE,
        "at_cut": held == 0,
        "last_capturer": facts.last_capturer[:, None] == (side - _SIDES).abs(),
        "shkobbas": own_side_first(facts.shkobbas, side) / SHKOBBA_SCALE,
        **scores_seen(facts, rules),
        "rules": torch.cat(switches, dim=1),
    }
    return torch.cat([parts[name].float() for name in OBSERVATION_SLICES], dim=1)


def scores_seen(facts: Facts[Tensor], rules: Parts) -> Parts:
    """The parts of the observations that tell of the match."""
    beyond_target = (facts.scores.amax(1, keepdim=True) - rules["target"]).relu()
    scores = own_side_first(facts.scores, _modulo(facts.turn[:, None], 2)) - beyond_target
    return {"scores": scores.relu() / SCORE_SCALE, "target": rules["target"] / SCORE_SCALE}


def histories_of(facts: Facts[Tensor]) -> Tensor:
    """`(views, ROUND_MOVES)` int64, as `encode_histories` gives them."""
    card = (facts.moves_card[..., None] == _CARDS).float()
    is_move = card.sum(2, keepdim=True)
    tokens = is_move * (actions_of(card, facts.moves_taken)[..., None] + 1)
    return (tokens * (_from_here_on(is_move) == _MOVES_AGO)).sum(1).long()


def own_side_first(by_side: Tensor, side: Tensor) -> Tensor:
    """Swap the two sides, in dimension 1, wherever `side` is 1."""
    return torch.where(side > 0, by_side.flip(1), by_side)


def _modulo(numbers: Tensor, divisor: Tensor | int) -> Tensor:
    return numbers - (numbers / divisor).floor() * divisor


def _from_here_on(by_move: Tensor) -> Tensor:
    """For each move, in dimension 1, the sum over that move and the later ones."""
    return by_move.sum(1, keepdim=True) - by_move.cumsum(1) + by_move


def _clues(facts: Facts[Tensor], players: Tensor, in_hands: Tensor) -> Parts:
    """The parts `played` and `passed`: what the other seats have played and passed up this deal.

    Each move's table is rebuilt by undoing the later moves. Tensors here are `(views, moves, …)`.
    """
    players, in_hands = players[:, None], in_hands[:, None]
    card = (facts.moves_card[..., None] == _CARDS).float()
    is_move = card.sum(2, keepdim=True)
    taken = facts.moves_taken * is_move
    captured = taken.amax(2, keepdim=True)
    moves_ago = _from_here_on(is_move)
    in_hands_before = in_hands + moves_ago
    in_this_deal = is_move * (in_hands_before <= HAND_SIZE * players)
    by_seat = (in_this_deal * (_modulo(-moves_ago, players) == _SEATS[1:])).transpose(1, 2)

    table = facts.table[:, None] + _from_here_on(taken - card * (1 - captured))
    on_table, possible = table @ BY_VALUE, capturing_values(table)
    takes_hayya = (possible @ _WITH_A_SEVEN) * (on_table == 0) + (EACH_VALUE == 7).float()
    sweeps = (on_table * EACH_VALUE).sum(2, keepdim=True) == EACH_VALUE
    prizes = sweeps.float() + table[..., _HAYYA : _HAYYA + 1] * takes_hayya
    left_cards = (table - taken).amax(2, keepdim=True)
    no_prize = left_cards * (1 - taken[..., _HAYYA : _HAYYA + 1])

    # A seat's last card of the deal leaves no hand to learn about.
    played = card @ BY_VALUE
    others = (1 - played) * (in_hands_before > players)
    ways = [possible * (1 - captured), possible * captured, prizes * no_prize]
    passed = by_seat @ torch.cat([way * others for way in ways], dim=2)
    return {"played": (by_seat @ played).flatten(1) / HAND_SIZE, "passed": passed.flatten(1) > 0}
