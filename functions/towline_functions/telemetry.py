"""Logs and metrics on Lambda. Shared code only logs; a line with a `metric` is also counted."""

import functools
import logging
from collections.abc import Callable
from typing import Any

from aws_lambda_powertools import Logger, single_metric
from aws_lambda_powertools.logging.utils import copy_config_to_registered_loggers
from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from towline.protocol.correlation import correlated, stamp_correlation

type Handler[T] = Callable[[dict[str, Any], LambdaContext], T]

_SERVICE = "towline-functions"
_PACKAGES = ("towline", "towline_functions")


def observed[T](handler: Handler[T]) -> Handler[T]:
    """Gives the invocation its correlation id: the gateway's request id, where there is one."""

    @functools.wraps(handler)
    def invoke(event: dict[str, Any], context: LambdaContext) -> T:
        _set_up_logging()
        with correlated(event.get("requestContext", {}).get("requestId") or context.aws_request_id):
            return handler(event, context)

    return invoke


class _Counter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if name := getattr(record, "metric", None):
            with single_metric(name, MetricUnit.Count, 1, namespace="Towline") as metric:
                metric.add_dimension("service", _SERVICE)


@functools.cache
def _set_up_logging() -> None:
    structured = Logger(service=_SERVICE)
    structured.registered_handler.addFilter(stamp_correlation)
    loggers = [logging.getLogger(package) for package in (*_PACKAGES, "mangum")]
    copy_config_to_registered_loggers(structured, include=set(_PACKAGES))
    # Mangum is the one to log the traceback of a request that failed.
    copy_config_to_registered_loggers(structured, log_level="ERROR", include={"mangum"})
    for logger in loggers:
        logger.addHandler(_Counter())
