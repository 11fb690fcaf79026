# The twin of capture.py: a student's R variable as the same bounded JSON, in base R alone.
# It is evaluated in an environment whose parent is base, so that no name of the student's masks ours.
# `r_capture.source` puts LIMITS before it.

capture <- function(name, calls = NULL) {
  text <- tryCatch({
    value <- get0(name, globalenv(), inherits = FALSE)
    tried <- !is.null(calls) && is.function(value)
    to_json(if (tried) call_all(value, from_json(calls)) else describe(value))
  }, error = function(error) "null")
  if (nchar(text, "bytes") <= LIMITS$bytes) text else '["limit","bytes"]'
}

to_json <- function(node) {
  if (is.list(node)) {
    items <- vapply(node, to_json, "")
    if (is.null(names(node))) return(paste0("[", paste(items, collapse = ","), "]"))
    return(paste0("{", paste0('"', names(node), '":', items, collapse = ","), "}"))
  }
  if (is.logical(node)) return(tolower(node))
  codes <- utf8ToInt(if (validUTF8(node)) node else iconv(node, "latin1", "UTF-8"))
  plain <- codes >= 32 & codes < 127 & codes != 34 & codes != 92
  if (all(plain)) return(paste0('"', node, '"'))
  shown <- intToUtf8(codes, multiple = TRUE)
  shown[!plain] <- ifelse(
    codes[!plain] < 65536,
    sprintf("\\u%04x", codes[!plain]),
    sprintf("\\u%04x\\u%04x", 55232L + codes[!plain] %/% 1024L, 56320L + codes[!plain] %% 1024L)
  )
  paste0('"', paste(shown, collapse = ""), '"')
}

# For our own JSON alone, never a student's: outside its strings, it is R but for three signs.
from_json <- function(text) {
  signs <- c("[\\[{]" = "list(", "[\\]}]" = ")", ":" = "=")
  for (sign in names(signs)) {
    text <- gsub(paste0('"(?:[^"\\\\]++|\\\\.)*+"(*SKIP)(*FAIL)|', sign), signs[[sign]], text, perl = TRUE, useBytes = TRUE)
  }
  Encoding(text) <- "UTF-8"
  eval(str2lang(text), list(true = TRUE, false = FALSE, null = NULL, Infinity = Inf), baseenv())
}

# A parameter or an argument, from its JSON form. Like entries make a vector, and like rows a matrix.
rebuild <- function(node) {
  if (!is.list(node)) return(node)
  if (!is.null(node[["array"]])) {
    entries <- if (length(node$array)) unlist(node$array) else numeric()
    shape <- unlist(node$shape)
    return(if (length(shape) < 2) entries else aperm(array(entries, rev(shape))))
  }
  if (!is.null(node[["data_array"]])) return(rebuild(node$data_array))
  if (!is.null(node[["data_frame"]])) {
    types <- node[["dtypes"]]
    return(list2DF(Map(function(cells, name) column_of(cells, types[[name]]), node$data_frame, names(node$data_frame))))
  }
  if (!is.null(node[["in_r"]])) {  # An author's function, with the values that its Python twin closed over.
    return(eval(str2expression(node$in_r), list2env(lapply(node$scope, rebuild), parent = parent.env(globalenv()))))
  }
  if (!is.null(node[["tuple"]])) return(rebuild(node$tuple))
  if (!is.null(node[["dict"]])) {
    keys <- vapply(node$dict, function(pair) as.character(pair[[1]]), "")
    return(structure(lapply(node$dict, function(pair) rebuild(pair[[2]])), names = keys))
  }
  if (!length(node)) return(numeric())
  items <- lapply(node, rebuild)
  alike <- function(test) length(unique(lapply(items, test))) == 1
  flat <- all(vapply(items, function(item) length(item) && is.atomic(item) && is.null(dim(item)), NA))
  rows <- vapply(node, is.list, NA)
  if (!(flat && alike(mode) && alike(length) && all(rows == rows[1]))) return(items)
  if (rows[1]) do.call(rbind, items) else unlist(items)
}

# `type` is the column's in pandas, if that is known.
column_of <- function(cells, type) {
  cells <- unlist(replace(cells, !lengths(cells), NA))
  if (is.list(type)) return(factor(cells, unlist(type$categories), ordered = type$ordered))
  if (any(startsWith(c(type, ""), "datetime"))) return(as.POSIXct(cells, tz = "UTC"))
  if (any(startsWith(tolower(c(type, "")), "float")) || is.null(cells)) as.numeric(cells) else cells
}

