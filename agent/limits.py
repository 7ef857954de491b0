"""Every bound on a turn, each well above real use. docs/security.md lists them."""

QUESTION_CHARS = 8_000
TURNS_AT_ONCE = 64
SESSIONS = 1_000
HISTORY_TURNS = 20
HISTORY_CHARS = 16_000
REPLY_CHARS = 32_000
REASONING_CHARS = 200_000
TOOL_RESULT_CHARS = 4_000
SUMMARY_INPUT_CHARS = 50_000
CALLS_PER_REPLY = 16
BRAIN_REQUESTS_PER_TURN = 200
REPEATED_ROUNDS = 2
ABANDONED_THREADS = 8
WORK_SECONDS = 3_600
"""For one request or tool call, however much progress it reports."""
