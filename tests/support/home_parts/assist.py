"""The owner's own sentences, and a dry run that can be watched, held up or taken away."""

import asyncio
import json
from pathlib import Path

from homeassistant.components import frontend, websocket_api
from homeassistant.components.conversation.agent_manager import get_agent_manager
from homeassistant.setup import async_setup_component

DEBUG = "conversation/agent/homeassistant/debug"
ran, heard, holding = [], [], asyncio.Event()


async def set_up(house, triggers, custom):
    """`triggers` has each template's answer, and `custom` is a file of custom sentences."""
    hass = house.hass
    folder = Path(hass.config.path("custom_sentences", "en"))
    folder.mkdir(parents=True)
    (folder / "own.yaml").write_text(json.dumps(custom))
    hass.bus.async_listen("owner", lambda event: ran.append(event.data["sentence"]))
    automations = [
        {
            "triggers": {"trigger": "conversation", "command": template},
            "actions": [{"event": "owner", "event_data": {"sentence": "{{ trigger.sentence }}"}}]
            + [{"set_conversation_response": answer}] * bool(answer),
        }
        for template, answer in triggers.items()
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})
    websocket_api.async_register_command(hass, frontend.websocket_get_translations)
    agent = get_agent_manager(hass).default_agent
    await agent.async_reload()
    recognize = agent.async_debug_recognize

    async def watched(said):
        heard.append(said.text)
        await holding.wait()
        return await recognize(said)

    agent.async_debug_recognize = watched
    holding.set()


async def add_intent_script(house, intent, speech):
    config = {"intent_script": {intent: {"speech": {"text": speech}}}}
    assert await async_setup_component(house.hass, "intent_script", config)


async def take(house):
    """What ran, and what the dry run was given, since the last time."""
    await house.hass.async_block_till_done() if holding.is_set() else None
    found = {"ran": ran[:], "heard": heard[:]}
    ran.clear(), heard.clear()
    return found


async def hold(house, is_held):
    holding.clear() if is_held else holding.set()


async def swap(house):
    """Takes the dry run away, or brings it back."""
    commands = house.hass.data["websocket_api"]
    old, new = (DEBUG, "gone") if DEBUG in commands else ("gone", DEBUG)
    commands[new] = commands.pop(old)