describe <- function(value) {
  left <- list2env(LIMITS)
  tryCatch(
    node_of(value, 0, left),
    past_limit = function(limit) list("limit", conditionMessage(limit)),
    error = function(error) other(value)
  )
}

other <- function(value) list("other", substr(class(value)[1], 1, 60))

signal <- function(class, message, ...) {
  stop(structure(list(message = message, ...), class = c(class, "condition")))
}

spend <- function(left, limit, amount) {
  left[[limit]] <- left[[limit]] - amount
  if (left[[limit]] < 0) signal("past_limit", limit)
}

node_of <- function(value, depth, left) {
  if (depth > LIMITS$nesting) signal("past_limit", "nesting")
  each <- function(count, item) {
    spend(left, "entries", count)
    list("list", lapply(seq_len(count), function(index) node_of(item(index), depth + 1, left)))
  }
  if (is.null(value)) return(list("missing"))
  if (is.function(value)) return(list("function"))
  if (is.expression(value) && length(value) == 1) return(node_of(value[[1]], depth + 1, left))
  if (called(value) == "c") return(node_of(as.list(value)[-1], depth + 1, left))
  if (is.symbol(value) || is.call(value)) return(node_of(maths_text(value), depth, left))
  if (isS4(value) && length(dim(value)) == 2) {  # The Matrix package.
    spend(list2env(LIMITS), "entries", prod(dim(value)))
    value <- as.matrix(value)
  }
  if (inherits(value, "integrate")) value <- value$value
  if (inherits(value, "difftime")) value <- paste(as.numeric(value), units(value))
  if (is.factor(value)) value <- structure(as.character(value), names = names(value))
  if (inherits(value, "ftable")) value <- as.table(value)
  if (is.table(value) && length(dim(value)) > 2) value <- as.data.frame(value)
  if (is.data.frame(value)) return(frame_node(value, depth, left))
  known <- is.numeric(value) || is.complex(value) || is.character(value) || is.logical(value)
  if (!(known || is.expression(value) || (is.list(value) && !is.object(value)))) return(other(value))
  sizes <- dim(value)
  if (length(sizes) > 1) {
    spend(list2env(LIMITS), "entries", length(value))
    rows <- matrix(unclass(value), sizes[1])
    cells <- each(sizes[1], function(row) array(rows[row, ], sizes[-1]))
    if (length(sizes) > 2) return(cells)
    if (is.null(dimnames(value))) return(list("array", cells, ""))
    columns <- if (is.null(colnames(value))) seq_len(sizes[2]) else colnames(value)
    return(labelled(cells, rownames(value), names(dimnames(value))[1], columns))
  }
  if (known && length(value) == 1 && is.null(sizes) && is.null(names(value))) {
    return(entry_node(.subset2(value, 1), left))
  }
  cells <- each(length(value), function(index) .subset2(value, index))
  if (is.null(names(value))) cells else labelled(cells, names(value), names(dimnames(value)))
}

labelled <- function(cells, rows, level = NULL, columns = NULL) {
  labels <- function(names) lapply(substr(paste(names), 1, 200), list)
  list("labelled", cells, list(rows = labels(rows), levels = list(c(level, "")[1]), columns = labels(columns)))
}

frame_node <- function(frame, depth, left) {
  # `aggregate` packs several results into one column, as a matrix.
  columns <- as.list(do.call(data.frame, c(as.list(frame), check.names = FALSE)))
  spend(left, "entries", nrow(frame) * (length(columns) + 1))
  cell <- function(value) {
    node <- node_of(value, depth + 2, left)
    if (node[[1]] == "other") list("label", node, substr(format(value)[1], 1, 200)) else node
  }
  rows <- lapply(seq_len(nrow(frame)), function(row) list("list", unname(lapply(columns, function(x) cell(x[[row]])))))
  # The row numbers that `subset` or `order` leave are no labels.
  named <- is.character(attr(frame, "row.names"))
  labelled(list("list", rows), if (named) rownames(frame), NULL, names(columns))
}

