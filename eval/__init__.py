"""Measuring agents: duels, statistics, tournaments and reports."""

from shkobba_eval.duels import DuelResult, duel
from shkobba_eval.report import write_report
from shkobba_eval.sequential import SequentialTest
from shkobba_eval.statistics import Estimate
from shkobba_eval.summary import Summary, summarise
from shkobba_eval.tournament import Tournament

__all__ = [
    "DuelResult",
    "Estimate",
    "SequentialTest",
    "Summary",
    "Tournament",
    "duel",
    "summarise",
    "write_report",
]
