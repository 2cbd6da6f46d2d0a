"""The program that runs one sleep for the idle daemon, and logs what that did."""

import logging
import os
import sys

from dhee.integrations import logs
from dhee.integrations.access import Access
from dhee.memory.sleep import cycle
from dhee.memory.sleep.verbs import summary
from dhee.store.settings import Home


def main(home: Home) -> None:
    os.nice(10)
    logs.write_to(home)
    log = logging.getLogger("dhee.sleep")
    log.setLevel(logging.INFO)
    access = Access("daemon", home=home)
    try:
        report = cycle.sleep(access.memory(), unattended=True)
        for notice in report["notices"]:
            log.info("%s", notice)
        if report["replayed"] or report["changes"]:
            log.info("%s", summary(report))
    except Exception as error:  # noqa: BLE001
        logs.record(home, error)
    access.close()


if __name__ == "__main__":
    main(Home(*sys.argv[1:]))