entry_node <- function(value, left) {
  if (is.na(value) && !is.nan(value)) return(list("missing"))
  if (is.logical(value)) return(list("bool", value))
  if (is.character(value)) {
    spend(left, "characters", nchar(value, "bytes"))
    return(list("text", typed_text(if (validUTF8(value)) value else enc2utf8(value))))
  }
  if (is.complex(value) && !is.finite(value)) value <- NaN
  # `polyroot` gives even real roots an imaginary part, of rounding noise.
  if (!is.complex(value) || abs(Im(value)) <= 1e-9 * abs(Re(value))) return(list("number", number_text(Re(value))))
  list("complex", paste0(number_text(Re(value)), if (Im(value) > 0) "+", number_text(Im(value)), "i"))
}

# The shortest text that gives the double back, as Python's is. In R, 3 is a double, and is meant exactly.
number_text <- function(number) {
  if (!is.finite(number)) return(tolower(number))
  if (number == round(number) && abs(number) < 1e15) return(sprintf("%.0f/1", number + 0))
  texts <- sprintf(c("%.15g", "%.16g", "%.17g"), number)
  texts[c(as.numeric(texts[1:2]) == number, TRUE)][1]
}

parsed <- function(text) tryCatch(suppressWarnings(str2lang(text)), error = function(error) NULL)

called <- function(code) if (is.call(code) && is.symbol(code[[1]])) as.character(code[[1]]) else ""

is_condition <- function(code) {
  if (called(code) %in% c("(", "&", "&&", "|", "||")) return(all(vapply(as.list(code)[-1], is_condition, NA)))
  called(code) %in% c("<", "<=", ">", ">=", "==", "!=")
}

# R's own ways of writing maths, put as the grader's parser takes them.
translated <- function(code) {
  if (!is.call(code)) return(code)
  name <- called(code)
  parts <- lapply(as.list(code)[-1], translated)
  same <- c(pmax = "max", pmin = "min", "&&" = "&")
  if (name %in% names(same)) return(as.call(c(as.name(same[[name]]), parts)))
  if (name %in% c("|", "||") && is_condition(code)) return(as.call(c(as.name("%or%"), parts)))
  if (name == "c" && length(parts) > 1) return(as.call(c(quote(.tuple), unname(parts))))
  if (name %in% c("ifelse", "if") && length(parts) == 3) {
    return(bquote(Piecewise(.tuple(.(parts[[2]]), .(parts[[1]])), .tuple(.(parts[[3]]), True))))
  }
  if (name == "log" && identical(names(parts), c("", "base"))) parts <- unname(parts)
  as.call(c(code[[1]], parts))
}

deparsed <- function(code) {
  paste(trimws(deparse(code, 500L, backtick = FALSE, control = "digits17")), collapse = " ")
}

maths_text <- function(code) {
  code <- unclass(code)
  attributes(code) <- NULL
  if (called(code) == "~") {
    sides <- lapply(as.list(code)[-1], function(side) do.call(substitute, list(side, list(I = quote(`(`)))))
    return(paste(vapply(sides, maths_text, ""), collapse = " = "))
  }
  gsub("%or%", "or", gsub(".tuple(", "(", deparsed(translated(code)), fixed = TRUE), fixed = TRUE)
}

# Text is left as it was typed, unless it is R code in one of the forms above.
typed_text <- function(text) {
  code <- parsed(text)
  tryCatch(if (identical(translated(code), code)) text else maths_text(code), error = function(error) text)
}

# Real time, less the wait for a core, which Linux alone tells.
clock <- function() {
  waited <- tryCatch(
    suppressWarnings(scan("/proc/self/schedstat", quiet = TRUE)[2]) / 1e9,
    error = function(error) 0
  )
  proc.time()[["elapsed"]] - waited
}

