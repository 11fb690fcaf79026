# Zensical builds the manual from this. `make docs` first gathers the pages.
site_name: nbexact
docs_dir: build/pages
site_dir: build/manual

theme:
  # The theme's own fonts would come from an outside host.
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # Anchors are then the same as in the repository's own view of a page.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Start here:
      - Contents: README.md
      - What nbexact is: overview.md
      - instructor.md
      - first-exercise.md
      - student.md
      - student.fr.md
  - Teach:
      - assignments.md
      - site.md
      - practice.md
      - review.md
      - reports.md
      - term.md
      - numbers.md
  - Write exercises:
      - authoring.md
      - statements.md
      - derivations.md
      - programs.md
      - plots.md
      - r.md
      - cookbook.md
      - cookbook-maths.md
      - cookbook-programs.md
  - Moodle and Canvas:
      - lti.md
      - lms-sync.md
      - lms.md
  - Install:
      - server.md
      - laptop.md
      - jupyterhub.md
      - cluster.md
      - nbgrader.md
  - Reference:
      - glossary.md
      - reference.md
      - answers.md
      - exercises.md
      - marking.md
      - status.md
      - security.md
      - formats.md
      - performance.md
  - The project:
      - CHANGELOG.md
      - CONTRIBUTING.md
      - architecture.md
