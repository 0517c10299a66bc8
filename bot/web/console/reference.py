"""The API's reference, drawn from its OpenAPI description."""

from typing import Any

from fastapi import APIRouter, Request, Response

from bot.web.console.pages import page

Schema = dict[str, Any]

router = APIRouter()


@router.get("/docs")
def reference(request: Request) -> Response:
    description = request.app.openapi()
    models = description["components"]["schemas"]
    operations = [
        {
            "method": method.upper(),
            "path": path,
            "about": operation.get("description", ""),
            "takes": _parameters(operation) + _fields(operation.get("requestBody"), models),
            "gives": _fields(operation["responses"]["200"], models),
            "failures": {code: one["description"] for code, one in operation["responses"].items() if code != "200"},
        }
        for path, methods in description["paths"].items()
        for method, operation in methods.items()
    ]
    return page("reference", None, about=description["info"]["description"], operations=operations)


def _parameters(operation: Schema) -> list[tuple[str, str, str]]:
    return [(one["name"], f"in the {one['in']}", one.get("description", "")) for one in operation.get("parameters", ())]


def _fields(body: Schema | None, models: dict[str, Schema]) -> list[tuple[str, str, str]]:
    reference = body["content"]["application/json"]["schema"].get("$ref", "") if body else ""
    fields = models.get(reference.rpartition("/")[2], {}).get("properties", {})
    return [(name, _kind(schema), schema.get("description", "")) for name, schema in fields.items()]


def _kind(schema: Schema) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    return ", ".join(schema.get("enum", ())) or str(schema.get("type", "object"))
