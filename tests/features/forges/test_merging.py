"""What is merged through a forge, and when."""

import pytest

from tests.support.plane import WORKTREE
from tests.support.workflows import answer

on_both = pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)


def held_up(site):
    (item,) = site.inbox()
    assert item["kind"] == "pull"
    return item["detail"]


def test_each_in_the_line_is_updated_once_and_merged_at_the_head_that_passed(site, forge):
    keys = [site.merging() for _ in range(3)]
    forge.push("main")
    for key in keys:
        site.ci(key, "passed")
    assert [site.card(key)["merging"] for key in keys[1:]] == ["Waiting for APP-1 to merge"] * 2
    for place, key in enumerate(keys, 1):
        assert (site.updates, site.pull(key).state) == (keys[:place], "open")
        site.ci(key, "passed")
        assert site.pull(key).merged_with == ("squash", f"A ticket ({key})")
        assert site.team.status(key) == "merged"
    assert (site.updates, list(forge.branches), site.team.inbox()) == (keys, ["main"], [])


def test_ci_that_never_ends_reaches_the_inbox_and_holds_up_no_other(site, forge):
    first, second = site.merging("passed"), site.merging()
    site.team.patch(f"forges/{forge.url[8:]}", json={"poll_seconds": 300})
    forge.push("main")
    site.wait(61)
    site.ci(first, "pending")
    site.ci(second, "passed")
    site.wait(2 * 3600)
    assert ("Waiting for CI" in held_up(site), site.updates) == (True, [first, second])
    answer(site.team, "call_merge_off")
    site.ci(first, "passed")
    assert (site.pull(first).state, site.card(first)["merging"]) == ("open", "")


def test_a_quick_check_does_not_pass_for_all_of_them(site, forge):
    key = site.merging(None)
    forge.statuses[site.pull(key).head] = [("cla", "success")]
    site.wait(45)
    assert site.card(key)["checks"] == "passed"
    site.ci(key, "pending")
    assert site.pull(key).state == "open"


def test_unknown_ci_is_never_green_unless_there_is_none_or_a_person_says_so(site, forge):
    without = site.merging(None)
    site.wait(59)
    assert site.pull(without).state == "open"
    site.wait(2)
    assert site.pull(without).state == "merged"

    forge.report(forge.branches["main"], "passed")
    key = site.merging(None)
    site.wait(1300)
    assert (site.card(key)["checks"], site.pull(key).state) == ("unknown", "open")
    answer(site.team, "merge_without_ci")
    assert site.pull(key).state == "merged"


def test_ci_that_runs_only_for_pull_requests_is_waited_for_until_a_person_says_it_is_gone(site):
    site.ci(first := site.merging(), "passed")
    assert (site.card(first)["state"], site.card(first)["checks"]) == ("merged", "passed")
    second = site.merging(None)
    site.wait(1300)
    assert site.pull(second).state == "open"
    answer(site.team, "merge_without_ci")
    site.run()
    third = site.merging(None)
    site.wait(61)
    assert site.pull(third).state == "merged"


def test_signing_out_turns_no_pull_request_into_a_local_merge(site, team, forge):
    key = site.merging()
    team.delete(f"forges/{forge.url[8:]}").raise_for_status()
    assert "has a pull request on" in team.post(f"tickets/{key}/merge").text
    team.patch("projects/APP", json={"forge": "local"}).raise_for_status()
    team.do(f"tickets/{key}/merge")
    assert (site.work()["type"], site.card(key)["merging"]) == ("merge", "")


@on_both
def test_a_pull_request_is_for_the_base_that_its_attempt_began_on(site, forge, monkeypatch):
    monkeypatch.setitem(WORKTREE, "base", "trunk")
    forge.push("trunk")
    assert site.pull(site.opened()).base == "trunk"


def test_a_closed_one_makes_room_for_the_next_which_has_another_branch(site, team, monkeypatch):
    monkeypatch.setattr("towline.pulls.pushing.MAX_IN_FLIGHT", 1)
    key = site.opened()
    assert "Close one first" in team.post(f"tickets/{site.ready()}/pull").text
    site.do(key, "pull/close")
    team.do(f"tickets/{key}/pull")
    order = site.work()
    assert (order["branch"].endswith("-after-1"), order["pushed"]) == (True, None)


@on_both
def test_a_rule_of_the_forge_holds_an_admin_too_and_costs_no_update(site, forge):
    key = site.merging("passed")
    site.pull(key).needs_approval = True
    forge.push("main")
    site.wait(1300)
    assert ("approv" in held_up(site), site.updates) == (True, [])
    site.pull(key).needs_approval = False
    forge.say(1, "teammate", "", "approved")
    site.wait(30)
    site.ci(key, "passed")
    assert (site.team.status(key), site.updates, site.inbox()) == ("merged", [key], [])


@on_both
def test_one_who_may_not_merge_is_told_so_and_stays_signed_in(site, forge):
    forge.may_merge, key = False, site.merging("passed")
    site.wait(1300)
    assert ("may not merge" in held_up(site), site.card(key)["stale"]) == (True, "")


