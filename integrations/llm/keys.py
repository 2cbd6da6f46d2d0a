"""Providers' keys: in the OS keychain or, without one, in a file that only the user can read.

The file also names the keys that are in the keychain. So listing keys never unlocks the keychain, and `keyring`
is not even imported for a user who has put nothing there.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dhee.integrations.llm import table
from dhee.integrations.llm.table import Provider
from dhee.store.errors import Invalid, UsageError
from dhee.store.host_files import alone, replace
from dhee.store.settings import Home
from dhee.store.text import suggestion

FILE_NAME = "keys.json"
KEYCHAIN, FILE = "keychain", "file"

_Entries = dict[str, str | None]  # by provider; None stands for a key in the keychain


def stored(home: Home) -> dict[str, str]:
    """Where each provider's stored key is."""
    return {name: KEYCHAIN if key is None else FILE for name, key in sorted(_read(home).items())}


def source(home: Home, provider: Provider) -> str | None:
    """Where `find` would take the key from: the keychain, the file, or a variable by its name."""
    return stored(home).get(provider.name) or (provider.key_variable if _in_environment(provider) else None)


def sources(home: Home) -> dict[str, str]:
    """The source of each key that is set, by provider."""
    found = {name: where for name, provider in table.PROVIDERS.items() if (where := source(home, provider))}
    own = {table.OWN_EMBEDDER: table.EMBEDDER_KEY} if os.environ.get(table.EMBEDDER_KEY) else {}
    return dict(sorted((found | stored(home) | own).items()))


def require_provider(home: Home, name: str) -> None:
    if name not in table.PROVIDERS and name not in (names := [*table.for_llms(home.settings()), table.OWN_EMBEDDER]):
        advice = suggestion(name, names) or f"; use one of {', '.join(names)}, or give yours a base URL in [llm_urls]"
        raise UsageError(f"there is no such provider{advice}")


def find(home: Home, provider: Provider) -> str:
    """A provider's key, or "" if it needs none. A stored key wins, since the variable may be another program's."""
    entries, name = _read(home), provider.name
    if name in entries:
        return checked(entries[name] or _from_keychain(home, name), f"the stored key for {name}")
    if key := _in_environment(provider):
        return checked(key, provider.key_variable)
    if provider.key_variable:
        raise Invalid(f"{name} needs a key; run `dhee key set {name}`, or set {provider.key_variable}")
    return ""


def checked(key: str, what: str) -> str:
    # An HTTP library quotes, in its error, a header that it cannot send.
    if not re.fullmatch(r"[!-~]{1,8192}", key := key.strip()):
        raise Invalid(f"{what} is not one word of ASCII characters; give the key alone")
    return key


def save(home: Home, name: str, key: str) -> str:
    """Store a key, and return where it went: KEYCHAIN or FILE."""
    key = checked(key, "the key")
    with _editing(home) as entries:
        if _into_keychain(home, name, key):
            entries[name] = None
            return KEYCHAIN
        entries[name] = key
        return FILE


def remove(home: Home, name: str) -> bool:
    """Stop using a key and delete it. Returns False if the keychain would not delete it."""
    with _editing(home) as entries:
        if name not in entries:
            raise Invalid("no key is stored under that name; `dhee key list` shows those that are")
        return entries.pop(name) is not None or _out_of_keychain(home, name)


def service(home: Home) -> str:
    """The keychain's service name for this data folder. Each folder has keys of its own."""
    return f"dhee:{os.path.realpath(home.data)}"


def _in_environment(provider: Provider) -> str:
    return os.environ.get(provider.key_variable, "").strip()


# Each of keyring's backends fails with its own library's errors, so the next three catch them all.
def _into_keychain(home: Home, name: str, key: str) -> bool:
    import keyring

    with suppress(Exception):
        backend = keyring.get_keyring()
        if backend.priority >= 1:  # Lower backends store nothing, or store plain text.
            backend.set_password(service(home), name, key)
            return backend.get_password(service(home), name) == key
    return False


def _from_keychain(home: Home, name: str) -> str:
    import keyring

    with suppress(Exception):
        if key := keyring.get_password(service(home), name):
            return key
    raise Invalid(f"the keychain does not give the key for {name}; unlock it, or run `dhee key set {name}` again")


def _out_of_keychain(home: Home, name: str) -> bool:
    import keyring

    with suppress(Exception):
        if keyring.get_keyring().priority >= 1:
            if keyring.get_password(service(home), name) is not None:
                keyring.delete_password(service(home), name)
            return True
    return False


def _read(home: Home) -> _Entries:
    path = home.file(FILE_NAME)
    try:
        with open(path, "rb") as file:
            entries = json.load(file)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from error
    except ValueError:
        entries = None
    if not isinstance(entries, dict) or not all(isinstance(key, str | None) for key in entries.values()):
        raise Invalid(f"{path} is damaged; remove it, and store the keys again with `dhee key set`")
    return entries


@contextmanager
def _editing(home: Home) -> Iterator[_Entries]:
    with alone(home.file(f"{FILE_NAME}.lock")):
        entries = _read(home)
        yield entries
        replace(home.file(FILE_NAME), json.dumps(entries, indent=1).encode(), 0o600)
