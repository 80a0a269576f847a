"""Audits logs of modules that hexreferee did not build. Such logs show moves, but never what was meant."""
