from support.frozen import desk  # noqa: F401
