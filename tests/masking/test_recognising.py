import random
import string

import pytest

from mcp_notebook import masking
from mcp_notebook.masking.recognising import secrets_in_value


@pytest.mark.parametrize(
    ("name", "value", "secrets"),
    [
        ("GITHUB_TOKEN", "abcdefgh", ["abcdefgh"]),
        ("GITHUB_TOKEN", "abcdefg", []),
        ("REGION", "north-by-northwest", []),
        ("Authorization", "Bearer abcdefgh", ["abcdefgh"]),
        ("DATABASE_URL", "postgres://me:abcdefgh@db/x", ["abcdefgh"]),
        ("", "https://example.com/mcp?api_key=abcdefgh&region=northwest", ["abcdefgh"]),
        ("GITHUB_PAT", "abcdefgh", ["abcdefgh"]),
        ("PATH", "/usr/local/bin", []),
        ("AUTHOR", "abcdefgh", []),
        ("DB", "redis://:p@ss/word@db:6379/0", ["p@ss/word"]),
        ("DB", "Server=db;User Id=me;Password='ab;cd efgh';", ["ab;cd efgh"]),
        ("HEADERS", '{"Authorization": "Bearer abcdefgh", "Version": "2022-06-28"}', ["abcdefgh"]),
        ("Cookie", "a=abcdefgh", ["a=abcdefgh", "abcdefgh"]),
    ],
)
def test_what_counts_as_a_secret(name, value, secrets):
    assert list(dict.fromkeys(masking.Redactor().learn(secrets_in_value(name, value)))) == secrets


@pytest.mark.parametrize(
    "name",
    [
        *("PGPASSWORD", "apiKey", "X-Api-Key", "OPENAI_KEY", "API_KEY_2", "SECRET_KEY_BASE"),
        *("GITHUB_TOKEN_PROD", "DB_PWD", "SESSION", "SESSION_ID", "AWS_SECRET_ACCESS_KEY"),
        *("SLACK_WEBHOOK_URL", "AUTH_HEADER", "client_secret"),
    ],
)
def test_a_name_that_says_secret(name):
    assert masking.is_sensitive(name)


@pytest.mark.parametrize(
    "name",
    [
        *("keyword", "keyboard", "monkey", "SESSION_MODE", "KEY_ID", "AWS_ACCESS_KEY_ID", "TOKEN_URL"),
        *("TOKEN_FILE", "AUTH_USER", "MAX_TOKENS", "tokenizer", "secretary", "PROJECT_KEY", "sortKey"),
        *("KEY_COLUMN", "PWD", "passenger"),
    ],
)
def test_a_name_that_only_sounds_so(name):
    assert not masking.is_sensitive(name)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("x7Kq9ZpL2mWv", "***"),
        ("0123456789abcdef0123", "***"),
        ("550e8400-e29b-41d4-a716-446655440000", "***"),
        ("XK7P-9QRT-2MWD-5HJN", "***"),
        ("k#9Lp!2x$Qw7", "***"),
        ("https://hooks.example.com/services/T0A1/B2C3/x7Kq9ZpL", "https://hooks.example.com/services/***"),
    ],
)
def test_a_variable_of_any_name_is_a_secret_if_it_looks_random(value, shown):
    masking.note_variable("SETTING", value)
    assert masking.mask(value) == shown


@pytest.mark.parametrize(
    "value",
    [
        *("/tmp/tmpab3k9x2q7", "C:\\Users\\me", "1234567890123456789", "eu-central-1", "production"),
        *("https://example.com/api/v2", "ada.lovelace@example.com", "acme-billing-2024"),
        *("claude-3-5-sonnet-20241022", "2024-01-01T10:00:00Z", "ThisIsMyProjectName"),
        *("s3://acme-prod-logs/2024/01", "meta-llama/Llama-3.1-70B-Instruct"),
        *("k8s-prod-use1-cluster01", "backup20240101"),
    ],
)
def test_a_setting_is_no_secret(value):
    masking.note_variable("SETTING", value)
    assert masking.mask(value) == value


@pytest.mark.parametrize(
    "alphabet", ["0123456789abcdef", string.ascii_lowercase, string.ascii_letters + string.digits + "-_"]
)
def test_generated_tokens_look_random(alphabet):
    generator = random.Random(1)
    for _ in range(100):
        masking.current().clear()
        masking.note_variable("SETTING", token := "".join(generator.choices(alphabet, k=40)))
        assert masking.mask(token[5:17]) == "***"
