import json
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_notebook import masking
from mcp_notebook.client.server_log import ServerLog
from mcp_notebook.display.html import View
from mcp_notebook.errors import McpNotebookWarning, UsageError
from mcp_notebook.masking import Redactor

TOKEN = "shp_4Fq9Zk2Lm8Xv6Tb1Nc7Rd3Hs5Jw0Ye2Ua9Pg"
OTHER = "ghp_Zx81LqW0pTt5Rr2Nn7Bv"


def knowing(**secrets):
    redactor = Redactor()
    for name, secret in secrets.items():
        redactor.add(secret, name)
    return redactor


@given(st.integers(0, 28), st.integers(12, 40), st.text("é😀 .\\", max_size=20), st.text("é .", max_size=9))
def test_any_piece_of_a_token_is_masked_wherever_it_stands(start, length, before, after):
    text = before + TOKEN[start : start + length] + after
    assert knowing(TOKEN=TOKEN).views.text(text) == f"{before}***{after}"


def test_a_short_piece_stays():
    assert knowing(TOKEN=TOKEN).views.text(f"ends in {TOKEN[-11:]}") == "ends in Jw0Ye2Ua9Pg"


def test_a_token_is_masked_in_a_word_a_key_and_a_large_result():
    rows = [{"n": f"row {n}"} for n in range(1_000)]
    masked = knowing(TOKEN=TOKEN).views.json([*rows, {TOKEN: f"x{TOKEN[3:20]}x"}])
    assert masked == [*rows, {"***": "x***x"}]


def test_the_short_end_of_a_folded_token_is_masked_in_a_log():
    masking.add_secret(TOKEN)
    log = ServerLog()
    log.add("stderr", f"ERROR  \x1b[1m{TOKEN[:9]}\x1b[0m{TOKEN[9:33]}   server.py:41")
    log.add("stderr", f"       {TOKEN[33:]} was refused")
    assert log.text("stderr") == "ERROR  ***   server.py:41\n       *** was refused"


def test_the_plain_parts_of_a_secret_url_stay():
    redactor = knowing(WEBHOOK=f"https://hooks.example.com/services/{TOKEN}")
    assert redactor.views.text("https://hooks.example.com/services/") == "https://hooks.example.com/services/"
    assert redactor.views.text(TOKEN[:20]) == "***"


def test_an_ordinary_word_or_number_never_rewrites_part_of_a_word_a_number_or_a_key():
    redactor = knowing(PASSWORD="production", PIN="20240101")
    data = {
        "production": ["preproduction", "production_db", 20240101, "120240101", "3.20240101"],
        "n": 20240101,
    }
    for form in (data, json.dumps(data), json.dumps(data, indent=2), json.dumps(json.dumps(data))):
        assert redactor.for_file(form) == form
    assert redactor.views.json(["production", "the PIN is 20240101."]) == ["***", "the PIN is ***."]


def test_a_secret_is_masked_however_it_is_escaped_and_wherever_text_is_cut():
    masking.add_secret('pa"ss/wörd!')
    assert masking.mask(json.dumps('x pa"ss/wörd!') + " pa%22ss%2Fw%C3%B6rd%21") == '"x ***" ***'
    assert not any("pa" in masking.shorten('xxxxx pa"ss/wörd!' + "x" * 50, limit) for limit in range(2, 40))


@pytest.mark.parametrize(
    "spelt",
    [r"a&b/ö\"😀\\zz", r"a\u0026b\/\u00F6\u0022\ud83d\ude00\\zz"],
    ids=["as Python writes it", "as Go, PHP and .NET do"],
)
def test_a_secret_is_masked_in_json_within_json(spelt):
    masking.add_secret(json.loads(f'"{spelt}"'))
    text = f'{{"pw": "{spelt}"}}'
    assert masking.mask(text) == '{"pw": "***"}'
    assert masking.mask(json.dumps(text)) == json.dumps('{"pw": "***"}')
    assert not any("a\\" in masking.shorten(text + "x" * 999, limit) for limit in range(2, 60))


def test_in_a_file_each_secret_has_its_own_placeholder():
    redactor = knowing(TOKEN=TOKEN, PASSWORD="password")
    redactor.add(OTHER, "TOKEN")
    stored = redactor.for_file([TOKEN, OTHER, "password", TOKEN[:20]])
    assert stored == ["***<F98103>", "***<F98103#2>", "***<0BE64A>", "***<F98103[0:20]>"]
    assert redactor.for_file(stored) == stored
    assert masking.unnamed(stored) == ["***"] * 4
    assert redactor.restore(stored[:3]) == [TOKEN, OTHER, "password"]


def test_tokens_without_a_name_keep_their_placeholders_in_any_order_and_a_password_gives_nothing_away():
    def stored(*secrets):
        redactor = Redactor()
        redactor.learn(("", secret) for secret in secrets)
        return redactor.for_file(list(secrets))

    first, second = stored(TOKEN, OTHER)
    assert first != second
    assert stored(OTHER, TOKEN) == [second, first]
    assert stored("correct-horse-9") == stored("Tr0ub4dor&3")


def test_a_placeholder_is_the_same_for_a_colleague_with_another_token():
    assert knowing(TOKEN=TOKEN).for_file(TOKEN) == knowing(KEY=TOKEN, TOKEN=OTHER).for_file(OTHER)


@pytest.mark.parametrize(
    ("recorded", "fits"),
    [
        ("***<559AEA>", True),
        ("***", True),
        ("***<559AEA#2>", True),
        ("***<DF7E70>", False),
        ("***<6B23C0>", False),
    ],
)
def test_which_recorded_placeholders_may_stand_for_a_secret(recorded, fits):
    # 559AEA stands for A, DF7E70 for B, and 6B23C0 for a name that is not known here.
    assert knowing(A=TOKEN, B=OTHER).may_stand_for({"key": recorded}, {"key": "***<559AEA>"}) == fits


def test_a_listener_hears_of_each_new_secret_once_it_is_masked():
    redactor, heard = Redactor(), []
    unsubscribe = redactor.subscribe(lambda: heard.append(redactor.for_file(TOKEN)))
    redactor.add(TOKEN, "TOKEN")
    redactor.add(TOKEN, "AGAIN")
    unsubscribe()
    redactor.add(OTHER)
    assert heard == ["***<F98103>"]


def test_errors_warnings_and_views_mask_what_their_makers_did_not():
    error, view = UsageError(f"no {TOKEN}"), View(f"<b>{TOKEN}</b>", TOKEN)
    masking.add_secret(TOKEN)
    with pytest.warns(McpNotebookWarning, match=r"^no \*\*\*$"):
        warnings.warn(f"no {TOKEN}", McpNotebookWarning, stacklevel=1)
    assert (str(error), repr(view)) == ("no ***", "***")
    assert "<b>***</b>" in view._repr_html_()


def test_a_password_that_is_a_word_of_markup_or_code_leaves_the_view_whole():
    for word in ("absolute", "password", "base64"):
        masking.add_secret(word)
    code = 'position:absolute; password=password\n"data:image/png;base64,"'
    assert repr(View("", code)) == code
