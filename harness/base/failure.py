"""The exception behind the verdict ``error``."""


class SideFailure(Exception):
    """A side failed, timed out, is missing, or returned nothing that can be compared."""
