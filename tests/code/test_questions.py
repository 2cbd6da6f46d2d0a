"""`impact`, `locate`, cards and commits."""

import pytest
from agents import Agent


def test_impact_names_users_and_tests_with_their_reasons(shop):
    told = shop.sh("impact shop/vat.py")

    assert "  shop/cart.py  imports `round_vat`" in told and "  shop/customs.py  imports `is_exempt`" in told
    assert "Run these first:\n  tests/test_vat.py  imports `round_vat`" in told and "safe" not in told


@pytest.mark.parametrize("symbol", ["is_exempt", "vat.is_exempt", "shop/vat.py:is_exempt", "is_exempt()"])
def test_the_users_of_a_symbol_come_first(shop, symbol):
    assert next(iter(shop.rows("impact", symbol))) == "shop/customs.py"


@pytest.mark.parametrize(
    ("old", "new", "user"),
    [
        ("'book'", "'map'", "shop/customs.py"),
        (", 2)", ", 3)", "shop/cart.py"),
        ("def is_exempt", "def is_free", "shop/customs.py"),
        ("def round_vat", "def rounded", "shop/cart.py"),
    ],
)
def test_with_no_argument_it_follows_the_uncommitted_change(shop, old, new, user):
    assert "nothing is uncommitted" in shop.sh.run("impact").stderr

    shop.replace("shop/vat.py", old, new)

    assert next(iter(shop.rows("impact"))) == user


def test_a_removed_file_still_has_its_users(shop):
    shop.bash("rm shop/cart.py")

    for words in ([], ["shop/cart.py"]):
        assert next(iter(shop.rows("impact", *words, part="tests").items()))[0] == "tests/test_cart.py"


def test_history_ties_files_of_any_language_through_a_rename(shop):
    for number in range(3):
        shop.write({"app/Till.kt": f"val a = {number}\n", "native/drawer.zig": f"const b = {number};\n"})
        shop.commit()
    shop.bash("git mv app/Till.kt app/Register.kt")
    shop.commit("Call it a register, as the staff do")

    assert shop.rows("impact", "app/Register.kt")["native/drawer.zig"] == "changed together in 3 of 4 commits"
    hit = shop.json("recall", "why was Till renamed")["results"][0]
    assert hit["kind"] == "commit" and "as the staff do" in hit["memory"]
    assert "- app/Till.kt → app/Register.kt" in shop.sh(f"cat {hit['path']}")


def test_a_path_may_be_given_from_where_the_caller_stands(box, shop):
    wanted = shop.json("impact", "shop/vat.py")

    for path in ("vat.py", "./vat.py", "shop/vat.py", shop.folder / "shop/vat.py", "/code/shop/vat.py"):
        assert box.json("impact", path, cwd=shop.folder / "shop") == wanted


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("impact vat.py", "did you mean shop/vat.py?"),
        ("impact /etc/passwd", "no such file or symbol"),
        ("impact --limit 0 shop/vat.py", "1 or more"),
        ("locate ' '", "empty"),
        ("cat /symbols/nothing", "No such file"),
        ("echo x > /code/shop/vat.py", "a fixed part"),
        ("verify", "dhee verify"),
    ],
)
def test_a_mistake_is_named(shop, line, cause):
    assert cause in shop.sh.fails(line)


def test_outside_git_it_says_so(sh):
    assert "not in a git repository" in sh.fails("impact x") and "not in a git repository" in sh.fails("locate x")


def test_locate_finds_by_words_names_paths_and_past_commits(shop):
    shop.replace("shop/customs.py", "not ", "")
    shop.commit("Parcels to Norway were held at the border")

    def first(task):
        return next(iter(shop.rows("locate", task).items()))

    assert first("subscribers get two newsletters")[0] == "shop/mail.py"
    assert first("Make `round_vat` round up") == ("shop/vat.py", "defines `round_vat`")
    assert first("add a case to test_cart.py") == ("tests/test_cart.py", "the task names it")
    assert first("a parcel is held at the border again")[0] == "shop/customs.py"
    assert shop.rows("locate", "xylophone") == {}


