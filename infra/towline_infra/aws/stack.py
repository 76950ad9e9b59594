"""One CloudFormation stack in the user's account."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from towline_runner.errors import Refusal

if TYPE_CHECKING:
    from mypy_boto3_cloudformation.type_defs import StackEventTypeDef, StackTypeDef

_DONE = {"CREATE_COMPLETE": "created", "UPDATE_COMPLETE": "updated", "DELETE_COMPLETE": "deleted"}


@contextmanager
def aws_errors() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Refusal("aws", f"A call to AWS failed: {error}") from error


class Stack:
    def __init__(self, name: str, region: str | None) -> None:
        self._session = boto3.Session(region_name=region)
        if self._session.get_credentials() is None:
            raise Refusal(
                "no_credentials",
                "No AWS credentials were found. Run `aws configure` or `aws sso login`, "
                "or set AWS_PROFILE.",
            )
        if not self._session.region_name:
            raise Refusal("no_region", "Name a region, such as --region us-east-1.")
        self.name, self.region = name, self._session.region_name
        self.account = self._session.client("sts").get_caller_identity()["Account"]
        self._formation = self._session.client("cloudformation")
        self._seen: set[str] = set()

    def make_ready(self) -> bool:
        """Returns whether there is a stack to upgrade."""
        if (found := self._describe()) is None:
            return False
        status = found["StackStatus"]
        if status == "ROLLBACK_COMPLETE":
            # A first deploy that failed holds nothing, and can only be deleted.
            self._formation.delete_stack(StackName=self.name)
            self._formation.get_waiter("stack_delete_complete").wait(StackName=self.name)
            return False
        if not status.endswith("_COMPLETE"):
            message = f"The stack {self.name} is {status}, and cannot be changed now."
            raise Refusal("stack_busy", f"{message} The CloudFormation console shows why.")
        self._seen = {event["EventId"] for event in self._events()}
        return True

    def news(self) -> Iterator[str]:
        """What has become of the stack's resources since the last call."""
        for event in reversed(self._events()):
            status, resource = event.get("ResourceStatus", ""), event.get("LogicalResourceId")
            if event["EventId"] in self._seen or resource == self.name:
                continue
            self._seen.add(event["EventId"])
            if status.endswith("_FAILED"):
                yield f"{resource} failed: {event.get('ResourceStatusReason')}"
            elif status in _DONE:
                yield f"{resource} {_DONE[status]}"

    def outputs(self) -> dict[str, str]:
        found = self._describe()
        if found is None or not found.get("Outputs"):
            message = f"There is no stack {self.name} in {self.region}. Run `towline deploy`."
            raise Refusal("no_stack", message)
        return {output["OutputKey"]: output["OutputValue"] for output in found["Outputs"]}

    def owner_link(self, team: str) -> str:
        answer = self._session.client("lambda").invoke(
            FunctionName=self.outputs()["SetupFunction"], Payload=json.dumps({"team": team})
        )
        result: dict[str, str] = json.load(answer["Payload"])
        if "FunctionError" in answer:
            raise Refusal("no_link", f"No sign-in link was made: {result['errorMessage']}")
        return result["link"]

    def _describe(self) -> StackTypeDef | None:
        """None also for the empty shell that a first change set leaves."""
        found = None
        with _unless_absent():
            (found,) = self._formation.describe_stacks(StackName=self.name)["Stacks"]
        if found is None or found["StackStatus"] == "REVIEW_IN_PROGRESS":
            return None
        # Deploying over another stack would delete all that it holds.
        template = self._formation.get_template(StackName=self.name)["TemplateBody"]
        if "towline_functions" not in str(template):
            message = f"The stack {self.name} in {self.region} is not Towline's."
            raise Refusal("foreign_stack", f"{message} Choose another name with --stack.")
        return found

    def _events(self) -> list[StackEventTypeDef]:
        """The latest page, newest first."""
        with _unless_absent():
            return self._formation.describe_stack_events(StackName=self.name)["StackEvents"]
        return []


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        # CloudFormation has no code of its own for a stack that does not exist.
        if error.response["Error"]["Code"] != "ValidationError":
            raise
