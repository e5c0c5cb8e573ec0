"""Draw wall times as groups of horizontal bars, in SVG."""

from html import escape

from contenders import label

WIDTH, LEFT, RIGHT, ROW = 640, 150, 56, 19
OURS, PEERS = "#1f6fb2", "#9aa3ad"


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}" {style}>{escape(words)}</text>'


def draw(path, groups):
    """`groups` maps a title to the results of the contenders on one site."""
    longest = max(got.wall for results in groups.values() for got in results.values())
    parts, y = (
        [text(12, 22, "Wall seconds to scrape each page's title and headings: shorter is better")],
        26,
    )
    for title, results in groups.items():
        y += ROW + 8
        parts.append(text(12, y, title, 'font-weight="bold"'))
        for name, got in results.items():
            y += ROW
            width = (WIDTH - LEFT - RIGHT) * got.wall / longest
            color = OURS if name.startswith(("threadpool", "asyncio")) else PEERS
            parts += [
                text(LEFT - 8, y, label(name), 'text-anchor="end"'),
                f'<rect x="{LEFT}" y="{y - 11}" width="{width:.1f}" height="14" fill="{color}"/>',
                text(LEFT + width + 6, y, f"{got.wall:.2f}"),
            ]
    size = f'width="{WIDTH}" height="{y + 16}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {y + 16}" role="img"'
        ' font-family="sans-serif" font-size="12" fill="#1f2328">',
        "<title>Wall seconds of each crawler on each site</title>",
        f'<rect {size} fill="white"/>',
        *parts,
        "</svg>\n",
    ]
    path.write_text("\n".join(lines), encoding="utf-8")
