from shkobba_agents import load_agent
from shkobba_eval import Tournament, duel, summarise, write_report

if __name__ == "__main__":  # A tournament's workers import this script.
    result = duel(load_agent("counter"), "greedy", rules={"players": 4}, rounds=200, seed=1)
    print(result.margin, result.win_rate)

    tournament = Tournament(["random", "greedy", "counter"], rounds=40)
    tournament.play(workers=1)  # By default, one process a core.
    summary = summarise(tournament)
    print(summary.standings[0].name, write_report(summary, "report"))