def test_a_symbol_is_not_used_by_a_comment(shop):
    told = shop.sh("cat /symbols/round_vat")

    assert "- shop/vat.py:4  function round_vat" in told and "- shop/cart.py:1  imports `round_vat`" in told
    assert "mail" not in told


def test_a_card_joins_the_code_and_the_memory(box, shop):
    shop.sh("remember 'Prices in shop/vat.py are in euros'; propose 'A candidate about vat.py'")
    agent = Agent(box, shop.folder)
    agent.ask("fix the rounding of taxes")
    agent.fail("pytest", "shop/vat.py:5: in round_vat\nE   TypeError: no number\n1 failed in 0.1s")
    agent.call("Edit", file_path=str(shop.folder / "shop/vat.py"))
    agent.run("pytest", "3 passed in 0.1s")
    agent.stop("Taxes are now rounded to whole cents in every case.")

    card = shop.sh("cat /code/shop/vat.py")

    for part in ("- round_vat (line 4)", "- shop/cart.py  imports `round_vat`", "- Tester  1 of", "Open the shop"):
        assert part in card
    assert "TypeError: no number" in card and "mended: `pytest` passed after changes to shop/vat.py" in card
    assert "fix-the-rounding-of-taxes" in card and "are in euros" in card and "candidate" not in card
    assert "return" not in card and "euros" not in shop.sh("cat /code/shop/cart.py")


def test_grep_does_not_enter_the_index(shop):
    assert "round_vat" in shop.sh("cat /code/shop/vat.py") and shop.sh.run("grep -r round_vat /").stdout == ""


def test_the_mount_shows_each_caller_its_own_checkout(box, shop, project, mount):
    other = project()
    other.write({"main.go": "package main\n\nfunc Serve() {}\n"})
    for each in (shop, other):
        each.json("code", "index")

    assert shop.bash(f"timeout 20 ls {mount}/code/") == "shop\ntests\n"
    assert "- Serve (line 3)" in other.bash(f"timeout 20 cat {mount}/code/main.go")
    assert "shop/cart.py:1" in shop.bash(f"timeout 20 cat {mount}/symbols/round_vat")
    shop.replace("shop/vat.py", "is_exempt", "is_free")
    assert "- is_free (line 8)" in shop.bash(f"timeout 20 cat {mount}/code/shop/vat.py")


def test_a_source_that_is_named_like_a_test_is_not_run(shop):
    uses = "from shop.vat import round_vat\n"
    shop.write(
        {"shop/tests.py": uses + "def test_odd(n): return n % 2\n", "till/tests.py": uses + "assert round_vat\n"}
    )

    tests = shop.rows("impact", "round_vat", part="tests")

    assert "till/tests.py" in tests and "shop/tests.py" not in tests


def test_it_says_when_a_name_has_several_definitions(shop):
    shop.write({"till/vat.py": "def round_vat(): pass\n"})

    assert "2 files define round_vat" in shop.sh.run("impact round_vat").stderr


def test_a_failure_is_not_mended_by_another_check(box, shop):
    agent = Agent(box, shop.folder)
    agent.ask("fix the rounding of taxes")
    agent.edit("shop/vat.py")
    agent.fail("ruff check && pytest", "shop/vat.py:5:1: F821 Undefined name\nFound 1 error.")
    agent.run("pytest", "3 passed in 0.1s")
    agent.stop("Taxes are now rounded to whole cents in every case.")

    assert "not seen to pass since" in shop.sh("cat /code/shop/vat.py")


def test_a_method_is_not_the_function_of_its_name(shop):
    shop.write(
        {"shop/sums.py": "def total(): pass\n", "pay.py": "from shop.cart import Cart\nfrom shop.sums import total\n"}
    )

    assert "pay.py" not in shop.sh("cat /symbols/Cart.total") and "pay.py" in shop.sh("cat /symbols/sums.total")
