"""The game's terms, as results word them."""

from shkobba_env.formats.notation import faces
from shkobba_env.rules import Rules, changed_options

CATEGORY_NAMES = {
    "karta": "karta",
    "dinari": "dinari",
    "hayya": "sab'a l-hayya",
    "barmila": "barmila",
    "shkobbas": "shkobbas",
    "ten_diamonds": "ten diamonds",
}


def other_options(rules: Rules) -> list[str]:
    """The changed rules besides the players and the target, each as KEY=VALUE."""
    changed = changed_options(rules).items()
    return [f"{key}={value}".lower() for key, value in changed if key not in ("players", "target")]


def cut_cards(rules: Rules) -> dict[str, list[str]]:
    """The headings for the diamonds, and for the cards of the other suits."""
    return {"diamonds": [f"{face}♦" for face in faces(rules)], "plain": list(faces(rules))}
