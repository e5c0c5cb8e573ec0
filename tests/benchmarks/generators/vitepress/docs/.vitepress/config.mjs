import { readdirSync } from "node:fs";

const files = readdirSync(new URL("..", import.meta.url), { recursive: true });
const pages = files.filter((name) => name.endsWith(".md"));

export default {
  title: "Sample",
  outDir: "../site",
  ignoreDeadLinks: true,
  markdown: { lineNumbers: true },
  themeConfig: {
    editLink: { pattern: "https://example.com/sample/edit/:path" },
    sidebar: pages.map((name) => ({ text: name, link: `/${name}` })),
  },
};
