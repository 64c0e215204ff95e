"""`shkobba compile`."""

from time import monotonic


def compile_everything() -> None:
    """Compile everything now, so that no later command or server waits for it."""
    from shkobba_eval.display.progress import Progress

    started = monotonic()
    with Progress("Compiling") as shown:
        from shkobba_app.compiling import PARTS, compile_parts

        for done, part in enumerate(compile_parts(), 1):
            shown.update(f"Compiled the {part}", done, len(PARTS))
    print(f"Everything is compiled, after {monotonic() - started:.0f} s.")
