# Generated from settings/model.py by `python scripts/settings_docs.py`.
skillMetadata:
  sections:
  - name: Brain
    fields:
    - name: brain
      type: text
      label: auto, openai (any OpenAI-compatible server), ollama (on this machine, unless api_url is set),
        local, none, or the id of an OPM chat plugin. auto takes openai if api_url is set, else local
        if that extra is installed. local downloads a gigabyte or more, once.
      value: auto
    - name: api_url
      type: text
      label: The server's address, such as http://127.0.0.1:11434/v1.
      value: ''
    - name: api_key
      type: password
      label: The server's key; enter it after the address. If empty, OVOS_AGENT_API_KEY is read.
      value: ''
    - name: model
      type: text
      label: The model's name on the server. If empty, the first that it lists; OpenAI needs a name.
      value: ''
    - name: model_size
      type: select
      label: small or capable, for a server's model. A small one is shown fewer tools and less history,
        and gets hints. auto takes capable unless the server shows otherwise.
      options: auto|auto;small|small;capable|capable
      value: auto
    - name: local_model
      type: text
      label: HuggingFaceTB/SmolLM3-3B, HuggingFaceTB/SmolLM2-1.7B-Instruct, a Hugging Face repository
        of GGUF files, repository:file, or the path of a GGUF file. If empty, the first with 6 GB of memory
        or more, else the second. A device that has only the second keeps it.
      value: ''
    - name: backup_brains
      type: text
      label: Tried in order when the brain fails. Each is a brain value, an address, or {brain, api_url,
        api_key, model, model_size}. No key is inherited.
      value: ''
    - name: tool_calling
      type: select
      label: 'How the model calls tools: native, constrained or text. auto finds one that works.'
      options: auto|auto;native|native;constrained|constrained;text|text
      value: auto
    - name: reasoning
      type: checkbox
      label: Let a reasoning model think before it answers. That takes longer.
      value: 'false'
  - name: Agent
    fields:
    - name: loop
      type: select
      label: The id of a loop. auto is ovos-native-toolcall-loop, the fastest.
      options: auto|auto;ovos-native-toolcall-loop|ovos-native-toolcall-loop;ovos-react-loop|ovos-react-loop;ovos-plan-execute-loop|ovos-plan-execute-loop;ovos-reflexion-loop|ovos-reflexion-loop;ovos-self-ask-loop|ovos-self-ask-loop;ovos-chain-of-thought-loop|ovos-chain-of-thought-loop;ovos-critic-loop|ovos-critic-loop;ovos-tree-of-thoughts-loop|ovos-tree-of-thoughts-loop
      value: auto
    - name: toolboxes
      type: text
      label: Toolbox ids with true or false, on top of the defaults; or a list of exactly the ids to use.
      value: '{"ovos-math-tools": true, "ovos-clock-tools": true, "ovos-skill-md-toolbox": true, "ovos-memory-tools":
        true, "ovos-device-tools": true, "ovos-later-tools": true, "ovos-mcp-tools": true}'
    - name: system_prompt
      type: text
      label: Added to the built-in instructions.
      value: ''
    - name: when_unsure
      type: select
      label: 'When the model is unsure of a fact: say_so; look_up, with the device''s knowledge skills,
        and web search if it is on; or backup, which asks the next brain.'
      options: say_so|say_so;look_up|look_up;backup|backup
      value: say_so
    - name: max_iterations
      type: number
      label: Rounds of tool calls for one question.
      value: '10'
    - name: timeout
      type: number
      label: Seconds without progress from a brain or a tool before giving up.
      value: '60'
  - name: Conversation
    fields:
    - name: context_ttl
      type: number
      label: Idle seconds until a conversation is forgotten.
      value: '120'
    - name: fallback_enabled
      type: checkbox
      label: Answer what no other skill understands.
      value: 'true'
    - name: fallback_priority
      type: number
      label: The place among fallback skills; lower numbers are asked first.
      value: '85'
  - name: Permissions
    fields:
    - name: confirm_actions
      type: checkbox
      label: Ask before an act such as unlocking a door, writing a file or running a command, unless its
        tool is trusted. A lamp, a list or one memory needs no yes. If off, doors open unasked too. Either
        way it asks after outside text, and about what was not plainly asked for.
      value: 'true'
    - name: trusted_tools
      type: text
      label: Ids of tools, toolboxes and skills that may act without asking.
      value: ovos-skill-alerts.openvoiceos, ovos-skill-date-time.openvoiceos, ovos-skill-weather.openvoiceos,
        ovos-skill-volume.openvoiceos, ovos-skill-wikipedia.openvoiceos, ovos-skill-ddg.openvoiceos, ovos-skill-wolfie.openvoiceos,
        ovos-skill-wordnet.openvoiceos, ovos.common_play, common_query.openvoiceos
    - name: trusted_sessions
      type: text
      label: Sessions, besides default, that may use files, the shell, memories and MCP tools.
      value: ''
    - name: mcp_for_remote
      type: checkbox
      label: Offer the tools of MCP servers to every session and persona, trusted or not.
      value: 'false'
    - name: bus_toolboxes
      type: text
      label: Toolboxes that any client of the bus may call, unasked.
      value: ovos-math-tools, ovos-clock-tools
    - name: files_root
      type: text
      label: The only folder that the file tools reach. If empty, a folder of the skill's own; another
        needs system access.
      value: ''
    - name: allow_write
      type: checkbox
      label: Let the file tools write.
      value: 'true'
    - name: allow_shell
      type: checkbox
      label: Let the shell tool run commands. Needs system access.
      value: 'false'
    - name: allowed_commands
      type: text
      label: The programs that the shell tool may run. With none listed, none runs; * allows all.
      value: ''
  - name: Home
    fields:
    - name: home_url
      type: text
      label: Home Assistant's address, such as http://homeassistant.local:8123. It switches ovos-home-tools
        on.
      value: ''
    - name: home_token
      type: password
      label: An administrator's long-lived access token for Home Assistant; enter it after the address.
        If empty, OVOS_AGENT_HOME_TOKEN is read.
      value: ''
    - name: rooms
      type: text
      label: Session or site ids, each with the Home Assistant area that it stands in. A remote session
        that is listed may use the home.
      value: '{}'
  - name: Extensions
    fields:
    - name: searxng_url
      type: text
      label: Search the web through this SearXNG server instead of ddgs.
      value: ''
    - name: context_plugin
      type: text
      label: The id of an opm.agents.memory plugin.
      value: ''
    - name: summarizer
      type: text
      label: The id of an opm.agents.summarizer plugin, to shorten long tool results.
      value: ''
    - name: skill_md_paths
      type: text
      label: SKILL.md files, or folders that hold them.
      value: ''
    - name: agents_md_paths
      type: text
      label: AGENTS.md files, or folders that hold them. A file not named *.md needs system access.
      value: ''
    - name: include_sections
      type: text
      label: The headings of AGENTS.md to use. If empty, all.
      value: ''
    - name: mcp_servers
      type: text
      label: 'MCP servers: name to {command, args, env} or {url, headers}. A command needs system access.'
      value: '{}'
  - name: Page
    fields:
    - name: page_port
      type: number
      label: The port of the agent's own page. 0 switches it off.
      value: '8765'
    - name: page_host
      type: text
      label: The one address at which the page listens, such as 127.0.0.1. If empty, all.
      value: ''
