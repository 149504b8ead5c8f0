"""What a release promised is still there, and nothing becomes public by accident."""

import importlib

from released import interface


def test_every_released_name_parameter_flag_and_key_is_kept():
    assert sorted(interface.stored_facts() - interface.current_facts()) == []


def test_whatever_is_public_is_listed():
    unlisted = sorted(interface.current_facts() - interface.stored_facts())
    assert unlisted == [], "If these are meant to be public for good, run 'make interface'."


def test_built_c_libraries_find_their_entry_point():
    """Each library that `litegauge c-api` ever built imports this function by name."""
    assert callable(importlib.import_module("litegauge.compat.c_child").main)