@pytest.mark.parametrize("what", ["push", "base", "call off", "abandon"])
def test_what_has_changed_under_a_merge_is_not_merged(site, forge, what):
    key = site.merging()
    pull = site.pull(key)

    def at_the_last_moment(request):
        if "/compare/" in request.url.path and not site.is_away:
            site.is_away = True
            if what == "abandon":
                site.team.do(f"tickets/{key}/abandon")
            else:
                site.team.delete(f"tickets/{key}/merge").raise_for_status()

    if what == "push":
        forge.push(pull.branch)
    elif what == "base":
        forge.branches["old"] = forge.branches["main"]
        forge.change(pull, base="old")
    else:
        forge.meddle = at_the_last_moment
    site.ci(key, "passed")
    site.is_away, forge.meddle = False, lambda request: None
    site.wait(330)
    assert (pull.state, site.card(key)["merging"]) == (
        "closed" if what == "abandon" else "open",
        "",
    )
    if what in ("call off", "abandon"):  # It had joined the line.
        following = site.merging("passed")
        site.wait(61)
        assert site.pull(following).state == "merged"


def test_a_comment_that_no_agent_has_answered_holds_the_merge(site, forge):
    key = site.merging()
    forge.say(1, "teammate", "This loses data")
    site.ci(key, "passed")
    site.show("failed")
    site.wait(330)
    assert "unanswered" in site.card(key)["merging"]
    site.do(key, "merge")
    assert site.pull(key).state == "merged"


@pytest.mark.parametrize("ci", ["passed", None])
def test_a_conflict_goes_to_the_agent_when_it_is_next_to_merge(site, forge, ci):
    key = site.merging(ci)
    forge.report(forge.push("main"), "passed")
    forge.change(site.pull(key), conflicts=True)
    site.wait(61)
    assert (site.orders.count("update"), site.team.status(key)) == (1, "working")
    site.finish(key)
    assert site.pull(key).state == "open"
    site.ci(key, "passed")
    assert (site.team.status(key), site.inbox()) == ("merged", [])


@on_both
def test_the_queue_merges_it_and_a_drop_is_told_once(site, forge):
    forge.has_queue, key = True, site.merging("passed")
    forge.push("main")
    site.wait(200)
    assert (site.card(key)["merging"], site.updates) == ("In the merge queue", [])
    site.pull(key).is_queued = False
    site.wait(600)
    assert "dropped from the merge queue" in site.inbox()[0]["title"]
    assert (len(site.inbox()), site.pull(key).is_queued) == (1, False)
    site.do(key, "merge")
    assert site.pull(key).is_queued
    forge.land(site.pull(key))
    site.wait(30)
    assert site.team.status(key) == "merged"


@on_both
def test_auto_merge_is_on_only_while_nothing_speaks_against_the_merge(site, forge):
    site.team.patch("projects/APP", json={"auto_merge": True}).raise_for_status()
    key = site.merging()
    site.wait(30)
    assert site.pull(key).auto_merge
    forge.say(1, "teammate", "", "changes_requested")
    site.wait(30)
    assert not site.pull(key).auto_merge
    forge.say(1, "teammate", "", "approved")
    site.wait(30)
    assert site.pull(key).auto_merge
    site.do(key, "merge", "DELETE")
    assert not site.pull(key).auto_merge


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_a_way_of_merging_that_the_forge_lacks_is_not_swapped_for_another(site):
    site.do(key := site.ready(), "merge", strategy="rebase")
    site.ci(key, "passed")
    assert (site.pull(key).state, site.card(key)["merging"]) == ("open", "")


def test_the_pipeline_has_failed_ci_mended_and_tested_again_before_it_merges(site, team):
    team.patch("projects/APP", json={"pipeline": True}).raise_for_status()
    inputs = dict.fromkeys(("review", "qa", "accept"), "off")
    team.patch("workflows/APP.pipeline", json={"inputs": inputs}).raise_for_status()
    team.do(f"tickets/{(key := team.add_ticket())}/start")

    def code(*, edit):
        task = site.step("done", edit=edit)["task"]
        site.attempts[key] = site.attempt
        site.prove()
        site.run()
        return task

    code(edit=True)
    site.ci(key, "failed", "error: no greeting")
    assert "no greeting" in code(edit=False)
    assert "no greeting" in code(edit=True)
    site.ci(key, "passed")
    ticket = team.read(f"tickets/{key}")
    assert (ticket["stage"], ticket["attempt"]["flow"]) == ("done", None)
    assert (site.told, team.inbox()) == ({}, [])


def test_the_pipeline_checks_a_colleagues_push_and_keeps_comments_for_its_coder(site, team, forge):
    team.patch("projects/APP", json={"pipeline": True}).raise_for_status()
    inputs = dict.fromkeys(("qa", "accept"), "off")
    team.patch("workflows/APP.pipeline", json={"inputs": inputs}).raise_for_status()
    team.do(f"tickets/{(key := team.add_ticket())}/start")
    site.step("done", edit=True)
    site.attempts[key] = site.attempt
    site.prove()
    site.step("approved")
    site.wait(30)

    forge.push(site.pull(key).branch)
    site.wait(30)
    site.prove()
    assert site.begin()["guest"]
    forge.say(1, "teammate", "This loses data")
    site.wait(60)
    assert (site.told, team.inbox()) == ({}, [])
    site.call("submit_outcome", outcome="approved")
    site.rest()
    site.wait(60)
    (told,) = site.told[key]
    assert "This loses data" in told
