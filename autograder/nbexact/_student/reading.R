# Judges the node that the grader would receive, by the settings of the part's reader.
# There is no parser of maths here: text is vouched for only where it is plain R, which the grader also reads.

reject <- function(key, ...) signal("rejected", say(key, list(...)), key = key)
unsure <- function(key, ...) signal("unsure", say(key, list(...)), key = key)

# What was read, to show. Else it signals `rejected` or `unsure`.
examine <- function(noted, reader) {
  node <- without_notes(noted)
  if (node[[1]] == "limit") reject(paste0("reading.limit_", node[[2]]), limit = LIMITS[[node[[2]]]])
  if (node[[1]] == "missing" || (node[[1]] == "text" && trimws(node[[2]]) %in% c("", "...", "\u2026"))) {
    reject("reading.missing")
  }
  shortened(switch(reader$reader,
    FunctionReader = if (node[[1]] == "function") "" else reject("reading.want_function"),
    TableReader = examine_table(noted),
    ChoiceReader = examine_choice(node, reader),
    MathsReader = , ArrayReader = , SetReader = , FormulaReader = , UnitReader = , BasisReader = examine_maths(node, reader),
    unsure("r.unchecked")
  ))
}

without_notes <- function(node) {
  if (node[[1]] == "list") return(list("list", lapply(node[[2]], without_notes)))
  if (length(node) == 3) without_notes(node[[2]]) else node
}

examine_table <- function(node) {
  cells <- without_notes(node)
  if (cells[[1]] != "list") reject("reading.want_table")
  if (!length(cells[[2]])) reject("reading.empty_table")
  # A list of named vectors is read by its names, and they may differ in length.
  items <- vapply((if (length(node) == 3) node[[2]] else node)[[2]], `[[`, "", 1)
  if (all(items == "labelled")) return(written(node, named = TRUE))
  if (node[[1]] == "list" && !all(items == "list")) reject("reading.want_table")
  found <- flattened(cells)
  if (!length(found$leaves)) reject("reading.empty_table")
  tags <- vapply(found$leaves, `[[`, "", 1)
  if ("complex" %in% tags) reject("reading.not_real")
  if ("function" %in% tags || length(found$sizes) > 2) reject("reading.want_cell")
  written(node, named = TRUE)
}

examine_choice <- function(node, reader) {
  spelling <- function(text) gsub("(?<=\\p{L})[-_.]|[\\s()\\[\\]{}'\"`]", "", tolower(text), perl = TRUE)
  known <- toString(unique(unlist(reader$keys)))
  chosen <- lapply(if (node[[1]] == "list") node[[2]] else list(node), function(item) {
    if (!item[[1]] %in% c("text", "number", "bool")) reject("reading.want_key")
    text <- if (item[[1]] == "text") item[[2]] else written(item)
    key <- c(reader$keys, reader$labels)[[spelling(text)]]
    # A longer text may hold several keys, which only the grader tells apart.
    if (is.null(key) && item[[1]] == "text" && nchar(text) > 1) unsure("r.not_a_key", found = shortened(text), keys = known)
    if (is.null(key)) reject("reading.unknown_key", found = text, keys = known)
    key
  })
  if (isFALSE(reader$several) && length(unique(chosen)) != 1) reject("reading.want_one_key")
  if (length(chosen)) toString(sort(unique(unlist(chosen)))) else "character(0)"
}

# Whether the grader takes this complex number for a real one, with a routine's noise.
is_noise <- function(text, reader) {
  value <- as.complex(gsub("/1", "", text, fixed = TRUE))
  abs(Im(value)) < 1e-14 || reader$reader == "SetReader" && abs(Im(value)) * 1e4 <= abs(Re(value))
}

