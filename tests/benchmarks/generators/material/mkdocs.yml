site_name: Sample
repo_url: https://example.com/sample
edit_uri: edit/
use_directory_urls: false
theme:
  name: material
  font: false
  features: [content.action.edit, content.code.copy, navigation.footer, navigation.top]
validation: {links: {not_found: ignore}}
markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - footnotes
  - toc: {permalink: true}
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.details
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
