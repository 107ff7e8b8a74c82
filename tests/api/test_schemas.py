"""From a class, a function or an interface to a schema."""

import dataclasses
import json
import subprocess
from typing import Literal, NotRequired, TypedDict

import pytest
from pydantic import BaseModel, Field

import mcp_notebook
from mcp_notebook import GenerationError, McpNotebookError, SchemaError, ToolError, schema_of, tools
from tests.support.tools import INTEGER, NODE_MODULES, STRING, node_program, obj


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = 9


class Dog(BaseModel):
    kind: Literal["dog"]
    good: bool


class Owner(BaseModel):
    pet: Cat | Dog = Field(discriminator="kind")


class Model(BaseModel):
    name: str
    age: int = Field(default_factory=int)


@dataclasses.dataclass
class Data:
    name: str
    age: int = dataclasses.field(default_factory=int)


class Typed(TypedDict):
    name: str
    age: NotRequired[int]


PET = obj(["name"], name=STRING, age=INTEGER)
FEED = {"name": "feed_pet", "inputSchema": PET}
CLASSES = """
from typing import Literal
from pydantic import BaseModel
class Cat(BaseModel):
    lives: int
class Dog(BaseModel):
    good: bool
class Owner(BaseModel):
    pet: Cat | Dog
def adopt(owner: Owner): ...
"""


def typescript(text, name=None):
    return schema_of(text, language="typescript", name=name)


@pytest.mark.parametrize("source", [Model, Data, Typed, PET, FEED])
def test_each_kind_of_record_gives_the_same_schema(source):
    assert schema_of(source) == PET


def test_an_annotation_and_a_function_have_the_schemas_that_a_tool_would():
    def adopt(owner: Owner, note: str | None = None): ...

    mcp_notebook.tool(adopt)
    assert schema_of(adopt) == tools.local.adopt.schema == schema_of(tools.local.adopt)
    assert schema_of(list[int]) == {"type": "array", "items": INTEGER}


def test_a_tagged_union_of_classes_reads_as_written_and_names_each_once():
    @mcp_notebook.tool
    def adopt(owner: Owner): ...

    assert "pet: LocalCat | LocalDog;" in tools.local.adopt.typescript
    assert "pet: LocalCat | LocalDog\n" in tools.local.adopt.python


@pytest.mark.parametrize(
    ("source", "options", "said"),
    [
        ("interface A {}", {}, "typescript"),
        (7, {}, "type int has no schema"),
        ([FEED], {}, "one type, function or tool"),
        (Model, {"language": "typescript"}, "given as text"),
        (Model, {"language": "zod"}, "python or typescript"),
        ({"type": dict}, {}, "must be JSON"),
    ],
)
def test_a_wrong_source_is_named(source, options, said):
    with pytest.raises(McpNotebookError, match=said):
        schema_of(source, **options)


def test_a_class_with_no_schema_is_named():
    class Plain: ...

    with pytest.raises(SchemaError, match="Plain has no JSON Schema"):
        schema_of(Plain)


def test_a_class_opens_the_playground_under_its_own_names(kernel):
    kernel.run(CLASSES)
    shown = kernel.run("%mcp_types {Owner} --language typescript").text
    assert "interface Owner {\n    pet: Cat | Dog;" in shown
    assert (
        "class Owner(TypedDict):\n    pet: Cat | Dog\n"
        in kernel.run("%mcp_types {Owner} --language python").text
    )
    assert (
        "interface AdoptParams {\n    owner: Owner;"
        in kernel.run("%mcp_types {adopt} --language typescript").text
    )
    assert "interface Owner" in kernel.run("import mcp_notebook\nmcp_notebook.explore(Owner)").text
    assert "write {Owner}" in kernel.attempt("%mcp_types Owner").error


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("interface Pet {\n  name: string;\n}", "--from typescript"),
        ("type Id = string", "--from typescript"),
        ("const Pet = z.object({ name: z.string() });", "z.toJSONSchema"),
        ("openapi: 3.0.3\ninfo: {title: Pets}\npaths: {}", "FastMCP.from_openapi"),
    ],
)
def test_a_cell_in_another_language_is_told_its_way_in(kernel, body, said):
    assert said in kernel.attempt(f"%%mcp_types\n{body}").error


def test_what_zod_prints_is_a_schema_that_we_read():
    node_program("zod")
    script = """const { z } = require("zod");
        const Pet = z.object({ name: z.string(), age: z.int().optional() });
        console.log(JSON.stringify(z.toJSONSchema(Pet)));"""
    printed = subprocess.check_output(["node", "-e", script], cwd=NODE_MODULES, timeout=60)
    mcp_notebook.connect("zod", [{"name": "pet", "inputSchema": json.loads(printed)}])
    assert "age?: number;" in tools.zod.pet.typescript


def test_a_list_of_definitions_connects_and_a_broken_one_hides_no_other(kernel):
    from mcp_types import Tool

    server = mcp_notebook.connect("pets", [FEED, {"name": "broken"}, Tool(name="walk", input_schema=PET)])
    assert (tools.pets.feedPet.schema, tools.pets.walk.schema) == (PET, PET)
    assert [problem.tool for problem in server.problems] == ["broken"]
    with pytest.raises(ToolError, match="only a definition"):
        tools.pets.feedPet(name="Rex")
    assert "Connected pets: 1 tool" in kernel.run(f"listed = [{FEED}]\n%mcp_connect pets {{listed}}").text


