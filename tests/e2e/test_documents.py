"""`towline doc`, and a project that keeps its documents in a folder on a real runner."""

from base64 import b64decode, b64encode

from tests.support.waiting import until

PNG = b"\x89PNG\r\n\x1a\n and so on"


def text_of(towline, key):
    return towline.get(f"documents/{key}/text")["text"]


def edit(towline, key, old, new):
    towline.post(f"documents/{key}/edits", edits=[{"old": old, "new": new}])


def listed(towline):
    return {one["location"]: one["key"] for one in towline.get("documents?project=APP")["items"]}


def put(path, data):
    """In one step, so that the runner sees no half of it however slow the test is."""
    path.with_name(".new").write_bytes(data)
    path.with_name(".new").replace(path)


def test_docs_from_the_terminal_and_in_a_folder(towline, tmp_path):
    write_and_discuss(towline, tmp_path)
    keep_in_a_folder(towline, tmp_path)


def keep_in_a_folder(towline, tmp_path):
    folder, elsewhere = tmp_path / "notes", tmp_path / "elsewhere"
    (folder / "deep").mkdir(parents=True)
    elsewhere.mkdir()
    (elsewhere / "private.md").write_text("Private")
    (folder / "link.md").symlink_to(elsewhere / "private.md")
    (folder / "Escape.md").symlink_to(elsewhere / "private.md")
    (folder / "linked").symlink_to(elsewhere)
    (folder / "latin.md").write_bytes(b"caf\xe9")
    (folder / "a b.png").write_bytes(PNG)
    (plan := folder / "deep/plan.md").write_bytes(b"One\r\nTwo\r\n![](../a%20b.png)\r\n")
    (gone := folder / "gone.md").write_bytes(b"Soon\r\ngone\r\n")
    gone.chmod(0o640)

    towline.configure(grant_from_web=True)  # Or a hosted runner would not look for the folder.
    typo = tmp_path / "ntoes"
    assert "--create" in towline.fails("doc", "folder", str(typo))
    job = towline.api.post("document-folders/APP", json={"path": str(typo)}).json()
    assert until(lambda: towline.get(f"jobs/{job['id']}")["failure"])["code"] == "no_folder"
    assert not typo.exists()
    towline.cli("doc", "folder", str(typo), "--create")
    assert typo.is_dir()
    towline.cli("doc", "folder", str(folder))
    until(lambda: towline.get("document-folders/APP")["folder"]["left_out"])
    until(lambda: listed(towline).keys() == {"", "deep/plan.md", "gone.md"})
    key, gone_key = (listed(towline)[name] for name in ("deep/plan.md", "gone.md"))
    edit(towline, key, "One", "Uno")
    until(lambda: plan.read_bytes().startswith(b"Uno\r\nTwo\r\n"))

    made = towline.json("doc", "add", "../.git/x", "--text", "New\n")
    assert made["location"] == "git x.md"
    towline.post("documents", project="APP", title="Agents", text="About them")
    until((folder / "Agents 2.md").exists)
    escape = towline.post("documents", project="APP", title="Escape", text="Out")["key"]
    image = {"name": "i.png", "data": b64encode(PNG).decode()}
    address = towline.post(f"documents/{key}/images", **image)["address"]
    until(lambda: (folder / "deep" / address).exists() and (folder / "git x.md").exists())
    until(lambda: "A link" in towline.get(f"documents/{escape}")["standing"]["problem"])
    assert [path.read_text() for path in elsewhere.iterdir()] == ["Private"]
    shown = f"documents/{key}/image?address=../a%2520b.png"
    assert b64decode(until(lambda: towline.api.get(shown).json().get("data"))) == PNG

    # Frozen, the runner sees the changes of both sides at once.
    runner = towline.runner_process()
    runner.suspend()
    edit(towline, key, "Uno", "Eins")
    put(plan, plan.read_bytes().replace(b"Two", b"Zwei"))
    edit(towline, made["key"], "New", "From Towline")
    put(folder / "git x.md", b"From the file\n")
    gone.unlink()
    runner.resume()
    until(lambda: plan.read_bytes().startswith(b"Eins\r\nZwei\r\n"))
    assert text_of(towline, key).startswith("Eins\nZwei\n")
    displaced = until(lambda: towline.get(f"documents/{made['key']}")["displaced"])
    assert (folder / "git x.md").read_text() == text_of(towline, made["key"]) == "From the file\n"
    assert towline.cli("doc", "show", made["key"], "--version", str(displaced)) == "From Towline\n"

    until(lambda: "gone.md" not in listed(towline))
    towline.cli("doc", "restore", gone_key)
    plan.rename(folder / "moved.md")
    until(lambda: listed(towline).get("moved.md") == key and gone.exists())
    assert (gone.read_bytes(), gone.stat().st_mode & 0o777) == (b"Soon\r\ngone\r\n", 0o640)

    gone.chmod(0o600)
    towline.cli("doc", "delete", gone_key)
    until(lambda: not gone.exists())
    towline.cli("doc", "restore", gone_key)
    until(gone.exists)
    assert (gone.read_bytes(), gone.stat().st_mode & 0o777) == (b"Soon\r\ngone\r\n", 0o600)


def write_and_discuss(towline, tmp_path):
    ticket = towline.add_ticket()
    (file := tmp_path / "Plan.md").write_text("# Plan\n\nShip on Monday.\n")
    (made,) = towline.json("doc", "import", str(file), "--ticket", ticket)
    assert (made["key"], made["title"], made["links"]) == ("APP-D1", "Plan", [ticket])
    towline.cli("doc", "comment", "app-d1", "Too soon \x1b[2J", "--on", "Monday")
    towline.cli("doc", "append", "APP-D1", "-", input="Tell everyone.")
    edit(towline, "APP-D1", "Monday", "Tuesday")

    file.write_text("# Plan\n\nShip on Friday.\n")
    late = ("doc", "edit", "APP-D1", "--file", str(file), "--base", "1")
    assert "was changed meanwhile" in towline.fails(*late)
    towline.cli(*late, "--keep", "mine")
    assert text_of(towline, "APP-D1") == "# Plan\n\nShip on Friday.\n\nTell everyone.\n"
    comments = towline.cli("doc", "comments", "APP-D1")
    assert comments.startswith('Thread 1 on "Monday"\n')
    assert "Too soon \\x1b[2J" in comments
    assert "Tell everyone." in towline.cli("doc", "list", "everyone")

    assert "Name it .md" in towline.fails("doc", "export", "APP-D1", "--to", "plan.PDF")
    export = ("doc", "export", "APP-D1", "--to", str(file))
    assert "add --force" in towline.fails(*export)
    assert file.read_text() == "# Plan\n\nShip on Friday.\n"
    towline.cli(*export, "--force")
    assert file.read_text() == text_of(towline, "APP-D1")
