"""A match between a person, in seat 0, and bots."""

import numpy as np
from rich.text import Text

from shkobba_agents.agent import Agent, read_turn
from shkobba_agents.candidates import join
from shkobba_agents.hints import rate_moves
from shkobba_agents.hints.reasons import explain
from shkobba_app.terminal.move_display import hint_tables, reason_list
from shkobba_app.terminal.prompts import HELP, QuitError, ask_move
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.records import Records
from shkobba_env.formats.legality import exact_moves
from shkobba_env.formats.notation import Move, card_texts, face_of
from shkobba_env.game import Game, RoundResult
from shkobba_env.render.text import table_text, wants_colour
from shkobba_eval.display.terminal import coloured, console, table
from shkobba_eval.display.wording import CATEGORY_NAMES
from shkobba_eval.judge import Judge
from shkobba_eval.records.recorder import Recorder

_PERSON = 0
_NAMES = {2: ("You", "Bot"), 4: ("You", "East", "Partner", "West")}
_WORTH_A_MENTION = 0.1  # points
_MENTIONS = 3


class TerminalMatch:
    """`bot` plays the other seats. `coach` gives hints, and reviews each round."""

    def __init__(self, game: Game, recorder: Recorder, bot: Agent, coach: Agent) -> None:
        self._game, self._recorder, self._bot, self._coach = game, recorder, bot, coach
        self._names = _NAMES[game.rules.players]
        self._sides = [" & ".join(self._names[side::2]) for side in range(2)]
        self._out = console()
        self._judge = Judge(coach)
        self._choices: list[tuple[Records, Move]] = []
        """The person's views in this round, each with the move made."""

    def run(self) -> None:
        game, out = self._game, self._out
        out.print(HELP, style="dim")
        try:
            while game.winner is None:
                asked = game.turn == _PERSON
                self._play(self._ask() if asked else self._bot.choose(game.view(game.turn)))
        except QuitError:
            out.print(f"\nYou left at {game.scores[0]}–{game.scores[1]}.")
            return
        verdict = "You win" if game.winner == _PERSON else "You lose"
        how = "by ten diamonds" if game.rounds[-1].ten_diamonds is not None else None
        out.print(f"{verdict} the match, {how or '{}–{}'.format(*game.scores)}.", style="bold")

    def _ask(self) -> Move:
        view, rules = self._game.view(_PERSON), self._game.rules
        if len(view["legal"]) == 1:
            return self._game.legal_moves()[0]
        self._out.rule(style="dim")
        colour, width = wants_colour(), self._out.width
        drawn = table_text(view | {"moves": []}, self._names, colour=colour, width=width)
        self._out.print(Text.from_ansi(drawn))

        def show_hint() -> None:
            self._out.print(hint_tables(rate_moves(self._coach, view), rules))

        move = ask_move(self._game, self._out, show_hint)
        self._choices.append((read_turn(view), move))
        return move

    def _play(self, move: Move) -> None:
        game = self._game
        seat, before, finished = game.turn, game.view(_PERSON), len(game.rounds)
        game.play(move)
        after = game.view(_PERSON)
        result = game.rounds[-1] if len(game.rounds) > finished else None
        self._recorder.watch(np.array([0]), np.array([move.code]), np.array([bool(result)]))
        line = coloured(f"{self._names[seat]}: {move.pretty(game.rules)}")
        if move.card is None:
            card = after["cut"]["card"]
            line += coloured(f" {face_of(card, game.rules) if card else 'the cut card'}")
        if len(before["legal"]) == 1:
            line.append("   (forced)", "dim")
        if sum(result.shkobbas if result else after["shkobbas"]) > sum(before["shkobbas"]):
            line.append("   Shkobba!", "bold yellow")
        self._out.print(line)
        if result:
            self._show_result(result)
            self._review()
            self._choices.clear()

    def _show_result(self, result: RoundResult) -> None:
        rows = table(f"Round {len(self._game.rounds)}", *self._sides)
        if result.ten_diamonds is not None:
            rows.add_row("ten diamonds", *("wins" * (result.ten_diamonds == s) for s in range(2)))
        else:
            for key, name in CATEGORY_NAMES.items():
                if key in ("karta", "dinari", "hayya", "barmila"):
                    rows.add_row(name, *(str(int(getattr(result, key) == s)) for s in range(2)))
            rows.add_row("shkobbas", *map(str, result.shkobbas), end_section=True)
            rows.add_row("round", *map(str, result.points))
        rows.add_row("match", *map(str, self._game.scores), style="bold")
        self._out.print(rows)

    def _review(self) -> None:
        """The round's costliest moves, beside the judge's."""
        if not self._choices:
            return
        rules, views = self._game.rules, join([view for view, _ in self._choices])
        played = [move.code for _, move in self._choices]
        judged = self._judge.judge(views, np.array(list(map(action_of, played))), seed=0)
        rows = table("Your hand", "the table", "you played", "better was", "cost", left=4)
        reasons = []
        for turn in np.argsort(-judged.losses)[:_MENTIONS]:
            if judged.losses[turn] >= _WORTH_A_MENTION:
                state, pair = views[turn]["state"], (played[turn], int(judged.best[turn]))
                places = map(card_texts, (state["hands"][_PERSON], state["table"]))
                cells = [" ".join(face_of(card, rules) for card in cards) for cards in places]
                cells += [Move(move).pretty(rules) for move in pair]
                rows.add_row(*map(coloured, cells), f"{judged.losses[turn]:.2f}")
                legal = exact_moves(state)
                told = explain([state], legal, advised=pair[1])
                reasons += [(Move(move), *told[legal.index(move)]) for move in pair]
        if reasons:
            self._out.print("Your costliest moves, in points:", rows, reason_list(reasons, rules))
        elif not np.isnan(judged.losses).any():
            self._out.print("The coach found no costly move of yours.")
