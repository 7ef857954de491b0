"""Metadata, extras and entry points. The repository root is the package."""

import runpy
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

PACKAGE = "ovos_skill_agent"
ROOT = Path(__file__).parent
SUBPACKAGES = [
    ".".join(marker.parent.relative_to(ROOT).parts)
    for folder in ROOT.glob("*/__init__.py")
    for marker in folder.parent.rglob("__init__.py")
]
TOOLBOXES = runpy.run_path(str(ROOT / "settings" / "toolboxes.py"))["TOOLBOXES"]
PAGE_FILES = ["templates/**/*", "static/*"]
SKILL = [f"ovos-skill-agent.community = {PACKAGE}.skill:AgentSkill"]
LOOPS = {
    "ovos-native-toolcall-loop": "NativeToolCallEngine",
    "ovos-react-loop": "ReActLoopEngine",
    "ovos-plan-execute-loop": "PlanAndExecuteEngine",
    "ovos-reflexion-loop": "ReflexionEngine",
    "ovos-self-ask-loop": "SelfAskEngine",
    "ovos-chain-of-thought-loop": "ChainOfThoughtEngine",
    "ovos-critic-loop": "CRITICEngine",
    "ovos-tree-of-thoughts-loop": "TreeOfThoughtsEngine",
}


class BuildWithoutSetup(build_py):
    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        found = super().find_package_modules(package, package_dir)
        return [entry for entry in found if entry[:2] != (PACKAGE, "setup")]


setup(
    name="ovos-skill-agent",
    version="0.2.0",
    description="A tool-using LLM agent for OpenVoiceOS that speaks as it thinks",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
    package_dir={PACKAGE: ""},
    packages=[PACKAGE, *(f"{PACKAGE}.{name}" for name in SUBPACKAGES)],
    package_data={
        PACKAGE: ["skill.json", "settings*.yaml", "py.typed", "locale/**/*", "skills/*/*"],
        **{f"{PACKAGE}.{name}": ["*.jsonl", "*.txt", *PAGE_FILES] for name in SUBPACKAGES},
    },
    cmdclass={"build_py": BuildWithoutSetup},
    install_requires=[
        "ovos-workshop>=7.0.6",
        "ovos-plugin-manager>=2.2.0",
        "ovos-bus-client>=1.5.0",
        "ovos-utils>=0.8.5",
        "ovos-config>=1.2.2",
        "pydantic>=2.7,<3",
        "pyyaml>=6",
        "beautifulsoup4>=4.10",
        "pygments>=2.13",
        "markdown-it-py>=2.2",
        "httpx2>=2.18,<3",
        "sentence-stream>=1.4,<2",
        "pint>=0.24",
        "python-dateutil>=2.8",
        "astral>=2.2",
        "ovos-number-parser>=0.19.13",
        "regex>=2023.10.3",
        "snowballstemmer>=2.2",
        "rapidfuzz>=3",
        "websocket-client>=1.6",
        "click>=8.1",
        "rich>=13",
        "flask>=3.1,<4",
        "flask-wtf>=1.2",
        "waitress>=3.0.2,<4",
        "segno>=1.6",
    ],
    extras_require={
        "local": [
            "xllamacpp>=2026.10.11549",
            "huggingface_hub>=2.8,<3",
            "gguf>=0.19",
            "numpy>=1.24",
            "sentencepiece>=0.2",
            "threadpoolctl>=3.1",
        ],
        "web": ["ddgs>=9.16"],
        "symbolic": ["sympy>=1.12"],
        "mcp": ["mcp>=2.4,<2.5"],  # its client middleware may change in a minor release
        "hivemind": ["hivemind-plugin-manager>=0.10.0a1"],
    },
    entry_points={
        "console_scripts": [f"ovos-agent = {PACKAGE}.cli.main:main"],
        "opm.skill": SKILL,
        "ovos.plugin.skill": SKILL,
        "opm.pipeline": [f"ovos-agent-pipeline-plugin = {PACKAGE}.plugins.stage:AgentStage"],
        "opm.agents.chat": [
            *(f"{name} = {PACKAGE}.plugins.factory:{cls}Plugin" for name, cls in LOOPS.items()),
            f"ovos-skill-agent-chat = {PACKAGE}.plugins.skill_engine:SkillAgentEngine",
        ],
        "opm.solver.chat": [
            f"ovos-skill-agent-solver = {PACKAGE}.plugins.skill_solver:SkillAgentSolver"
        ],
        "opm.plugin.persona": [f"Sidekick = {PACKAGE}.plugins.persona:PERSONA"],
        "opm.agents.toolbox": [
            f"{name} = {PACKAGE}.plugins.toolboxes:{row.opm_class}"
            for name, row in TOOLBOXES.items()
        ],
        "opm.agents.skill_md": [
            f"{name} = {PACKAGE}.documents.bundled:{name.upper().replace('-', '_')}"
            for name in ("bedtime-story", "dinner-idea", "short-poem")
        ],
        "opm.agents.memory": [
            f"ovos-agents-md-context-plugin = {PACKAGE}.plugins.agents_md:AgentsMDContextManager"
        ],
        "hivemind.agent.protocol": [
            f"hivemind-skill-agent-plugin = {PACKAGE}.plugins.hivemind:SkillAgentProtocol"
        ],
    },
)
