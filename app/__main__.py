"""`python -m shkobba_app` is the `shkobba` command."""

from shkobba_app.cli import main

if __name__ == "__main__":
    main()
