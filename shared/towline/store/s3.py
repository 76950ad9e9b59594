"""The blob port on S3."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_LINK_SECONDS = 300
_AT_ONCE = 10
"""The size of botocore's pool of connections."""


class S3Blobs:
    def __init__(self, bucket: str, client: Callable[[], S3Client]) -> None:
        self._bucket = bucket
        self._client = client

    def put(self, name: str, data: bytes) -> None:
        self._client().put_object(Bucket=self._bucket, Key=name, Body=data)

    def get(self, name: str) -> bytes | None:
        client = self._client()
        try:
            return client.get_object(Bucket=self._bucket, Key=name)["Body"].read()
        except client.exceptions.NoSuchKey:
            return None

    def get_many(self, names: Sequence[str]) -> list[bytes | None]:
        self._client()  # Making it is not safe in several threads at once.
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(self.get, names))

    def delete_all(self, prefix: str) -> None:
        client = self._client()
        pages = client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix)
        for page in pages:
            if found := page.get("Contents"):
                done = client.delete_objects(
                    Bucket=self._bucket, Delete={"Objects": [{"Key": one["Key"]} for one in found]}
                )
                if failed := done.get("Errors"):
                    raise OSError(f"S3 did not delete {failed[0]}")

    def names(self, folder: str, after: str = "") -> Iterator[str]:
        listing = self._client().get_paginator("list_objects_v2")
        for page in listing.paginate(Bucket=self._bucket, Prefix=folder, StartAfter=after):
            yield from (found["Key"] for found in page.get("Contents", ()))

    def upload_url(self, name: str, size: int) -> str:
        """The size is signed too, so no more than that can be put there."""
        params = {"Bucket": self._bucket, "Key": name, "ContentLength": size}
        return self._client().generate_presigned_url("put_object", params, _LINK_SECONDS)

    def download_url(self, name: str) -> str:
        params = {"Bucket": self._bucket, "Key": name, "ResponseContentType": "application/json"}
        return self._client().generate_presigned_url("get_object", params, _LINK_SECONDS)
