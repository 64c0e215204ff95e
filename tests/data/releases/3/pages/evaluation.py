from shkobba_eval import Tournament, duel, summarise, write_report

if __name__ == "__main__":  # A tournament's workers import this script.
    result = duel("counter", "greedy", rules={"players": 4}, rounds=200, seed=1)
    print(result.margin, f"{result.win_rate:.1%}")

    tournament = Tournament(["random", "greedy", "counter"], rounds=40)
    tournament.play(workers=1)  # on_records=file.write records the games.
    summary = summarise(tournament)
    print(summary.standings[0].name, write_report(summary, "report"))
