"""The log file. An unexpected error leaves its traceback there, and the user sees only one line."""

import logging
import logging.handlers
import os
from contextlib import suppress

from dhee.store.settings import LOG, Home
from dhee.store.text import shorten


def write_to(home: Home) -> None:
    logger = logging.getLogger("dhee")
    logger.propagate = logging.raiseExceptions = False
    logger.handlers = [logging.NullHandler()]
    with suppress(OSError):
        os.makedirs(home.data, mode=0o700, exist_ok=True)
        handler = logging.handlers.RotatingFileHandler(
            home.file(LOG), maxBytes=1 << 20, backupCount=1, encoding="utf-8", errors="replace", delay=True
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        logger.addHandler(handler)


def record(home: Home, error: BaseException) -> str:
    """Log `error`, and return the line to show the user."""
    if not logging.getLogger("dhee").handlers:
        write_to(home)
    logging.getLogger("dhee").error("unexpected error", exc_info=error)
    what = f"{type(error).__name__}: {shorten(str(error), 200)}"
    return f"unexpected error ({what}); the details are in {home.file(LOG)}"
