"""How well a model uses the demo's tools, before and after one of them is reworded."""

import argparse
from pathlib import Path

from mcp_notebook import connect, evaluate, tools

CASES = Path(__file__).with_name("demo_cases.yaml")


def main(words=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url", metavar="URL", help="an OpenAI-compatible endpoint")
    parser.add_argument("--model")
    parser.add_argument("--api-key", help="as '${VAR}'")
    parser.add_argument("--for", dest="provider")
    parser.add_argument("--temperature", type=float)
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--concurrency", type=int, default=1)
    options = {name: value for name, value in vars(parser.parse_args(words)).items() if value is not None}

    connect("demo", demo=True)
    for name in tools.demo:  # so that both runs have the same function names, and only the words differ
        tools.demo[name].adapt("tracker")
    before = evaluate(CASES, "tracker", **options)
    print(f"Before\n{before}\n", flush=True)
    tools.demo.list_issues.adapt(
        "tracker",
        description="List, find or count issues, oldest first. Use it when no issue's number is given.",
        describe={"label": "Only those with this label or tag, such as bug, feature or ui."},
    )
    after = evaluate(CASES, "tracker", **options)
    print(f"After\n{after}\n\n{after.compare(before)}")
    return 0 if before.passed and after.passed else 2


if __name__ == "__main__":
    raise SystemExit(main())