def test_the_last_exported_type_is_taken_and_the_others_keep_their_names():
    text = (
        "interface Tag { id: number }\nexport interface Pet { tags: Tag[]; mother?: Pet }\ntype Id = string"
    )
    schema = typescript(text)
    assert schema["properties"] == {
        "tags": {"type": "array", "items": {"$ref": "#/definitions/Tag"}},
        "mother": {"$ref": "#"},
    }
    assert list(schema["definitions"]) == ["Tag"]
    assert typescript(text, "Id")["type"] == typescript("type A = 1\ntype B = string")["type"] == "string"
    assert typescript("type A = string\ntype B = 1\nexport type { A }")["type"] == "string"
    with pytest.raises(GenerationError, match=r"no type Cat\. There is: Tag, Pet, Id"):
        typescript(text, "Cat")


def test_comments_give_descriptions_and_limits_and_the_librarys_own_do_not():
    schema = typescript(
        "interface A {\n/** Years.\n@minimum 0 */\nage: number; more: Record<string, string> }"
    )
    assert schema["properties"] == {
        "age": {"type": "number", "description": "Years.", "minimum": 0},
        "more": {"type": "object", "additionalProperties": STRING},
    }


def test_a_compile_error_names_its_line():
    with pytest.raises(GenerationError, match="line 2: Cannot find name 'Tag'"):
        typescript("interface Pet {\n  tag: Tag;\n}")


@pytest.mark.parametrize(
    ("member", "said"),
    [
        ("f: () => void", "a function"),
        ("f(): void", "a function"),
        ("f: `id_${string}`", "template literal"),
        ("f: bigint", "a big integer"),
        ("f: {}", "only an empty object"),
        ("f: Map<string, number>", "built-in Map"),
        ("f: Promise<string>", "built-in Promise"),
        ("f: Date", "format: date-time"),
        ("f: Record<number, string>", "numbers for keys"),
        ("f: { [key: `x-${string}`]: 1 }", "limits its keys"),
        ("f: [...string[], number]", "after its rest"),
    ],
)
def test_what_json_cannot_hold_is_said_and_the_rest_is_kept(member, said, capsys):
    schema = typescript(f"interface A {{\n  name: string;\n  {member};\n}}")
    warning = capsys.readouterr().err
    assert ("line 3" in warning, said in warning, said in schema["$comment"]) == (True, True, True)
    assert schema["properties"]["name"] == STRING


@pytest.mark.parametrize(
    "member",
    [
        "ReturnType<typeof f>",
        "Omit<{ k: 'a'; x: 1; z: 1 } | { k: 'b'; y: 1; z: 1 }, 'z'>",
        "typeof o",
        "{ a: string } & { a: 'x' | 1 }",
        "Record<string, typeof o>[]",
    ],
)
def test_a_type_that_the_generator_misreads_gets_a_warning(member, capsys):
    typescript(
        f"function f() {{ return {{ a: 1 }} }}; const o = {{ a: 1 }}\ninterface A {{\n  m: {member};\n}}"
    )
    warning = capsys.readouterr().err
    assert ("line 3" in warning, warning.count("is misread")) == (True, 1)


@pytest.mark.parametrize("inner", ["string[]", "[number, number]", "{ a?: string }"])
def test_readonly_changes_no_schema(inner):
    plain, frozen = (typescript(f"interface A {{ m: {each} }}") for each in (inner, f"Readonly<{inner}>"))
    assert frozen == plain


def test_computed_types_that_are_read_right_get_no_warning(capsys):
    typescript("""
        enum Size { S = "s", L = 2 }
        class Owner { name = "a"; private pin = 1; static count = 0; constructor(public age: number) {} }
        interface Pet { name: string; size?: Size; tags: readonly string[]; friends: Pet[]; good: boolean }
        const sizes = ["s", "m"] as const;
        export interface A {
          some: Partial<Pick<Pet, "name" | "size">> & { at: [number, string?, ...boolean[]] };
          rest: Omit<Pet, "tags"> | Owner | null;
          loose: "a" | string;
          size: (typeof sizes)[number];
          more: Record<string, unknown>;
          id: string & { brand: "id" };
          none?: never;
          /** @asType integer */
          count: string;
        }""")
    assert capsys.readouterr().err == ""


def test_a_template_literal_with_few_values_is_exact(capsys):
    assert typescript('type A = `a${"b" | "c"}`')["enum"] == ["ab", "ac"]
    assert capsys.readouterr().err == ""


def test_a_comment_counts_on_a_shared_line_too_and_lines_keep_their_numbers(capsys):
    schema = typescript("interface A { /** @minimum 0 */ a: number; /** Bee. */ b: string;\nc: Date }")
    assert (schema["properties"]["a"]["minimum"], schema["properties"]["b"]["description"]) == (0, "Bee.")
    assert "line 2:" in capsys.readouterr().err


def test_a_name_in_capitals_is_kept(kernel):
    cell = "%%mcp_types --from typescript --language python\ntype ID = string\ninterface HTTPError { id: ID }"
    assert "class HTTPError(TypedDict):\n    id: ID\n" in kernel.run(cell).text
