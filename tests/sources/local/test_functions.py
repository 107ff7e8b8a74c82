import asyncio
import dataclasses
import enum
import socket
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal, NotRequired, TypedDict
from uuid import UUID

import pydantic
import pytest

from mcp_notebook import InvalidArguments, SchemaError, ToolError, connect, servers, tool, tools
from mcp_notebook.errors import UsageError


class Colour(enum.Enum):
    RED = "red"


class Tag(TypedDict):
    text: str
    weight: NotRequired[int]


@dataclasses.dataclass
class Point:
    x: float
    tag: Tag


class Owner(pydantic.BaseModel):
    full_name: str = pydantic.Field(alias="fullName")
    balance: Decimal


def schema_for(annotation):
    def probe(value): ...

    probe.__annotations__["value"] = annotation
    tool(probe)
    schema = tools.local.probe.schema
    found = schema["properties"]["value"]
    return schema["$defs"][found["$ref"].split("/")[-1]] if "$ref" in found else found


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        (str, {"type": "string"}),
        (bool, {"type": "boolean"}),
        (int, {"type": "integer"}),
        (float, {"type": "number"}),
        (Decimal, {"type": "number"}),
        (UUID, {"type": "string", "format": "uuid"}),
        (datetime, {"type": "string", "format": "date-time"}),
        (list[int], {"type": "array", "items": {"type": "integer"}}),
        ("list[str]", {"type": "array", "items": {"type": "string"}}),
        (Colour, {"type": "string", "enum": ["red"], "title": "Colour"}),
        (Literal["a"], {"type": "string", "enum": ["a"]}),
        (Annotated[int, "How many."], {"type": "integer", "description": "How many."}),
        (
            Tag,
            {
                "type": "object",
                "title": "Tag",
                "properties": {"text": {"type": "string"}, "weight": {"type": "integer"}},
                "required": ["text"],
            },
        ),
    ],
)
def test_annotations_become_schemas(annotation, expected):
    schema = schema_for(annotation)
    schema.pop("additionalProperties", None)
    assert schema == expected


def test_descriptions_defaults_aliases_and_the_result_schema():
    @tool(server="mine", name="look_up", read_only=True)
    def find(
        json: str, limit: int | None, sender: Annotated[str, pydantic.Field(alias="from")] = "me"
    ) -> Owner:
        """Find an owner.

        Args:
            json: What to look for.
        """
        return Owner(fullName=f"{json} {limit} {sender}", balance=Decimal("1.5"))

    served = tools.mine.lookUp
    assert served.schema["required"] == ["json"]
    assert served.schema["properties"]["json"]["description"] == "What to look for."
    assert served.__doc__.startswith("Find an owner.\n")
    assert served.output_schema["properties"]["balance"] == {"type": "number"}
    assert served(json="a", from_="you").data == {"fullName": "a None you", "balance": 1.5}
    assert "read-only" in repr(tools.mine)
    assert find("b", 1).full_name == "b 1 me"


def test_the_function_receives_parsed_values():
    received = []

    @tool
    def take(key: UUID, at: datetime, price: Decimal, colour: Colour, point: Point, owner: Owner):
        received.extend([key, at, price, colour, point, owner.full_name])

    owner = {"full_name": "Ada", "balance": 1}
    tools.local.take(
        key=str(UUID(int=1)),
        at="2027-01-02T03:04:05",
        price=0.1,
        colour="red",
        point={"x": 1, "tag": {"text": "a"}},
        owner=owner,
    )
    assert received == [
        UUID(int=1),
        datetime(2027, 1, 2, 3, 4, 5),
        Decimal("0.1"),
        Colour.RED,
        Point(1, {"text": "a"}),
        "Ada",
    ]


def test_an_explicit_schema_wins_untouched():
    schema = {"type": "object", "properties": {"key": {"type": "string", "maxLength": 36, "x-mine": 1}}}

    @tool(input_schema=schema)
    def kind(key: UUID, unused: socket.socket | None = None) -> str:
        return type(key).__name__

    assert tools.local.kind.schema == schema
    assert tools.local.kind(key=UUID(int=1)).data == "UUID"
    with pytest.raises(InvalidArguments):
        tools.local.kind(key="x" * 37)
    with pytest.raises(ToolError, match="key: Input should be a valid UUID"):
        tools.local.kind(key="x")


