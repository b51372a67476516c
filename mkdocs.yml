site_name: Raglan
site_description: Tensor operators for dense and ragged batches
site_dir: build/site
strict: true
hooks: [docgen/site/hooks.py]

# The hooks add the README as index.md, and the reference in the order of its index.
nav:
  - Home: index.md
  - Manual:
      - installing.md
      - getting-started.md
      - python.md
      - c.md
      - lod.md
      - ragged-data.md
      - broadcasting.md
      - contract.md
      - running.md
      - gpus.md
      - layers.md
      - training.md
      - encoders.md
      - tasks.md
      - architectures.md
      - shell.md
      - tokenizing.md
      - precision.md
      - models.md
      - initializers.md
      - files.md
      - program.md
      - migrating.md
  - Reference: []
  - Classes:
      - classes/tensor.md
      - classes/lod.md
      - classes/encoder.md
      - classes/tokenizer.md
  - Performance:
      - performance.md
      - benchmarks.md
      - precision-benchmarks.md
  - Tuning: tuning.md
  - Development:
      - building.md
      - testing.md
      - architecture.md
      - adding-an-operator.md
      - adding-an-architecture.md
      - documenting.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  icon:
    logo: material/text
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      toggle: {icon: material/weather-night, name: Dark pages}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      toggle: {icon: material/weather-sunny, name: Light pages}

plugins:
  - search:
      separator: '[\s\-_,:.()<>`"]+'
  - offline

markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences:
      custom_fences:
        - {name: math, class: math, format: !!python/name:pymdownx.superfences.fence_div_format ""}

extra:
  polyfills: [assets/iframe-worker.js]
extra_css: [assets/katex/katex.min.css, assets/site.css]
extra_javascript: [assets/katex/katex.min.js, assets/formulas.js]
