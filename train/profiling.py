"""`python -m shkobba_train.profiling CONFIG [KEY=VALUE]...` shows where a worker's time goes."""

from pkgutil import resolve_name

if __name__ == "__main__":
    resolve_name("shkobba_app.bench.profiling:main")()