# The twin of calling.py, which describes the plan and the reply.
call_all <- function(answer, plan) {
  sinks <- sink.number()
  nowhere <- file(nullfile(), "w")
  sink(nowhere)
  seed <- get0(".Random.seed", globalenv(), inherits = FALSE)
  on.exit({
    while (sink.number() > sinks) sink()
    close(nowhere)
    if (is.null(seed)) set.seed(NULL) else assign(".Random.seed", seed, globalenv())
  })
  deadline <- clock() + plan$total
  seconds <- plan$seconds
  results <- list()
  fresh <- function(arguments) {
    set.seed(length(results) + 1)
    lapply(arguments, rebuild)
  }
  for (cases in plan$groups) {
    result <- NULL
    for (arguments in cases) {
      if (clock() > deadline || isTRUE(result[[1]] %in% c("slow", "unfinished"))) {
        result <- list("unfinished")
      } else {
        began <- clock()
        loaded <- length(loadedNamespaces())
        result <- call_once(answer, fresh(arguments), seconds)
        if (length(loadedNamespaces()) > loaded) {  # Loading a package is not the student's doing.
          deadline <- deadline + clock() - began
          result <- call_once(answer, fresh(arguments), seconds)
        }
        if (identical(result, list("missing"))) result <- printed(answer, fresh(arguments), seconds)
        if (identical(result, list("slow"))) {
          seconds <- plan$seconds / 5
          deadline <- min(deadline, clock() + plan$seconds)
        }
      }
      results <- c(results, list(result))
    }
  }
  uses <- if (length(plan$earlier)) intersect(unlist(plan$earlier), names_reached(answer))
  c(list("calls", results), if (length(uses)) list(list(uses = as.list(uses))))
}

# The names in a function, and in the student's functions that it names or that are copies of those.
names_reached <- function(answer) {
  # Blank functions are identical, yet none is a copy of another.
  if (typeof(answer) == "closure" && all(all.names(body(answer)) == "{")) return(character())
  own <- Filter(function(value) typeof(value) == "closure", mget(ls(globalenv()), globalenv()))
  found <- character()
  waiting <- list(answer)
  while (length(waiting)) {
    code <- waiting[[1]]
    named <- if (typeof(code) == "closure") c(all.names(body(code)), all.names(as.call(c(quote(c), formals(code)))))
    new <- setdiff(c(named, names(Filter(function(value) identical(value, code), own))), found)
    found <- c(found, new)
    waiting <- c(waiting[-1], own[intersect(new, names(own))])
  }
  found
}

# The end of what a function prints in place of a result, if anything.
printed <- function(answer, arguments, seconds) {
  output <- rawConnection(raw(), "w")
  sink(output)
  on.exit({
    sink()
    close(output)
  })
  call_once(answer, arguments, seconds)
  bytes <- rawConnectionValue(output)
  text <- rawToChar(bytes[max(0, length(bytes) - 1000) + seq_len(min(length(bytes), 1000))])
  if (grepl("\\S", text, useBytes = TRUE)) list("printed", text) else list("missing")
}

# Under the name that it has in Python, by which an author's mistake raises it.
error_name <- function(error) {
  if (called(conditionCall(error)) %in% c("solve.default", "chol.default", "qr.solve")) return("LinAlgError")
  lacks <- gettext(c("object '%s' not found", 'could not find function "%s"'), domain = "R")
  if (any(vapply(sub("%s", ".*", lacks), grepl, NA, conditionMessage(error)[1]))) "NameError" else "Error"
}

# While an error is signalled: the innermost of the student's functions, and the call that it was making.
own_line <- function(error) {
  calls <- sys.calls()
  is_own <- function(at) identical(environment(sys.function(at)), globalenv())
  at <- max(0, Filter(is_own, seq_along(calls)))
  if (!at) return(NULL)
  making <- calls[[at + 1]]
  if (!nzchar(called(making)) || called(making) == ".handleSimpleError") making <- conditionCall(error)
  if (!nzchar(called(making))) return(NULL)
  name <- Find(function(name) identical(get(name, globalenv()), sys.function(at)), ls(globalenv()))
  list(c(name, "function")[1], substr(deparsed(making), 1, 200))
}

call_once <- function(answer, arguments, seconds) {
  began <- proc.time()
  own <- clock()
  limited <- function() {
    on.exit(setTimeLimit())
    setTimeLimit(cpu = seconds, elapsed = 3 * seconds)
    suppressMessages(suppressWarnings(withCallingHandlers(do.call(answer, arguments), error = function(error) {
      line <<- own_line(error)
    })))
  }
  line <- NULL
  result <- tryCatch(list(value = limited()), error = function(error) list(error = error))
  # The clocks tell whether a limit was met: its error has no class, and the function may have caught it.
  spent <- proc.time() - began
  if (spent[[1]] + spent[[2]] > 0.98 * seconds || clock() - own > 2.5 * seconds) return(list("slow"))
  if (spent[["elapsed"]] > 2.98 * seconds) return(list("unfinished"))
  if (is.null(result$error)) return(describe(result$value))
  c(list("raised", error_name(result$error), substr(conditionMessage(result$error)[1], 1, 200)), line)
}
