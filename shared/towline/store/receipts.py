"""Makes a repeated request harmless: its first answer commits with its changes."""

import hashlib
from collections.abc import Callable

from pydantic import BaseModel

from towline.errors import Invalid
from towline.store.records import DAY, Record, Ref, Text
from towline.store.transaction import Transaction


class Receipt(Record):
    kind = "receipt"

    id: str
    request: str
    answer: Text

    @property
    def ref(self) -> Ref[Receipt]:
        return Receipt.at(self.id)


def once[A: BaseModel](
    tx: Transaction,
    key: str,
    request: bytes,
    answer_type: type[A],
    work: Callable[[Transaction], A],
) -> A:
    receipt_id = hashlib.sha256(f"{tx.actor}#{key}".encode()).hexdigest()
    digest = hashlib.sha256(request).hexdigest()
    if receipt := tx.get(Receipt.at(receipt_id)):
        if receipt.request != digest:
            message = "This Idempotency-Key was used for a different request. Use a new one."
            raise Invalid(message, code="idempotency_key_reused")
        return answer_type.model_validate_json(tx.read_text(receipt.answer))
    answer = work(tx)
    kept = tx.keep_text(answer.model_dump_json(), passing=True)
    tx.put(Receipt(id=receipt_id, request=digest, answer=kept, expires_at=tx.now + DAY))
    return answer
