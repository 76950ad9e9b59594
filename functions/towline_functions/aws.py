"""The services that a function has on AWS, made from its environment at the first call."""

import base64
import json
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from math import ceil
from time import time
from typing import TYPE_CHECKING, Any, cast

from botocore.config import Config
from pydantic import BaseModel, ConfigDict

from towline.protocol.presence import Pace
from towline.services import Services, Site
from towline.store.dynamodb import DynamoTable, row_from_image
from towline.store.feed import Change
from towline.store.s3 import S3Blobs
from towline.store.table import Key

if TYPE_CHECKING:
    from mypy_boto3_apigatewaymanagementapi import ApiGatewayManagementApiClient
    from mypy_boto3_kms import KMSClient
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_sqs import SQSClient

_LONGEST_DELAY_SECONDS = 900
_SLOW_TASKS_AT_ONCE = 32
_KMS_BYTES = 4096
PACE = Pace(inline_bytes=1024 * 1024, delta_seconds=0.25, unwatched_seconds=20)
_TIMEOUTS = Config(connect_timeout=2, read_timeout=5, retries={"mode": "standard"})
# By default a presigned address names no region, and S3 redirects those for a new bucket.
_PRESIGNING = Config(signature_version="s3v4", s3={"addressing_style": "virtual"})


class Environment(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: f"TOWLINE_{name.upper()}")

    table: str
    bucket: str
    timer_queue_url: str
    hosts: str
    """Separated by commas, as are the origins."""
    origins: str
    socket_url: str
    connections_url: str
    app_url: str
    key: str
    is_emulated: bool = False
    """By tests, whose forge is on loopback."""


class GatewaySockets:
    def send(self, socket: str, frame: str) -> bool:
        try:
            _gateway().post_to_connection(ConnectionId=socket, Data=frame.encode())
        except _gateway().exceptions.GoneException:
            return False
        except _gateway().exceptions.LimitExceededException:
            # Its client is not reading. It has missed this frame, and reads again on reconnecting.
            with suppress(_gateway().exceptions.LimitExceededException):
                self.close(socket)
        return True

    def close(self, socket: str) -> None:
        with suppress(_gateway().exceptions.GoneException):
            _gateway().delete_connection(ConnectionId=socket)


class KmsVault:
    """KMS takes from one byte to 4 KB at a call, so a secret is sealed in parts."""

    def seal(self, team: str, secret: str) -> str:
        data, kms, key = secret.encode(), _kms(), _environment().key
        parts = (data[at : at + _KMS_BYTES] for at in range(0, len(data), _KMS_BYTES))
        sealed = (
            kms.encrypt(KeyId=key, Plaintext=p, EncryptionContext={"team": team}) for p in parts
        )
        return " ".join(base64.b64encode(answer["CiphertextBlob"]).decode() for answer in sealed)

    def unseal(self, team: str, sealed: str) -> str:
        kms, key = _kms(), _environment().key
        parts = map(base64.b64decode, sealed.split())
        opened = (
            kms.decrypt(KeyId=key, CiphertextBlob=p, EncryptionContext={"team": team})
            for p in parts
        )
        return b"".join(answer["Plaintext"] for answer in opened).decode()


class QueueTimers:
    def wake(self, task: Key, at: float) -> None:
        delay = ceil(at - time())
        if delay <= _LONGEST_DELAY_SECONDS:
            _sqs().send_message(
                QueueUrl=_environment().timer_queue_url,
                MessageBody=json.dumps(task),
                DelaySeconds=max(delay, 0),
            )


class SlowTasks:
    """They run side by side, so that a batch of them takes no longer than one."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_SLOW_TASKS_AT_ONCE)
        self._begun: list[Future[None]] = []

    def begin(self, task: Callable[[], None]) -> None:
        self._begun.append(self._pool.submit(task))

    @contextmanager
    def awaited(self) -> Iterator[None]:
        """A function leaves nothing running. A task that fails is due again when its lease ends."""
        try:
            yield
        finally:
            begun, self._begun = self._begun, []
            wait(begun)


@cache
def slow_tasks() -> SlowTasks:
    return SlowTasks()


@cache
def services() -> Services:
    environment = _environment()
    blobs = S3Blobs(environment.bucket, _s3)
    return Services(
        table=_table(),
        blobs=blobs,
        transfers=blobs,
        vault=KmsVault(),
        pace=PACE,
        sockets=GatewaySockets(),
        timers=QueueTimers(),
        offload=slow_tasks().begin,
        site=Site(
            url=environment.app_url.rstrip("/"),
            hosts=frozenset(environment.hosts.split(",")),
            origins=frozenset(environment.origins.split(",")),
            socket_url=environment.socket_url,
            reaches_private=environment.is_emulated,
        ),
    )


def change_of(record: Mapping[str, Any]) -> Change:
    images = record["dynamodb"]
    deleted = "NewImage" not in images
    return Change(row_from_image(images["OldImage" if deleted else "NewImage"]), deleted)


@cache
def _environment() -> Environment:
    return Environment.model_validate(os.environ)


@cache
def _table() -> DynamoTable:
    return DynamoTable(_environment().table, os.environ["AWS_REGION"])


@cache
def _client(service: str, endpoint: str | None = None) -> Any:
    """Made at first use, in the table's session, which has read the SDK's data files already."""
    config = _TIMEOUTS.merge(_PRESIGNING) if service == "s3" else _TIMEOUTS
    region = os.environ["AWS_REGION"]
    return _table().session.create_client(service, region, endpoint_url=endpoint, config=config)


def _s3() -> S3Client:
    return cast("S3Client", _client("s3"))


def _sqs() -> SQSClient:
    return cast("SQSClient", _client("sqs"))


def _kms() -> KMSClient:
    return cast("KMSClient", _client("kms"))


def _gateway() -> ApiGatewayManagementApiClient:
    client = _client("apigatewaymanagementapi", _environment().connections_url)
    return cast("ApiGatewayManagementApiClient", client)
