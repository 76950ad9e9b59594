"""Imports FastAPI a third faster, by putting off its models of an OpenAPI document."""

from towline_functions.deferring import hiding, import_deferring

with hiding("email_validator"):
    import_deferring("fastapi")

from fastapi import FastAPI

__all__ = ["FastAPI"]
