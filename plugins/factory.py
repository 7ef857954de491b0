"""The eight loops as chat engines.

Entry points name the empty subclasses at the end. They are fixed when the package is installed,
and this way the classes behind them can move.
"""

from ovos_skill_agent.plugins.engine import AgenticLoopEngine


class NativeToolCallEngine(AgenticLoopEngine):
    loop_id = "ovos-native-toolcall-loop"


class ReActLoopEngine(AgenticLoopEngine):
    loop_id = "ovos-react-loop"


class PlanAndExecuteEngine(AgenticLoopEngine):
    loop_id = "ovos-plan-execute-loop"


class ReflexionEngine(AgenticLoopEngine):
    loop_id = "ovos-reflexion-loop"


class SelfAskEngine(AgenticLoopEngine):
    loop_id = "ovos-self-ask-loop"


class ChainOfThoughtEngine(AgenticLoopEngine):
    loop_id = "ovos-chain-of-thought-loop"


class CRITICEngine(AgenticLoopEngine):
    loop_id = "ovos-critic-loop"


class TreeOfThoughtsEngine(AgenticLoopEngine):
    loop_id = "ovos-tree-of-thoughts-loop"


class NativeToolCallEnginePlugin(NativeToolCallEngine): ...


class ReActLoopEnginePlugin(ReActLoopEngine): ...


class PlanAndExecuteEnginePlugin(PlanAndExecuteEngine): ...


class ReflexionEnginePlugin(ReflexionEngine): ...


class SelfAskEnginePlugin(SelfAskEngine): ...


class ChainOfThoughtEnginePlugin(ChainOfThoughtEngine): ...


class CRITICEnginePlugin(CRITICEngine): ...


class TreeOfThoughtsEnginePlugin(TreeOfThoughtsEngine): ...