examine_maths <- function(node, reader) {
  formula <- reader$reader == "FormulaReader"
  # What a reader's settings leave out is as its class has it.
  rank <- if ("rank" %in% names(reader)) reader$rank else if (reader$reader %in% c("MathsReader", "UnitReader")) 0
  form <- if (formula) reader$form else "expression"
  found <- flattened(node)
  for (leaf in found$leaves) {
    switch(leaf[[1]],
      number = if (leaf[[2]] %in% c("nan", "inf", "-inf")) reject("reading.not_real"),
      complex = if (!isTRUE(reader$complex) && !is_noise(leaf[[2]], reader)) reject("reading.complex"),
      other = reject(if (formula) "reading.formula_type" else "reading.type", found = leaf[[2]]),
      missing = reject("reading.gap"), "function" = reject("reading.uncalled"),
      bool = if (formula || !isTRUE(rank > 0) || node[[1]] != "list") reject("reading.boolean")
    )
  }
  # One text may hold a whole vector, and several conditions count as one: the texts are then read first.
  conditions <- formula && isTRUE(rank == 0) && !identical(form, "expression")
  if (node[[1]] != "text" && !(conditions && length(found$leaves))) examine_shape(found$sizes, rank, reader)
  for (leaf in found$leaves) {
    given <- if (leaf[[1]] == "text") form_of_text(leaf[[2]], reader) else "expression"
    if (conditions && given == "expression" && node[[1]] == "list") examine_shape(found$sizes, rank, reader)
    if (is.null(form) || given == form) next
    # The grader drops the `y =` of `y = 2*x`, and reads `(0, 1)` as an interval.
    if (given == "equation") unsure("r.text", text = shortened(leaf[[2]]))
    reject(if (formula) paste0("reading.want_", form) else "reading.want_value")
  }
  if (node[[1]] == "text") examine_shape(found$sizes, rank, reader)
  written(if (length(found$leaves) == 1) found$leaves[[1]] else node)
}

flattened <- function(node) {
  if (node[[1]] != "list") return(list(sizes = numeric(), leaves = list(node)))
  inner <- lapply(node[[2]], flattened)
  sizes <- unique(lapply(inner, `[[`, "sizes"))
  if (length(sizes) > 1) reject("reading.ragged")
  list(sizes = c(length(inner), unlist(sizes)), leaves = do.call(c, lapply(inner, `[[`, "leaves")))
}

# As `shaped` in value.py.
examine_shape <- function(found, rank, reader) {
  long <- found[found != 1]
  if (reader$reader == "BasisReader") {
    if (!length(found)) reject("reading.want_vectors")
    if (!prod(found)) return()
  }
  wanted <- as.numeric(unlist(reader$shape))
  crossed <- function(sizes) paste(sizes, collapse = " \u00d7 ")
  set <- reader$reader == "SetReader"
  if (is.null(rank)) rank <- length(long)
  if (reader$reader == "ArrayReader" && rank > 2) {
    if (!length(wanted) || identical(found, wanted)) return()
    reject("reading.array_shape", found = crossed(if (length(found)) found else 1), wanted = crossed(wanted))
  }
  if ((set || rank == 1) && length(long) > 1) reject("reading.want_flat", found = crossed(found))
  if (set) return()
  if (rank == 0 && length(long)) reject("reading.want_single", found = prod(found))
  if (prod(found) == 0) reject("reading.empty")
  if (length(long) > 2) reject("reading.too_deep", found = crossed(found))
  loose <- (rank == 1 || length(found) != 2) && identical(long, wanted[wanted != 1])
  if (!length(wanted) || identical(found, wanted) || loose) return()
  if (length(wanted) == 1) {
    reject(if (length(found)) "reading.vector_length" else "reading.want_vector", found = prod(found), wanted = wanted)
  }
  key <- if (length(found) == 2) "reading.matrix_shape" else "reading.want_rows"
  reject(key, found = crossed(found), wanted = crossed(wanted))
}

UNARY <- c(
  "(", "+", "-", "sqrt", "exp", "log", "log2", "log10", "abs", "sign", "floor", "ceiling",
  "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"
)
BINARY <- c("+", "-", "*", "/", "^", "min", "max")

