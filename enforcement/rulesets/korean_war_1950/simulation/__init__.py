"""Plays both sides for `hexreferee simulate`."""
