"""What each kind of markup becomes. A case is a page's content, and its Markdown."""

from support import links

BOTH = "**npm**\n\nOne\n\n**yarn**\n\nTwo"
RADIOS = [f"<input type=radio name=g id={name}>" for name in ("n", "y")]
LABELS = ["<label for=n>npm</label>", "<label for=y>yarn</label>"]
ROW = RADIOS[0] + LABELS[0] + RADIOS[1] + LABELS[1]
TABS = {
    "<div role=tablist><button role=tab aria-controls=b>yarn</button>"
    "<button role=tab aria-controls=a>npm</button></div>"
    "<div id=a role=tabpanel>One</div><div id=b role=tabpanel hidden>Two</div>": BOTH,
    "<button role=tab id=a>npm</button><button role=tab id=b>yarn</button><p>Pick.</p>"
    "<div role=tabpanel aria-labelledby=a>One</div>"
    "<div role=tabpanel aria-labelledby=b hidden>Two</div>": f"Pick.\n\n{BOTH}",
    "<button role=tab>npm</button><button role=tab>yarn</button>"
    "<div role=tabpanel>One</div><div role=tabpanel hidden>Two</div>": BOTH,
    "<ul role=tablist><li role=tab>npm<li role=tab>yarn</ul>"
    "<div><div role=tabpanel>One</div><div role=tabpanel hidden>Two</div></div>": BOTH,
    "<div role=tablist><div><button role=tab>npm</button></div><div><button role=tab>yarn</button>"
    "</div></div><div role=tabpanel>One</div><div role=tabpanel hidden>Two</div>": BOTH,
    "<nav><ul><li><a data-toggle=tab href=#a>npm</a><li><a data-toggle=tab href=#b>yarn</a></ul>"
    "</nav><div id=a>One</div><div id=b style='display: none'>Two</div>": BOTH,
    "<div class=tab><button>npm</button><button>yarn</button></div>"
    "<div>One</div><div style=display:none>Two</div>": BOTH,
    f"{RADIOS[0]}{LABELS[0]}<div>One</div>{RADIOS[1]}{LABELS[1]}<div>Two</div>": BOTH,
    f"{ROW}<section>One</section><section hidden>Two</section>": BOTH,
    f"{''.join(RADIOS)}<div>{''.join(LABELS)}</div><div><div>One</div><div>Two</div></div>": BOTH,
    f"<div>{ROW}</div><div><div>One</div><div>Two</div></div><div>End</div>": f"{BOTH}\n\nEnd",
    "<a role=tab title=npm>\uf17c</a><div role=tabpanel hidden>One</div>": "**npm**\n\nOne",
    f"<form>{ROW}<div>One</div><div>Two</div></form>": "npm yarn\n\nOne\n\nTwo",
}
FOLDS = {
    "<h3><button aria-controls=a>Why?</button></h3><div id=a hidden>So.</div>": "### Why?\n\nSo.",
    "<dl><dt><button>Why?</button><dd hidden>So.</dl>": "**Why?**\n\nSo.",
    "<button data-bs-toggle=collapse data-bs-target=#a>Why?</button>"
    "<p id=a style=display:none>So.": "**Why?**\n\nSo.",
    "<button aria-expanded=false>Why?</button><div hidden>So.</div>": "**Why?**\n\nSo.",
    "<h3><button aria-controls=a>Why?</button></h3><div id=a hidden class=faq-menu-item>So.</div>":
        "### Why?\n\nSo.",
    "<details><summary>Why?</summary><div style=display:none>So.</div></details>":
        "**Why?**\n\nSo.",
    "<button aria-controls=m aria-haspopup=true>Share</button><ul id=m hidden><li>Mail</ul>Text"
    "<button aria-controls=d>Open</button><div id=d role=dialog hidden>Dialog</div>"
    "<button aria-controls=n>Menu</button><div id=n class=mobile-menu hidden>Home</div>"
    "<div class='modal fade'>Modal</div><p hidden>Never shown": "Text",
}  # fmt: skip
PYTHON = "```python\nx = 1\n```"
CODE = {
    "<div class='highlight-python notranslate'><div class=highlight><pre>x = 1</pre>": PYTHON,
    "<div class=language-python><span>python</span><button>Copy</button><pre>x = 1</pre>"
    "<div class=line-numbers-wrapper>1</div>": PYTHON,
    "<div><div class=head><span>Python</span></div><pre class=lang-python>x = 1</pre>": PYTHON,
    "<div data-lang=python><p>python</p><pre>x = 1</pre></div>": PYTHON,
    "<details><summary>Python</summary><pre class=lang-python>x = 1</pre>":
        f"**Python**\n\n{PYTHON}",
    "<pre data-lang=python><code>x = 1</code></pre>": PYTHON,
    "<pre class='brush: python'><span style=user-select:none>1</span>x = 1</pre>": PYTHON,
    "<div class='mw-highlight mw-highlight-lang-python'><code><pre>x = 1</pre></code>": PYTHON,
    "<div class=language-python><table><tr><th colspan=2>a.py<tr><td class=linenos><pre>1</pre>"
    "<td><pre>x = 1</pre></table>": f"a.py\n\n{PYTHON}",
    "<div class=highlight-default><pre>x</pre>": "```\nx\n```",
    "<div class=lang-en><p>In English<pre>x</pre>": "In English\n\n```\nx\n```",
    "<p style='white-space:pre-wrap'>See <a href=/shop>the shop</a>.\nSoon.</p>":
        "See [the shop](/shop).  \nSoon.",
}  # fmt: skip
MARKS = {
    "<em>Optional</em><em>[</em><em>str</em><em>]</em>": "*Optional\\[str\\]*",
    "<p>A <em>café</em><p><b>B</b> <i>c <b>d</b></i>": "A *café*\n\n**B** *c **d***",
    "<b>Note:</b>text <b>Tip:&nbsp;</b>text": "Note:text **Tip:**\xa0text",
    "Wow!<a href=/shop>Shop</a>": "Wow\\![Shop](/shop)",
    "add_url_rule a__b _c __d__ <code>e\\_f &lt;em></code>":
        "add_url_rule a__b _c \\_\\_d\\_\\_ `e\\_f <em>`",
    "<dl><dt>add_url_rule<dd>Adds.</dl>": "**add_url_rule**\n\nAdds.",
    "<dl><dt class=sig>\n<span>f_g</span>(<em>*a</em>)<a href=/s>[source]</a><a href=#f>¶</a>"
    "<dd>Adds.</dl>": "**`f_g(*a)`** [\\[source\\]](/s)\n\nAdds.",
}  # fmt: skip
WARNING = "> **Warning**\n>\n> Hot.\n\nEnd"
NOTES = {
    "<div class='admonition warning'><p class=admonition-title>Warning<p>Hot.</div>End": WARNING,
    "<aside class=x-aside--caution aria-label=Warning><p>Hot.</aside>End": WARNING,
    "<details class=warning><summary>Warning</summary><p>Hot.</details>End": WARNING,
    "<div role=note><div class=title><p>Warning</div><p>Hot.</div>End": WARNING,
    "<div class=text-warning>Only yellow</div>": "Only yellow",
    "<blockquote>Words<footer>Author</footer></blockquote>": "> Words\n>\n> Author",
    "<section><aside>A topic</aside><aside><a href=/>Related</a></aside></section>": "A topic",
    "<div class=has-sidebar><a href=/a>An index</a></div>": "[An index](/a)",
    "<div class=toc>On this page <a href=#a>The first of the parts</a></div>Text": "Text",
}
TEX = "<annotation encoding=application/x-tex>x^2</annotation>"
FORMULAS = {
    f"A <span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><mn>2</mn>{TEX}"
    "</semantics></math></span><span aria-hidden=true>x2</span></span>.": "A $x^2$.",
    "<span class=mwe-math-element><span style='display: none' class=mwe-math-mathml-inline>"
    "<math alttext=a_b></math></span><img src=/f.svg alt=a_b aria-hidden=true></span>": "$a_b$",
    f"A<math display=block><semantics><mi>x</mi>{TEX}</semantics></math>": "A\n\n$$x^2$$",
    "<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mfrac></math>":
        "$\\frac{x^{2}}{3}$",
    "<span class=math>\\(a_1 \\\\ b\\)</span>": "$a_1 \\\\ b$",
    "A <script type=math/tex>b % c\n+ d</script><script class=math>draw()</script>": "A $b + d$",
}  # fmt: skip
LINKS = {
    "<a href=/a aria-label=Feed><i class=icon></i></a> <a href=/a><svg><title>Cart</title></svg>"
    "</a> <a href=/a></a><a href=/a><img src=data:, alt=Logo></a>":
        "[Feed](/a) [Cart](/a) [Logo](/a)",
    "<h2>A<span>[<a href=/e>edit</a> | <a href=/e>edit source</a>]</span></h2>": "## A",
    "<h2>A</h2><span>[<a href=/e>edit</a>]</span><p>You may <a href=/e>edit</a> it.":
        "## A\n\nYou may [edit](/e) it.",
    "<h2>A<span class=mw-editsection>[<a href=/e>Bearbeiten</a>]</span></h2>": "## A",
    "<h2><a href=#a>A</a><a href=#a>\uf0c1</a></h2><a href=#a><span class=sr-only>Link</span></a>":
        "## A",
    "<h2><a href=/e>Edit</a></h2><a href=ftp://a.test/>Files</a>": "## [Edit](/e)\n\nFiles",
}  # fmt: skip
TEMPLATES = {
    "A<template><pre>1</pre><label>Never shown</label></template>": "A",
    "<x-card><template shadowrootmode=open><h2>A</h2><template>No</template></template>B</x-card>":
        "## A\n\nB",
    "<p>A<svg><template shadowrootmode=open>No": "A",
}  # fmt: skip


def test_each_kind_of_markup(crawl, serve):
    cases = TABS | FOLDS | CODE | MARKS | NOTES | FORMULAS | LINKS | TEMPLATES
    pages = {f"/{number}": f"<main>{html}</main>" for number, html in enumerate(cases)}
    crawl(site := serve({"/": links(*pages), **pages}), "--with=markdown", "--max-depth=1")
    for number, (html, expected) in enumerate(cases.items()):
        text = (crawl.folder / f"output/markdown/{number}.md").read_text("utf-8")
        assert text.split("---\n", 2)[2].strip().replace(site.url, "") == expected, html
