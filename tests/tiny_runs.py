"""Training runs that take a moment."""

import signal

from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

from shkobba_agents.models.weights import read_weights
from shkobba_train import load_config, train

TINY = {
    "steps": 6000,
    "network.hidden": "[16]",
    "play.rounds": 16,
    "ppo.minibatches": 2,
    "search.simulations": 4,
    "search.batch": 32,
    "search.batches": 2,
    "search.buffer": 600,
    "evaluation.opponents": "greedy",
    "evaluation.rounds": 8,
    "evaluation.every": 2000,
    "evaluation.final_opponents": "greedy",
    "evaluation.final_rounds": 8,
}

LEAGUE = {
    "league.share": 0.5,
    "league.opponents": "[past, counter]",
    "league.past_every": 1000,
    "league.past_kept": 2,
    "network.averaging": 0.9,
    "network.reader": "[8]",
}


def overrides(changes=None):
    return [f"{key}={value}" for key, value in (TINY | (changes or {})).items()]


def tiny(changes=None):
    return load_config("quickstart", overrides(changes))


def stopped_at(steps, config, folder, number=signal.SIGTERM, **keywords):
    """Train, and send this process a signal once the run is past these steps."""

    def observe(done, _):
        if done >= steps:
            signal.raise_signal(number)

    return train(config, folder, observer=observe, **keywords)


def checkpoints(folder):
    return sorted((folder / "checkpoints").glob("step-*.safetensors"))


def final_state(folder):
    """The bytes of every tensor in the last checkpoint."""
    _, tensors = read_weights(checkpoints(folder)[-1])
    return {name: tensor.numpy().tobytes() for name, tensor in tensors.items()}


def logged(folder):
    """By tag, the steps of all that the event files hold, with nothing filtered out."""
    steps = {}
    for path in sorted(folder.glob("events.out.*")):
        for event in LegacyEventFileLoader(str(path)).Load():
            for value in event.summary.value:
                steps.setdefault(value.tag, []).append(event.step)
    return steps
