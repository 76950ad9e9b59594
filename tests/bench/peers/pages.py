"""The measures of a board's page. Each ends at the first frame that has a card's title."""

import gzip
import itertools
import json

from tests.bench.browser import chromium, drawn_ms, fresh_page, local_storage
from tests.bench.figures import TITLE, await_quiet
from tests.bench.peers.field import in_turns
from tests.bench.peers.measures import SMALL

# A card may cut its title short.
FIRST_CARD = f"whenDrawn('#root', '{TITLE[:12]}')"


def few_cards(field):
    return _to_cards(field, SMALL, rounds=7)


def many_cards(field):
    return _to_cards(field, field.large, rounds=3)


def _to_cards(field, tickets, rounds):
    boards = field.boards(tickets)
    with chromium() as browser:

        def load(product):
            with _page(browser, product) as page:
                return _open_board(page, product, boards)

        return in_turns(field.having("board_path"), load, rounds)


def first_load(field):
    boards = field.boards(SMALL)
    with chromium() as browser:

        def weigh(product):
            with _page(browser, product) as page:
                answers = []
                page.on("response", lambda answer: answers.append(answer))
                _open_board(page, product, boards)
                drawn = page.evaluate("drawn")
                scripts = (
                    answer.body()
                    for answer in answers
                    if answer.url.endswith(".js") and answer.request.timing["startTime"] < drawn
                )
                return sum(len(gzip.compress(script)) for script in scripts) / 1000

        return in_turns(field.having("board_path"), weigh, rounds=1)


def change_to_card(field):
    boards, titles = field.boards(SMALL), (f"Change {n}." for n in itertools.count())
    with chromium() as browser:
        pages = {product: _page(browser, product) for product in field.having("rename")}
        for product, page in pages.items():
            _open_board(page, product, boards)
            page.wait_for_timeout(1500)

        def change(product):
            page, title = pages[product], next(titles)
            page.evaluate(f"void (drawn = whenDrawn('#root', {json.dumps(title)}))")
            product.rename(*boards[product], title)
            return page.evaluate("drawn") - product.http.sent_at * 1000

        return in_turns(list(pages), change, rounds=11)


def _page(browser, product):
    return fresh_page(browser, local_storage(product.url, product.browser_storage()))


def _open_board(page, product, boards):
    await_quiet()
    return drawn_ms(page, product.url + product.board_path(boards[product][0]), FIRST_CARD)
