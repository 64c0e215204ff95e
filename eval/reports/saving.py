"""Saving a tournament as it goes, so that its report and its record agree however it ends."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.rules import as_rules
from shkobba_eval.records.record_file import RecordFile, RecordMark, drop_uncounted
from shkobba_eval.reports.report import check_unedited, write_report
from shkobba_eval.tournament.round_robin import Tournament, summarise
from shkobba_eval.tournament.saved import SavedTournament
from shkobba_eval.tournament.summary import Summary

SECONDS_BETWEEN_SAVES = 5.0

_MOST_TIME_SAVING = 0.03  # A large field's report takes long to write, and is saved less often.


class Saver:
    """Games go to the record first, and the report then notes how much of that file it covers.

    `saved` is what the report held, if the tournament goes on from it.
    """

    def __init__(
        self,
        tournament: Tournament,
        report: Path | None,
        record: Path | None,
        saved: SavedTournament | None,
        *,
        overwrite: bool,
    ) -> None:
        self._tournament, self._report, self._saved = tournament, report, saved
        self._due = 0.0
        if report:
            check_unedited(report)
        self._record = record and RecordFile(record, self._kept_part(record, overwrite))
        self.on_records = self._record.write if self._record else None
        if self._record and self._record.mark.size:
            self.save_if_due()  # The report must know that the record will grow.
            self._due = 0.0

    @property
    def would_lose_games(self) -> bool:
        """Whether the report is further on than this tournament, which plays some games again."""
        had = self._saved.games if self._saved else 0
        return self._tournament.games < had and self._tournament.games_left > 0

    def save_if_due(self) -> None:
        is_due = (started := monotonic()) >= self._due and self._tournament.games_left
        if self._report and is_due and not self.would_lose_games:
            self.save(summarise(self._tournament))
            pause = max(SECONDS_BETWEEN_SAVES, (monotonic() - started) / _MOST_TIME_SAVING)
            self._due = monotonic() + pause

    def save(self, summary: Summary, *, is_last: bool = False) -> Path | None:
        """Write the report, if there is one, and return its page."""
        if not self._report:
            return None
        mark = self._saved.record if self._saved and self._saved.games == summary.games else None
        if self._record and self._record.mark.size:
            self._record.sync()
            mark = replace(self._record.mark, is_growing=not is_last)
        return write_report(
            replace(summary, saved=replace(summary.saved, record=mark)), self._report
        )

    def close(self) -> None:
        if self._record:
            self._record.close()

    def _kept_part(self, record: Path, overwrite: bool) -> RecordMark:
        saved, games = self._saved, self._tournament.games
        with attempt(f"read {record}"):
            if not (record.is_file() and record.stat().st_size) or (overwrite and not games):
                return RecordMark()
            if not saved or not games:
                raise ShkobbaError(f"{record} exists. Name another file, or add `overwrite=True`.")
            if saved.games == games and saved.record and saved.record.fits(record):
                return drop_uncounted(record, saved.record, partial(_is_uncounted, saved))
            if saved.games == games and _holds_the_games(record, saved):
                return RecordMark.of(record, record.stat().st_size)
        raise ShkobbaError(
            f"{record} is not the record of the {games:,} games that are kept from the report. "
            "Name another file, which will get the games that are played now."
        )


def _own_game(saved: SavedTournament, line: bytes) -> dict[str, Any] | None:
    """The game on a line of a record, if it has this tournament's seed, rules and players."""
    names = {*saved.setups, *(setup.spec for side in saved.setups.values() for setup in side)}
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        game, schedule = json.loads(line), saved.schedule
        is_like = game["seed"] == schedule.seed and as_rules(game["rules"]) == schedule.rules
        return game if is_like and names >= set(game["players"]) else None
    return None


def _is_uncounted(saved: SavedTournament, line: bytes) -> bool:
    """Whether this is one of the tournament's games, or what a kill has left of one."""
    begins_as_ours = b'{"version":'.startswith(line.rstrip()[:11]) and line.count(b'"version"') < 2
    is_cut_off = begins_as_ours and line.count(b"{") > line.count(b"}")
    return is_cut_off or _own_game(saved, line) is not None


def _holds_the_games(record: Path, saved: SavedTournament) -> bool:
    """For a report that noted no record: whether the file has its games, by their totals."""
    games, points = saved.games, sum(each.score.points.sum() for each in saved.pairings.values())
    with record.open("rb") as lines, suppress(LookupError, TypeError):
        for line in lines:
            if not (game := _own_game(saved, line)) or not line.endswith(b"\n"):
                return False
            games -= 1
            points -= sum(sum(each["points"]) for each in game["rounds"])
        return games == points == 0
    return False
