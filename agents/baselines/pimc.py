"""Perfect-information Monte Carlo: search sampled worlds with all cards known, and average."""

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment
from shkobba_agents.search.averaging import average_over_worlds
from shkobba_agents.search.budget import Budget, Count, Milliseconds
from shkobba_env.engine.records import Records, Seeds


class PimcAgent(SearchAgent):
    """The `pimc` baseline: six moves deep, in 64 worlds."""

    def __init__(
        self,
        seed: int | None = None,
        *,
        worlds: Count | None = None,
        milliseconds: Milliseconds | None = None,
    ) -> None:
        super().__init__(seed)
        self._budget = Budget.of(worlds, milliseconds, default=64)

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        return average_over_worlds(views, seeds, self._budget, depth=6)
