"""The settings of the paper's algorithm, as options for every command that can run it."""

import inspect
from dataclasses import Field, fields

import typer

from elba.cli.option_groups import Command, keyword, with_group
from elba.reference.settings import PaperSettings

_SWITCHES = {"log_input": "--log-input/--raw-input", "veto": "--veto/--no-veto"}


def takes_paper_settings(command: Command) -> Command:
    """Puts an option for each setting in the place of the command's `paper: PaperSettings` parameter."""
    return with_group(
        command, "paper", [_option(setting) for setting in fields(PaperSettings)], PaperSettings
    )


def _option(setting: Field[object]) -> inspect.Parameter:
    option = typer.Option(
        _SWITCHES.get(setting.name, "--" + setting.name.replace("_", "-")),
        help=setting.metadata["help"],
        rich_help_panel="The paper's algorithm",
    )
    return keyword(setting.name, setting.type, option, setting.default)
