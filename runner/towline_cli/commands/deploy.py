"""Putting Towline on AWS."""

import re
from collections.abc import Callable

import click

from towline_cli.client import refuse_inside_a_session
from towline_cli.output import Json, json_option, note, show
from towline_cli.typed import pairs

app = click.Group()


def _like(pattern: str, expected: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f'"{text}" is not {expected}.')
        return text

    return check


@app.command()
@click.option(
    "--stack",
    "name",
    default="towline",
    show_default=True,
    type=_like(r"[A-Za-z][A-Za-z0-9-]{0,39}", "up to 40 letters, digits and hyphens"),
    metavar="NAME",
    help="The CloudFormation stack.",
)
@click.option("--region", help="By default, that of your AWS profile.")
@click.option(
    "--domain",
    type=_like(r"([a-z0-9-]+(\.[a-z0-9-]+)+)?", "a name such as towline.example.com"),
    metavar="NAME",
    help="Serve Towline under this name. '' takes it away.",
)
@click.option(
    "--certificate",
    type=_like(r"arn:aws:acm:us-east-1:\d{12}:certificate/[\w-]+", "an ACM ARN in us-east-1"),
    metavar="ARN",
    help="The domain's certificate, in us-east-1.",
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    type=_like(r'\w+=[^"\\]*', "NAME=VALUE"),
    metavar="NAME=VALUE",
    help="Another parameter of the template, such as AlarmEmail.",
)
@click.option(
    "--team",
    default="main",
    show_default=True,
    type=_like(r"[a-z0-9-]{1,40}", "up to 40 small letters, digits and hyphens"),
    metavar="NAME",
    help="The team whose owner the link signs in. It is founded if need be.",
)
@click.option("--link", "only_link", is_flag=True, help="Only print a new link for the owner.")
@json_option
def deploy(
    name: str,
    region: str | None,
    domain: str | None,
    certificate: str | None,
    settings: tuple[str, ...],
    team: str,
    only_link: bool,
    as_json: bool,
) -> None:
    """Put Towline in your AWS account, or upgrade it there.

    The stack keeps its domain and parameters from one deploy to the next.
    """
    from towline_infra.aws.sam import check_tools

    refuse_inside_a_session()
    parameters = pairs(settings)
    if bool(domain) != bool(certificate):
        raise click.UsageError("--domain and --certificate go together.")
    if domain is not None:
        parameters |= {"DomainName": domain, "CertificateArn": certificate or ""}
    if only_link and parameters:
        raise click.UsageError("--link deploys nothing, so it takes no domain or parameter.")
    check_tools(to_build=not only_link)

    from towline_infra.aws.deploy import deploy
    from towline_infra.aws.stack import Stack, aws_errors

    with aws_errors():
        stack = Stack(name, region)
        if not only_link:
            deploy(stack, parameters, note)
        outputs = stack.outputs()
        site = {"url": outputs["Url"], "link": stack.owner_link(team)}
    if domain:
        note(f"Point {domain} at {outputs['SiteDomain']} with a CNAME or alias record.")
    show(site, as_json, (lambda site: site["link"]) if only_link else _welcome)


def _welcome(site: Json) -> str:
    return (
        f"Towline is at {site['url']}\n"
        f"Sign in as its owner with this one-time link:\n  {site['link']}\n"
        f"Then, on each machine that is to run agents:\n"
        f"  towline login {site['url']}\n  towline runner"
    )
