"""What the installed Shkobba offers to programs, as plain data: names, parameters and flags."""

import dataclasses
import inspect
from importlib import import_module
from pkgutil import resolve_name

import gymnasium
import typer.main

from shkobba_app.cli import build_app

PACKAGES = ("shkobba_env", "shkobba_agents", "shkobba_eval", "shkobba_train")
SHOWN_IN_THE_DOCS = ("shkobba_train.method:Method",)


def parameters(function):
    """Each parameter's name, kind and default. A default is text, and None if there is none."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else _text(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def _text(default):
    is_plain = default is None or isinstance(default, int | float | str | tuple)
    return repr(default) if is_plain else "an object"


def _members(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    ours = [base for base in kind.__mro__ if base.__module__.startswith("shkobba_")]
    names = {name for base in ours for name in vars(base)} | {field.name for field in fields}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def public_names():
    """By dotted name, the parameters of what can be called, and None for the rest."""
    offered = {
        f"{package}.{name}": getattr(import_module(package), name)
        for package in PACKAGES
        for name in import_module(package).__all__
    }
    offered |= {path.replace(":", "."): resolve_name(path) for path in SHOWN_IN_THE_DOCS}
    registered = gymnasium.spec("Shkobba-v0")
    offered["gymnasium.make"] = resolve_name(registered.entry_point)
    offered["gymnasium.make_vec"] = resolve_name(registered.vector_entry_point)
    for name, value in list(offered.items()):
        if inspect.isclass(value):
            offered |= {f"{name}.{each}": getattr(value, each, None) for each in _members(value)}
    return {
        name: parameters(value) if _has_parameters(value) else None
        for name, value in offered.items()
    }


def _has_parameters(value):
    return callable(value) and not (inspect.isclass(value) and issubclass(value, Exception))


def command_flags():
    """By command, its arguments in order and its flags, each with how it is given."""

    def described(parameter):
        return {
            "required": parameter.required,
            "takes_a_value": not getattr(parameter, "is_flag", False),
            "repeats": parameter.multiple or parameter.nargs == -1,
            "default": None if parameter.default is None else str(parameter.default),
        }

    commands = {}
    for name, command in typer.main.get_command(build_app()).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        commands[name] = {f"argument {n}": described(each) for n, each in enumerate(arguments, 1)}
        for option in command.params:
            if option not in arguments:
                commands[name] |= dict.fromkeys(option.opts, described(option))
    return commands
