"""`python -m shkobba_eval.speed [ROUNDS]` prints the benchmark's figures for a tournament."""

from pkgutil import resolve_name

if __name__ == "__main__":
    resolve_name("shkobba_app.bench.tournaments:main")()
