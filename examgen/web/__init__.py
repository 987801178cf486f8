"""Practice and hand-in through the browser."""

from examgen.web.app import create_app

__all__ = ["create_app"]
