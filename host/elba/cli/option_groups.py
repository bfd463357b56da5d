"""Lets several commands share a set of options, which reach each of them as one object."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

Command = Callable[..., None]


def keyword(name: str, kind: object, option: object, default: object = None) -> inspect.Parameter:
    """A parameter as typer wants it; `option` is a typer.Option."""
    annotation = Annotated[kind, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def with_group(
    command: Command, name: str, options: Sequence[inspect.Parameter], gather: Callable[..., object]
) -> Command:
    """`command` with `options` in place of its parameter `name`, which receives `gather(**their values)`.

    An option that the command declares itself stays as it is, and its value goes to both.
    """
    own = dict(inspect.signature(command, eval_str=True).parameters)
    del own[name]

    @functools.wraps(command)
    def grouped(**values: Any) -> None:
        group = gather(**{option.name: values[option.name] for option in options if option.name in values})
        command(**{key: value for key, value in values.items() if key in own}, **{name: group})

    parameters = [*own.values(), *(option for option in options if option.name not in own)]
    grouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return grouped
