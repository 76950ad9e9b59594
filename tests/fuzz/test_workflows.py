"""A workflow is taken or refused with its problems, and one that is taken runs without a crash."""

import json
import tomllib
from importlib.resources import files

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzz.mutants import anything, damaged, mutants
from tests.support.plane import Plane, Team
from tests.support.properties import examples
from towline.errors import TowlineError
from towline.workflows.check import Draft, check_draft, read_workflow
from towline.workflows.expressions import evaluate
from towline.workflows.registry import find_kind, kind_names

TEXTS = sorted(one.read_text() for one in files("towline.workflows").joinpath("built_in").iterdir())
BUILT_IN = [{k: v for k, v in tomllib.loads(one).items() if k != "built_in"} for one in TEXTS]

_ATOMS = st.sampled_from(
    [
        *(
            "@",
            "ticket",
            "ticket.key",
            "steps",
            "trigger",
            "inputs.a",
            "state.a",
            "secret.A",
            "now",
        ),
        *("'a'", "''", "`0`", "`-1`", "`1e999`", "`NaN`", '`[1, "a"]`', "`{}`", '"\\ud800"'),
        *('`"\\ud800"`', "'nan'", "'1e999'"),
    ]
)
_FUNCTIONS = ["to_number", "to_string", "ceil", "sum", "avg", "keys", "length", "max", "sort"]
_FUNCTIONS += ["join", "contains", "merge", "sort_by", "max_by", "map", "reverse", "values", "type"]
EXPRESSIONS = st.recursive(
    _ATOMS,
    lambda inner: st.one_of(
        st.builds(
            "{}({})".format, st.sampled_from(_FUNCTIONS), st.lists(inner, max_size=2).map(",".join)
        ),
        st.builds(
            "{}{}{}".format, inner, st.sampled_from([".", "|", "<", "==", "||", ", &"]), inner
        ),
        st.builds(str.__add__, inner, st.sampled_from(["[]", "[*]", ".*", "[::0]", "[9]", "[?@]"])),
        st.builds("[{}]".format, inner),
    ),
    max_leaves=4,
)
ODD = anything(
    st.builds("{{{{{}}}}}".format, EXPRESSIONS),
    st.sampled_from([*kind_names(), "start", "APP-1", "99999999w", "0 0 31 2 *", "../UTC", "{{"]),
    st.sampled_from(["\ud83d", {"\ud83d": 1}]),
)


def verdict(written):
    found = check_draft(Draft(document=written, name="test"))
    found.model_dump_json()
    if found.problems:
        return None
    document = found.document
    assert read_workflow(json.loads(document.canonical)).digest == document.digest
    return document


@examples(60)
@given(st.integers(0, len(BUILT_IN) - 1).flatmap(lambda one: mutants(BUILT_IN[one], ODD)))
def test_a_document_gets_one_verdict_in_any_form(document):
    verdict(json.dumps(document))
    try:
        as_toml = tomlkit.dumps(document).encode().decode()
    except TypeError, ValueError:  # TOML has no null.
        return
    assert verdict(as_toml) == verdict(json.dumps(document))


@examples(60)
@given(st.integers(0, len(TEXTS) - 1).flatmap(lambda one: damaged(TEXTS[one])))
def test_a_damaged_file_gets_a_verdict(text):
    verdict(text)


@examples(100)
@given(EXPRESSIONS)
def test_an_expression_gives_what_can_be_stored_or_is_refused(expression):
    try:
        value = evaluate(expression, {"ticket": {"key": "APP-1"}, "inputs": {"a": [1, "b", None]}})
    except TowlineError:
        return
    json.dumps(value, allow_nan=False, ensure_ascii=False).encode()


@pytest.fixture
def team(tmp_path):
    team = Team(Plane(tmp_path), "red")
    team.add_ticket()
    return team


def test_no_setting_of_a_node_fails_a_dry_run(team, caplog):
    @examples(60)
    @given(st.sampled_from(kind_names()), st.data())
    def check(kind, data):
        settings = {
            name: data.draw(st.just("APP-1") | ODD)
            for name, field in find_kind(kind).config.model_fields.items()
            if field.is_required() or data.draw(st.integers(0, 3)) == 3
        }
        nodes = {"start": {"kind": "on.manual"}, "step": {"kind": kind, "with": settings}}
        nodes["start"]["next"] = [] if kind.startswith("on.") else "step"
        body = json.dumps({"ticket": "APP-1", "document": {"nodes": nodes}})
        assert team.post("workflows/APP.test/dry-run", content=body).status_code < 500
        assert [one.exc_text for one in caplog.records if one.levelname == "ERROR"] == []

    check()