form_of_text <- function(text, reader) {
  variables <- unlist(reader$names)
  imaginary <- isTRUE(reader$complex) && !"i" %in% variables
  bare <- function(text) gsub("**", "^", gsub("\\s", "", text), fixed = TRUE)
  spelt <- if (imaginary) gsub("\\bI\\b", "i", gsub("(^|[-+*(] *)([\\d.]+)i\\b(?! *[*^])", "\\1\\2*i", text, perl = TRUE)) else text
  code <- parsed(spelt)
  # R and the grader may differ on 2.10^3 and on 1,500, and `0x1F` or `2L` is R's alone.
  usual <- !is.null(code) && bare(deparsed(code)) == bare(spelt) && !grepl("\\d,\\d", text)
  constants <- c("pi", if (imaginary) "i", if (is.character(reader$free)) grep("^[BCKck]_?\\d*$", all.vars(code), value = TRUE))
  if (usual && length(unknown <- setdiff(all.vars(code), c(variables, constants)))) {
    unsure(if (length(variables)) "r.unknown_name" else "r.word", found = unknown[1], names = toString(variables))
  }
  form <- if (usual) form_of_code(if (imaginary) do.call(substitute, list(code, list(i = 1i))) else code)
  if (is.null(form)) unsure("r.text", text = shortened(text))
  form
}

form_of_code <- function(code) {
  name <- called(code)
  parts <- if (is.call(code)) as.list(code)[-1]
  if (name %in% c("=", "==", "<", "<=", ">", ">=") && all(vapply(parts, is_plain, NA))) {
    return(if (name %in% c("=", "==")) "equation" else "inequality")
  }
  if (name == "&" && identical(unique(lapply(parts, form_of_code)), list("inequality"))) return("inequality")
  if (is_plain(code)) "expression"
}

# Arithmetic and the usual functions, of a depth and with constants that the grader accepts.
is_plain <- function(code, depth = 0) {
  if (!is.call(code)) return(is.symbol(code) || ((is.numeric(code) && is.finite(code)) || identical(code, 1i)))
  name <- called(code)
  parts <- as.list(code)[-1]
  deeper <- depth + !name %in% c("+", "-", "*", "/")
  usual <- name %in% list(UNARY, BINARY, NULL)[[min(3, max(1, length(parts)))]] && length(parts) && is.null(names(parts))
  if (!usual || deeper > LIMITS$nesting / 2 || !all(vapply(parts, is_plain, NA, deeper))) return(FALSE)
  constant <- function(code) {
    if (all(all.vars(code) == "pi")) tryCatch(suppressWarnings(eval(code, baseenv())), error = function(error) NaN) else 1
  }
  last <- constant(parts[[length(parts)]])
  is.finite(constant(code)) && !(name == "/" && last == 0) && !(name == "^" && abs(last) > 1000)
}

# As R code, more or less. With `named`, each entry follows its label.
written <- function(node, named = FALSE, columns = NULL) {
  labels <- if (node[[1]] == "labelled") lapply(node[[3]], unlist)
  if (node[[1]] == "label") return(node[[3]])
  if (length(node) == 3) node <- node[[2]]
  if (node[[1]] == "missing") return("NA")
  if (node[[1]] %in% c("number", "complex")) return(gsub("/1", "", node[[2]], fixed = TRUE))
  if (node[[1]] != "list") return(as.character(node[[length(node)]]))
  shown <- seq_len(min(length(node[[2]]), 150))
  items <- vapply(node[[2]][shown], written, "", named, labels$columns)
  names <- c(labels$rows, columns)[shown]
  if (named && length(names)) items <- paste(names, "=", items)
  paste0(if (any(grepl("^(.* = )?c\\(", items))) "rbind(" else "c(", toString(items), ")")
}

shortened <- function(text) if (nchar(text) > 400) paste0(substr(text, 1, 400), "\u2026") else text
