"""Make a Tool from a typed function with a docstring."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_type_hints

from pydantic import BaseModel, ValidationError, create_model

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import (
    Arguments,
    Models,
    Risk,
    Teaching,
    Tool,
    ToolContext,
    Wording,
)

_GROUPS: dict[str, Any] = {"risk": Risk, "wording": Wording, "teaching": Teaching}


def tool(function: Callable[..., Any], *, acts: bool, **traits: Any) -> Tool:
    """`traits` are fields of Tool or its groups. A parameter of type ToolContext is filled in."""
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    context_names = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in hints:
            raise TypeError(f"{function.__name__}: the parameter {name} has no type")
        if hints[name] is ToolContext:
            context_names.append(name)
        else:
            required = parameter.default is parameter.empty
            fields[name] = (hints[name], ... if required else parameter.default)
    if not function.__doc__ and "description" not in traits:
        raise TypeError(f"{function.__name__} has no docstring to describe it to the model")
    model = create_model(function.__name__.title().replace("_", "") + "Arguments", **fields)

    def run(arguments: Arguments, context: ToolContext) -> Any:
        try:
            checked = model.model_validate(arguments)
        except ValidationError as error:
            raise ToolError(explain(error)) from None
        return function(**dict(checked), **dict.fromkeys(context_names, context))

    output = hints.get("return")
    defaults = {
        "name": function.__name__,
        "description": " ".join((function.__doc__ or "").split()),
        "parameters": model.model_json_schema(),
        "models": Models(model, output if _is_model(output) else None),
    }
    for group, kind in _GROUPS.items():
        given = {name: traits.pop(name) for name in vars(kind()) if name in traits}
        traits[group] = replace(traits.get(group, kind()), **given)
    return Tool(run=run, acts=acts, **(defaults | traits))


def explain(error: ValidationError) -> str:
    """Pydantic's findings without its links, and without the values, which may be secret."""
    return "; ".join(
        f"{'.'.join(map(str, finding['loc']))}: {finding['msg']}" for finding in error.errors()
    )


def _is_model(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, BaseModel)
