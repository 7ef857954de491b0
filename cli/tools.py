"""`tools` and `call`: the tools by themselves. Neither loads a model unless a tool asks for it."""

import json
import textwrap

import click

from ovos_skill_agent.cli.confirming import Confirmer
from ovos_skill_agent.cli.options import BadInput, json_option, yes_option
from ovos_skill_agent.cli.session import open_agent
from ovos_skill_agent.cli.terminal import show, show_json, tell


@click.command()
@json_option
def tools(as_json: bool) -> None:
    """List the tools that the settings switch on."""
    with open_agent(with_brain=False) as (agent, _):
        found = agent.tools()
    if as_json:
        fields = ("name", "description", "toolbox")
        show_json([{field: getattr(tool, field) for field in fields} for tool in found])
        return
    for toolbox in dict.fromkeys(tool.toolbox for tool in found):
        show(toolbox)
        for tool in (tool for tool in found if tool.toolbox == toolbox):
            arguments = ", ".join(tool.parameters.get("properties", {}))
            show(f"  {tool.name}({arguments}){' [acts]' if tool.acts else ''}")
            show(textwrap.indent(textwrap.fill(tool.description, 74), " " * 6))


@click.command()
@click.argument("tool")
@click.argument("text", metavar="JSON", default="{}")
@yes_option
def call(tool: str, text: str, yes: bool) -> None:
    """Run TOOL with the arguments in JSON, and print its result as JSON."""
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the arguments are not JSON: {error}") from None
    if not isinstance(arguments, dict):
        raise BadInput('the arguments must be a JSON object, such as {"expression": "6*7"}')
    with open_agent(with_brain=False) as (agent, asker):
        outcome = agent.call(tool, arguments, asker, Confirmer(yes, asker.lang, has_turns=False))
    result = outcome.result
    show_json({"error": outcome.error} if outcome.error and result is None else result)
    if outcome.error:
        tell(f"Error: {outcome.error}")
    unsuccessful = isinstance(result, dict) and result.get("success") is False
    raise SystemExit(1 if outcome.error or unsuccessful else 0)
