"""Progress bars, our own and those of the Hugging Face client."""


def prepare() -> None:
    """By default tqdm starts a thread, and from Python 3.14 a process that complains when ours exits in a hurry."""
    import threading

    from tqdm import tqdm

    tqdm.monitor_interval = 0
    if not hasattr(tqdm, "_lock"):
        tqdm.set_lock(threading.RLock())
