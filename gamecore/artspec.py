"""What art.toml may hold: how a game looks. No verdict depends on any of it."""

from msgspec import Struct


class ArtSpec(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    hex_size: int = 104
    """Pixels between neighbouring hex centres."""
    counter_size: int = 75
