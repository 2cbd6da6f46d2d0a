"""Work belongs where its files are."""

TASK, REPORT = "Rotate the dataroom links", "Half of the links are rotated."


def test_work_after_a_cd_is_the_other_repositorys(box, app, agent, webhooks):
    webhooks.folder = other = box.repo("other")

    webhooks.turn(TASK, REPORT, "links.py")

    there, here = agent(other).start(), agent().start()
    assert TASK in there and "webhook" not in there
    assert "webhook" in here and TASK not in here


def test_an_agent_above_several_repositories_files_each_piece_with_its_own(box, app, agent):
    shop, bank = box.repo("work/shop"), box.repo("work/bank")
    above = agent(shop.parent)

    above.turn(TASK, REPORT, "bank/links.py")
    above.turn("Round the VAT half-even", "The cart rounds half-even now.", "shop/cart.py")

    in_bank, in_shop, both = (agent(folder).start() for folder in (bank, shop, shop.parent))
    assert "Files changed: links.py" in in_bank and "VAT" not in in_bank
    assert "VAT" in in_shop and TASK not in in_shop
    assert "VAT" in both and TASK in both


def test_each_detached_work_tree_gets_its_own_card(box, app, agent):
    box.bash("git worktree add -q --detach ../one; git worktree add -q --detach ../two", cwd=app)
    agent(box.home / "one").turn(TASK, REPORT, "links.py")
    agent(box.home / "two").turn("Round the VAT half-even", "Half of the cart is done.", "cart.py")

    assert f"Task: {TASK}" in agent(box.home / "one").start()
    assert "Task: Round the VAT" in agent(box.home / "two").start()


def test_a_submodule_sees_its_parents_memory(box, app, sh, agent, webhooks):
    library = box.repo("library")
    box.run("git", "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "vendor/library", cwd=app)
    sh("remember 'Bump the vendored library with bin/bump-library'")
    inside = agent(app / "vendor/library")

    assert "Sign the payloads" in inside.start()
    assert "bin/bump-library" in box.shell(repo=inside.folder)("recall bump the vendored library")


def test_folders_without_git_share_no_scenes(box, app, agent):
    for name in ("taxes", "thesis"):
        (box.home / name).mkdir()

    agent(box.home / "taxes").turn("Total my medical receipts", "March is still missing.", "receipts.csv")

    assert "receipts" in agent(box.home / "taxes").start()
    thesis = agent(box.home / "thesis")
    assert thesis.start() == thesis.ask("Total the receipts of the thesis printer") == ""
