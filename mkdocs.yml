# `make site` builds this. tools/site_pages.py adds the pages from outside docs/.
site_name: kyuuri
site_dir: build/site
use_directory_urls: false
strict: true
hooks: [tools/site_pages.py]
theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from elsewhere.
  navigation_depth: 2
extra_css: [site.css]
markdown_extensions:
  - codehilite: {noclasses: true, guess_lang: false}
  - toc: {permalink: true}
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - Tutorials:
      - quickstart.md
      - add_a_game.md
      - diagnosis.md
      - exact.md
      - experiments.md
      - ja.md
  - How-to guides:
      - training.md
      - adapting.md
      - models.md
      - evaluation.md
      - search.md
      - data_and_text.md
      - openspiel.md
      - examples.md
      - playing.md
      - playing_karuta.md
      - browser.md
      - coach.md
      - online.md
      - contributing.md
  - Reference:
      - kyuuri.md
      - black_janken.md
      - karuta.md
      - shipped.md
      - environments.md
      - authoring.md
      - api.md
      - commands.md
      - formats.md
      - protocol.md
      - glossary.md
      - changelog.md
  - Explanation:
      - results.md
      - architecture.md
