import logging
import os
import stat
import threading

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked

from tests.runner.git.helpers import refused
from tests.support.repos import git, make_repository, use_scratch_home, write_files
from tests.support.waiting import until
from towline.protocol.reports import SessionChanged, SessionState
from towline_runner.home import Home
from towline_runner.ledger.ledger import Ledger
from towline_runner.machine.logs import _Layout
from towline_runner.secrets import learner
from towline_runner.secrets.cutting import clean
from towline_runner.secrets.redactor import IN_FORCE, Redactor
from towline_runner.secrets.store import OWN, SecretStore
from towline_runner.tools.secret_files import write_secret_file
from towline_runner.workshop.drafts import Drafts

VALUE = "sk_live_9fQ2xLmA7vTz41Kd"


class Drawer(KeyringBackend):
    priority, locked = 0, False

    def __init__(self):
        self.values, self.asked, self.is_answered = {}, [], threading.Event()
        self.is_answered.set()

    def get_password(self, service, username):
        self.asked.append(username)
        self.is_answered.wait()
        if self.locked:
            raise KeyringLocked
        return self.values.get(username)

    def set_password(self, service, username, password):
        self.values[username] = password

    def delete_password(self, service, username):
        del self.values[username]


@pytest.fixture
def store(tmp_path):
    return SecretStore(Home(tmp_path))


def test_without_a_keyring_values_are_in_a_private_file(store, tmp_path):
    store.set("api_key", VALUE)
    store.set(f"{OWN}oauth", "a token of Towline's own")
    assert (store.names(), store.require("Api_Key")) == (["API_KEY"], VALUE)
    assert stat.S_IMODE((tmp_path / "runner/secrets.json").stat().st_mode) == 0o600
    with refused("bad_secret_name"):
        store.require(f"{OWN}oauth")


def test_with_a_keyring_no_value_is_on_disk(store, tmp_path, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", drawer := Drawer())
    store.set("API_KEY", VALUE)
    assert VALUE not in (tmp_path / "runner/secrets.json").read_text()
    assert store.get("API_KEY") == VALUE
    drawer.locked = True
    with refused("keyring_unavailable"):
        store.get("API_KEY")
    redactor = Redactor(store)
    assert redactor.forms() == []
    drawer.locked = False
    SecretStore(Home(tmp_path), redactor.learn).require("API_KEY")
    assert redactor.text(VALUE) == "[secret:API_KEY]"
    assert store.remove("API_KEY")
    assert drawer.values == {}


def test_a_keyring_that_waits_for_a_person_holds_nothing_up(store, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", drawer := Drawer())
    monkeypatch.setattr(learner, "FIRST_RETRY_SECONDS", 0.01)
    store.set("KEY", VALUE)
    drawer.is_answered.clear()
    redactor = Redactor(store)
    redactor.add("token", "a-session's-token")
    assert redactor.text("a-session's-token") == "[secret:token]"

    # The dialog is dismissed, and the keyring is unlocked some time later.
    drawer.locked, drawer.asked = True, []
    drawer.is_answered.set()
    until(lambda: redactor.forms() and drawer.asked)
    drawer.locked = False
    until(lambda: redactor.text(VALUE) == "[secret:KEY]")

    store.set("OTHER", VALUE[::-1])
    drawer.asked = []
    assert redactor.text(VALUE[::-1]) == "[secret:OTHER]"
    assert drawer.asked == ["OTHER"]


@pytest.mark.parametrize("value", ["", "a-b-c-d-e", "nul\0inside", "\udcff" * 8, "x" * 40_000])
def test_a_value_that_could_not_be_kept_or_hidden_is_refused(store, value):
    with refused("bad_secret"):
        store.set("KEY", value)


def test_a_new_secret_is_hidden_at_once_and_an_old_one_stays_hidden(store):
    redactor = Redactor(store)
    assert redactor.text(VALUE) == VALUE
    store.set("KEY", VALUE)
    assert redactor.text(VALUE) == "[secret:KEY]"
    store.remove("KEY")
    assert redactor.text(VALUE) == "[secret:KEY]"


def test_reports_drafts_logs_and_cut_texts_are_redacted(store, tmp_path):
    store.set("KEY", VALUE)
    store.set("WORD", "working")
    ledger = Ledger(tmp_path / "ledger.db", redactor := Redactor(store))
    state = SessionState(status="working", detail=f"curl -u {VALUE}")
    ledger.report("a", SessionChanged(state=state))
    sent = ledger.oldest_reports(1, 10_000)[0].fact.state
    assert (sent.status, sent.detail) == ("working", "curl -u [secret:KEY]")
    assert VALUE in state.detail

    drafts = Drafts(redactor)
    drafts.extend("s", 1, f"It is {VALUE[:9]}")
    assert [delta.text for delta in drafts.unsent()] == ["It is "]
    drafts.extend("s", 1, f"{VALUE[9:]}!")
    assert [delta.text for delta in drafts.unsent()] == ["[secret:KEY]!"]

    record = logging.makeLogRecord({"msg": "%r", "args": (VALUE,), "correlation_id": "-"})
    assert _Layout(redactor.text).format(record).endswith("'[secret:KEY]'")

    token = IN_FORCE.set(redactor)
    cut = clean(f"{'.' * 80}{VALUE}", 100)
    IN_FORCE.reset(token)
    assert cut == f"{'.' * 80}[secret:KEY]"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    use_scratch_home(monkeypatch, tmp_path / "home")
    return make_repository(tmp_path / "app", {"tracked": "x", ".gitignore": "*.log"})


def test_a_secret_file_is_private_and_ignored(checkout):
    assert write_secret_file(checkout, "[a] b.env", "A=1", append=False)
    assert not write_secret_file(checkout, "[a] b.env", "B=2\n", append=True)
    assert (checkout / "[a] b.env").read_text() == "A=1\nB=2\n"
    assert stat.S_IMODE((checkout / "[a] b.env").stat().st_mode) == 0o600
    assert git(checkout, "status", "--porcelain") == " M .gitignore"


@pytest.mark.parametrize(
    "path",
    ["../out", "/tmp/out", ".git/config", ".GIT/x", "link", "linked/x", "hard", "tracked", "."],
)
def test_a_secret_file_goes_nowhere_else(checkout, tmp_path, path):
    write_files(tmp_path, {"outside/file": "kept"})
    (checkout / "link").symlink_to(tmp_path / "outside/file")
    (checkout / "linked").symlink_to(tmp_path / "outside")
    os.link(tmp_path / "outside/file", checkout / "hard")
    with refused("bad_path"):
        write_secret_file(checkout, path.replace("/tmp", str(tmp_path)), VALUE, append=True)
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert not [file for file in files if VALUE.encode() in file.read_bytes()]
