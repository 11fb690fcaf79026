# The twin of copied_cells.py: the cells at which nbgrader's Validate stops before it runs anything.

last_seen <- new.env()

# For each, in the notebook as it was last saved: the key of the advice, and that advice's fields.
spare_cells <- function(released_as) {
  paths <- file.path(notebook_folder, c(basename(Sys.getenv("JPY_SESSION_NAME")), released_as))
  saved <- file.info(paths[endsWith(paths, ".ipynb") & file.exists(paths)][1])[c("size", "mtime")]
  if (!isTRUE(saved$size <= 50 * 2^20)) return(list())
  if (!identical(saved, last_seen$saved)) {
    last_seen$saved <- saved
    # IRkernel itself needs jsonlite.
    last_seen$spare <- tryCatch(spare_in(jsonlite::read_json(rownames(saved))$cells), error = function(error) list())
  }
  last_seen$spare
}

spare_in <- function(cells) {
  each <- function(field) vapply(cells, function(cell) paste(unlist(field(cell)), collapse = ""), "")
  names <- each(function(cell) {
    nbgrader <- cell$metadata$nbgrader
    if (any(unlist(nbgrader[c("grade", "solution", "locked")]))) nbgrader$grade_id
  })
  starts <- substr(sub("\n.*", "", trimws(each(function(cell) cell$source))), 1, 50)
  # JupyterLab lets a pasted copy be deleted, but neither the original nor its split pieces.
  deletable <- each(function(cell) cell$metadata$deletable) != "FALSE"
  ranked <- order(deletable)
  lapply(sort(ranked[duplicated(names[ranked], incomparables = "")]), function(position) {
    kept <- ranked[match(names[position], names[ranked])]
    list(
      key = if (deletable[position]) "checking.copied_cell" else "checking.split_cell",
      position = position, start = starts[position], kept = kept, kept_start = starts[kept]
    )
  })
}
