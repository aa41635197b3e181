"""Remake docs/images from the example's failing run: `python -m tests.support.screenshots`."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from markdown_it import MarkdownIt

from tests.support.browser import open_page

ROOT = Path(__file__).parents[2]
IMAGES = ROOT / "docs" / "images"
COMMENT_STYLE = """
body { margin: 0; font: 14px/1.5 "Liberation Sans", sans-serif; color: #1f2328; }
article { width: 860px; border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; }
header { padding: 8px 16px; border-bottom: 1px solid #d1d9e0; background: #f6f8fa; color: #59636e; }
header b { color: #1f2328; }
main { padding: 16px 16px 4px; }
main > * { margin: 0 0 12px; }
h3 { font-size: 17.5px; }
table { border-collapse: collapse; }
th, td { padding: 6px 13px; border: 1px solid #d1d9e0; }
tbody tr:nth-child(even) { background: #f6f8fa; }
code { padding: 2px 5px; border-radius: 6px; background: #eff1f3; font: 12px "Liberation Mono"; }
blockquote { padding-left: 14px; border-left: 4px solid #d1d9e0; color: #59636e; }
blockquote p { margin: 0; }
"""


def failing_run(folder):
    example = shutil.copytree(ROOT / "examples" / "support", folder / "support")
    commands = {("calibrate",): 0, ("run", "--candidate", "candidate-regressed.jsonl"): 1}
    for arguments, expected in commands.items():
        ended = subprocess.run([sys.executable, "-m", "gate", *arguments], cwd=example, check=False)
        if ended.returncode != expected:
            sys.exit(f"`gate {arguments[0]}` exited {ended.returncode}, not {expected}.")
    return example / "gate-out"


def main():
    with TemporaryDirectory() as folder, open_page() as page:
        out = failing_run(Path(folder))
        page.set_viewport_size({"width": 1200, "height": 800})
        page.goto((out / "report.html").as_uri())
        cases = page.locator("#explorer").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1200, "height": cases["y"] + cases["height"] + 20}
        page.screenshot(path=IMAGES / "report.png", full_page=True, clip=clip)

        comment = MarkdownIt().enable("table").render((out / "comment.md").read_text("utf-8"))
        page.goto("about:blank")  # leaves the report's security policy behind
        page.set_content(
            f"<!doctype html><style>{COMMENT_STYLE}</style><article>"
            f"<header><b>github-actions</b> commented</header><main>{comment}</main></article>"
        )
        page.locator("article").screenshot(path=IMAGES / "comment.png")


if __name__ == "__main__":
    main()
