"""Measuring agents: duels, statistics, tournaments, game records and reports."""

from shkobba_eval.duels import DuelResult, duel
from shkobba_eval.records.games import RecordedGame, RecordedTurn
from shkobba_eval.records.replay import read_records
from shkobba_eval.reports.report import write_report
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.sequential import SequentialTest
from shkobba_eval.tournament.round_robin import Tournament
from shkobba_eval.tournament.summary import Summary, summarise

__all__ = [
    "DuelResult",
    "Estimate",
    "RecordedGame",
    "RecordedTurn",
    "SequentialTest",
    "Summary",
    "Tournament",
    "duel",
    "read_records",
    "summarise",
    "write_report",
]