def test_an_exception_reaches_the_caller_with_its_message():
    @tool
    def divide(a: float, b: float) -> float:
        return a / b

    assert tools.local.divide(a=1, b=4).data == 0.25
    with pytest.raises(ToolError, match=r"ZeroDivisionError: .*division by zero"):
        tools.local.divide(a=1, b=0)


def test_an_unsupported_annotation_names_its_parameter():
    def listen(port: int, on: socket.socket): ...

    with pytest.raises(SchemaError, match=r"its parameter on is annotated socket\.socket"):
        tool(listen)
    assert list(servers) == []


def test_defining_a_tool_again_replaces_it_and_keeps_the_others():
    tool(name="other")(lambda: "kept")
    tool(name="version")(lambda: "one")
    held = tools.local.version
    tool(name="version")(lambda: "two")
    assert (held().text, tools.local.other().text) == ("two", "kept")


def test_a_server_of_another_kind_is_not_taken_over():
    connect("local", demo=True)
    with pytest.raises(UsageError, match="already another kind of server"):
        tool(name="a")(lambda: 1)


def test_an_async_tool_works_in_a_plain_script_blocking_or_awaited():
    @tool
    async def double(n: int) -> int:
        await asyncio.sleep(0)
        return 2 * n

    assert tools.local.double(n=2).data == 4
    assert asyncio.run(tools.local.double.aio(n=3)).data == 6


USES_EARLIER_CELLS = """
import asyncio, sqlite3, mcp_notebook
db = sqlite3.connect(":memory:")
kernel_loop = asyncio.get_running_loop()

@mcp_notebook.tool
def answer() -> int:
    return db.execute("select 42").fetchone()[0]

@mcp_notebook.tool
async def later() -> int:
    future = kernel_loop.create_future()
    kernel_loop.call_later(0.05, future.set_result, 1)
    return await future + (await tools.local.answer.aio()).data
"""


def test_tools_run_on_the_kernels_thread_and_loop_whoever_calls(kernel):
    kernel.run(USES_EARLIER_CELLS)
    assert kernel.run("tools.local.answer().data, tools.local.later().data").text == "(42, 43)"
    assert kernel.run("(await tools.local.later.aio()).data").text == "43"
    assert kernel.run("(await asyncio.to_thread(tools.local.answer)).data").text == "42"
    assert (
        kernel.run("%%mcp_ts\nconsole.log(await tools.local.answer(), await tools.local.later());").text
        == "42 43"
    )


def test_an_interrupt_stops_a_tool_that_is_running(kernel):
    kernel.run(
        "import time, mcp_notebook\n@mcp_notebook.tool\ndef nap(seconds: float):\n"
        "    print('asleep', flush=True)\n    time.sleep(seconds)"
    )
    assert "KeyboardInterrupt" in kernel.interrupt_after("tools.local.nap(seconds=600)", "asleep").error
    assert kernel.run("tools.local.nap(seconds=0).content").text.endswith("[]")


def test_a_tool_takes_an_instance_of_its_own_parameters_model():
    class Item(pydantic.BaseModel):
        price: Decimal

        @pydantic.computed_field
        def double(self) -> float:
            return float(self.price * 2)

    @dataclasses.dataclass
    class Tip:
        amount: Decimal

    @tool
    def buy(item: Item, tip: Tip):
        return Item(price=item.price + tip.amount)

    bought = tools.local.buy(item=Item(price=Decimal("1.5")), tip=Tip(Decimal("0.25")))
    assert bought.data == {"price": 1.75, "double": 3.5}


def test_a_pydantic_dataclass_is_sent_under_its_aliases():
    @pydantic.dataclasses.dataclass
    class Leg:
        start: str = pydantic.Field(alias="origin")

    @tool
    def travel(leg: Leg) -> str:
        return leg.start

    assert tools.local.travel(leg=Leg(origin="Oslo")).data == "Oslo"
