"""`ovos-agent page`: a link that pairs a browser, and the page itself if no skill serves it."""

import threading
from contextlib import ExitStack, closing, suppress
from typing import Any

import click

from ovos_skill_agent.cli.options import BadInput, given
from ovos_skill_agent.cli.session import device_asker
from ovos_skill_agent.cli.terminal import only_results, show, tell
from ovos_skill_agent.places import settings_file
from ovos_skill_agent.settings import parse_settings


@click.command()
@click.option("--host", default="", help="Listen only at this address. Default: page_host.")
@click.option("--port", type=click.IntRange(0, 65535), help="0 is any. Default: page_port.")
def page(host: str, port: int | None) -> None:
    """Print a link that pairs one browser with the agent's page, once.

    If no skill is running, serve the page until Ctrl-C.
    """
    if given("--settings") or given("--set"):
        raise BadInput("the page changes the skill's own settings.json: drop --settings and --set")
    with only_results(), ExitStack() as stack, suppress(KeyboardInterrupt):
        # Only here, since they bring in OVOS, which no other command should wait for.
        from ovos_skill_agent.page.addresses import any_free_port
        from ovos_skill_agent.page.desk import Desk, own_pairings
        from ovos_skill_agent.page.keeper import Duty, PageKeeper, PageUnserved, invite
        from ovos_skill_agent.voice.agents import Agents
        from ovos_skill_agent.voice.journal import Journal
        from ovos_skill_agent.voice.settings_keeper import SettingsKeeper

        host, asker = host.strip().strip("[]"), device_asker()
        port = any_free_port() if port == 0 else port or 0
        duty = stack.enter_context(closing(Duty()))
        try:
            is_alone = duty.take()
        except OSError as error:
            raise BadInput(f"{settings_file().parent}: {error.strerror}") from None
        if is_alone:
            agents = stack.enter_context(closing(Agents(None)))

            def apply(raw: dict[str, Any], system_access: bool) -> None:
                # A look at the page must not download a model that nobody has chosen.
                settings, _ = parse_settings(raw)
                is_chosen = settings.brain != "auto" or settings.api_url
                agents.apply(raw, system_access, asker if is_chosen else None)

            # The status in the file stays the skill's, which may start at any moment.
            keeper = SettingsKeeper(settings_file(), apply, agents.status, writes_notes=False)
            stack.enter_context(closing(keeper)).start()
            desk = Desk(agents, keeper, Journal(), lambda: asker)
            stack.enter_context(closing(PageKeeper(desk, duty, (host, port)))).start()
        try:
            show(invite(own_pairings(), host, port).link)
        except PageUnserved as error:
            raise BadInput(str(error)) from None
        tell("Open it within five minutes. It pairs one browser, once.")
        if is_alone:
            tell("No skill is running, so this command serves the page. Ctrl-C ends it.")
            threading.Event().wait()
