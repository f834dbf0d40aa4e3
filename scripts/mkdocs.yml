# For build_site.py, which gathers the pages and adds the navigation.
site_name: toolcall-lessons
strict: true
use_directory_urls: false
validation:
  links: {anchors: warn, unrecognized_links: warn}
theme:
  name: material
  font: false # nothing is fetched from elsewhere
  features: [navigation.tabs, navigation.footer, content.code.copy, toc.integrate]
extra_css: [docs/site.css]
markdown_extensions:
  - attr_list
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.details
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [".."]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_if_no_docstring: true
            merge_init_into_class: true
            separate_signature: true
            show_signature_annotations: true
            extensions: [reference_extension.py]
            filters: ["!^_"]
