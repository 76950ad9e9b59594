"""The Lambda handler for the table's stream and the timer queue."""

import json
import logging
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from towline.store.table import Key
from towline_functions import aws
from towline_functions.telemetry import observed
from towline_functions.tick import run

log = logging.getLogger(__name__)


@observed
def handle(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    """Names the records that have failed, which Lambda then delivers again."""
    failures = []
    with aws.slow_tasks().awaited():
        for record in event["Records"]:
            try:
                _take(record)
            except Exception:
                log.exception("A record of the batch failed")
                name = record.get("messageId") or record["dynamodb"]["SequenceNumber"]
                failures.append({"itemIdentifier": name})
    return {"batchItemFailures": failures}


def _take(record: dict[str, Any]) -> None:
    if record["eventSource"] == "aws:sqs":
        run.on_timer(aws.services(), Key(*json.loads(record["body"])))
    else:
        run.on_changes(aws.services(), [aws.change_of(record)])
