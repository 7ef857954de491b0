from ovos_skill_agent.brains.backend import Backend


class LocalBackend(Backend):
    def __init__(self, model: str) -> None:
        self.model = model
