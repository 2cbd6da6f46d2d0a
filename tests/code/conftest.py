import pytest

SHOP = {
    "shop/__init__.py": "",
    "shop/vat.py": "RATE = 0.2\n\n\ndef round_vat(price):\n    return round(price * RATE, 2)\n\n\n"
    "def is_exempt(good):\n    return good == 'book'\n",
    "shop/cart.py": "from shop.vat import round_vat\n\n\nclass Cart:\n    def total(self, price):\n"
    "        return price + round_vat(price)\n",
    "shop/customs.py": "from .vat import is_exempt\n\n\ndef declare(good):\n    return not is_exempt(good)\n",
    "shop/mail.py": '"""Never calls round_vat."""\n\n\ndef send_newsletter(subscriber):\n    return subscriber\n',
    "tests/test_vat.py": "from shop.vat import round_vat\n\n\ndef test_vat():\n    assert round_vat(10) == 2\n",
    "tests/test_cart.py": "from shop.cart import Cart\n\n\ndef test_total():\n    assert Cart().total(10) == 12\n",
    "tests/test_mail.py": "from shop import mail\n\n\ndef test_it():\n    assert mail.send_newsletter('ann')\n",
}


class Project:
    def __init__(self, box, folder):
        self.box, self.folder = box, folder
        self.sh = box.shell(repo=folder)

    def write(self, files):
        for name, text in files.items():
            (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode() if isinstance(text, str) else text)

    def replace(self, name, old, new):
        self.write({name: (self.folder / name).read_text().replace(old, new)})

    def commit(self, message="More"):
        self.bash("git add -A")
        self.box.run("git", "commit", "-qm", message, cwd=self.folder)

    def bash(self, line):
        return self.box.run("bash", "-ec", line, cwd=self.folder).stdout

    def json(self, *words, **options):
        return self.box.json(*words, cwd=self.folder, **options)

    def rows(self, *words, part="files"):
        """Each path with its reason, in their order."""
        return {row["path"]: row["why"] for row in self.json(*words)[part]}

    def listed(self):
        self.json("code", "index")
        return sorted(line.partition("/code/")[2] for line in self.sh("find /code/ -type f").splitlines())


@pytest.fixture
def project(box):
    box.without_models()
    return lambda folder=None: Project(box, folder or box.repo())


@pytest.fixture
def shop(box, project):
    made = project(box.repo("shop"))
    made.write(SHOP)
    made.commit("Open the shop")
    return made
