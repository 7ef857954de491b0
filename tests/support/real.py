"""A test that lacks a real part skips on a user's machine and fails in CI."""

import os
import time

import pytest


def require(present, reason):
    if present:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI must have every real part: {reason}")
    pytest.skip(reason)


def eventually(condition, timeout=60):
    """The first true value of `condition`. The timeout only ends a test that would hang."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {timeout} s"
        time.sleep(0.02)
    return value
