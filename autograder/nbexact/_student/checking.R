# What a check cell finds: what it reads, or why it cannot. The twin of checking.py.

# The lines to show. Else it signals `rejected` or `unsure`.
findings <- function(exercise, part) {
  entry <- EXERCISES[[exercise]]
  variant <- whose(exercise)$variant
  if (isTRUE(given[[exercise]] != variant)) reject("checking.other_id")
  run <- setting(part)
  case <- list(
    part = part, reader = entry$readers[[part]], run = run, typed = right_side(run$source, part),
    value = get0(part, globalenv(), inherits = FALSE)
  )
  read <- read_value(case)
  samples <- entry$samples[[part]]
  lines <- if (length(samples)) {
    c(say("checking.callable", case), try_function(case, samples[[variant %% length(samples) + 1]]))
  } else {
    c(say("notebook.readable", case), if (nzchar(read)) say("checking.read", list(value = read)))
  }
  c(lines, paste("\u26a0", warnings_of(case), recycle0 = TRUE))
}

unfit <- function(...) signal("rejected", paste(c(...), collapse = " "))

latest_run <- function() if (length(runs)) runs[[1]]

read_value <- function(case) {
  if (!is.null(case$run) && failed_before(case$run, case$part)) unfit(failure(case, case$run))
  read <- tryCatch(examine(describe(case$value), case$reader), rejected = function(why) unfit(why$message, advice(case, why)))
  if (isTRUE(case$run$replaced)) unfit(say("checking.left_over", case), c(near_name(case), say("checking.assign", case))[1])
  read
}

advice <- function(case, why) {
  commas <- c(reading.want_single = "^c\\(-?\\d+,\\d+\\)$", reading.vector_length = "\\d,\\d.*, |, .*\\d,\\d")
  if (why$key %in% names(commas) && grepl(commas[[why$key]], case$typed)) return(say("reading.decimal_comma"))
  if (why$key != "reading.missing") return(quotes(case))
  last <- latest_run()
  if (!is.null(last$error) && !identical(last, case$run)) return(failure(case, last))
  shown <- any(grepl(sprintf("(print|cat)\\(|(?m:^([-\\d(\"']|c\\(|%s *(:|< )))", case$part), last$source, perl = TRUE))
  c(near_name(case), say(if (shown) "checking.assign" else "notebook.define", case))[1]
}

failure <- function(case, run) {
  typed <- function(pattern) grepl(pattern, case$typed, perl = TRUE)
  unknown <- if (run$position) Filter(is_undefined, intersect(all.vars(run$statements[[run$position]]), taken()))
  unknown <- setdiff(unknown, c(case$typed, unlist(run$sets[run$position])))
  cause <- if (is.null(run$statements)) {
    if (typed("^NA\\b|\\dNA$| NA$")) say("checking.dots")
    else if (typed("[\u201c\u201d\u2018\u2019\u00ab\u00bb]")) say("checking.curly")
    else if (typed("^c\\(.*;")) say("checking.semicolon")
    else if (typed("^[(\\[{].*[,; ]") && case$reader$reader != "FormulaReader") say("r.brackets")
    else if (typed("^[^(\\[\"']*\\d,\\d")) say("reading.decimal_comma")
  } else if (length(unknown)) {
    if (unknown[1] == case$part) say("checking.assign", case) else say("checking.not_run", list(name = unknown[1]))
  }
  c(say("checking.failed", list(part = case$part, error = sub("\\.$", "", run$error))), c(cause, quotes(case))[1])
}

is_undefined <- function(name, mode = "any") !exists(name, globalenv(), mode = mode)

# The notebook's own names for parts and data.
taken <- function() unlist(lapply(EXERCISES, function(entry) c(entry$names, names(entry$readers))), use.names = FALSE)

# What follows the last `part <-` that starts a line, without comments.
right_side <- function(source, part) {
  found <- regmatches(source, gregexpr(sprintf("(?m)^ ?%s *(<-|=(?!=))\\K[^#\n]*", part), source, perl = TRUE))
  trimws(rev(c("", unlist(found)))[1])
}

# Advice, if what R stumbled on may be read as text.
quotes <- function(case) {
  if (grepl("[\"']", case$typed)) return(NULL)
  # The grader reads more than R does, such as 3x.
  beyond_r <- is.null(parsed(case$typed)) && is.null(parsed(paste0(case$typed, "0)")))
  readable <- tryCatch(
    nzchar(examine(list("text", case$typed), case$reader)),
    unsure = function(why) why$key == "r.text" && beyond_r,
    rejected = function(why) FALSE
  )
  if (readable) say("checking.quotes", list(part = case$part, text = shortened(case$typed)))
}

# As in typed.py.
is_near <- function(name, part) {
  plain <- function(text) chartr("\u00e0\u00e2\u00e7\u00e8\u00e9\u00ea\u00ee\u00f4\u00fb.", "aaceeeiou_", tolower(enc2utf8(text)))
  own <- gsub("_", "", plain(name))
  wanted <- gsub("_", "", plain(part))
  if (name == part || gsub("\\D", "", own) != gsub("\\D", "", wanted)) return(FALSE)
  if (own == wanted || nchar(wanted) < 4) return(own == wanted)
  grepl(paste0("_", plain(part), "_"), paste0("_", plain(name), "_"), fixed = TRUE) ||
    identical(sort(utf8ToInt(own)), sort(utf8ToInt(wanted))) ||
    utils::adist(own, wanted, c(ins = 1, del = 1, sub = 2))[1] <= 0.2 * (nchar(own) + nchar(wanted))
}

near_name <- function(case, among = ls(globalenv())) {
  name <- Find(function(name) is_near(name, case$part), setdiff(among, taken()))
  if (!is.null(name)) say("checking.near_name", list(name = name, part = case$part))
}

# What it returns on arguments that are not among the graded ones.
try_function <- function(case, sample) {
  node <- call_all(case$value, sample$plan)[[2]][[1]]
  tried <- say("checking.tried", list(call = shortened(sprintf("%s(%s)", case$part, sample$shown))))
  seconds <- sub(".", say("language.decimal"), sample$plan$seconds, fixed = TRUE)
  switch(node[[1]],
    missing = unfit(say("checking.stub"), near_name(case)),
    printed = unfit(say("checking.prints")),
    raised = unfit(
      say("checking.raised", list(error = sub("\\.$", "", node[[3]]))),
      if (node[[2]] == "NameError") say("checking.define_above"), tried,
      if (length(node) == 5) say("programs.line", list("function" = node[[4]], text = node[[5]]))
    ),
    slow = ,
    unfinished = unfit(say("programs.limit", list(seconds = seconds)), tried)
  )
  results <- if (sample$several) several_results(node, sample, tried) else list(node)
  results <- Map(function(result, numeric) if (numeric) booleans_as_numbers(result) else result, results, sample$numeric)
  shown <- tryCatch(unlist(Map(examine, results, sample$readers)), rejected = function(why) {
    unfit(say("checking.unfit_result"), if (why$key == "reading.missing") say("reading.gap") else why$message, tried)
  })
  if (length(sample$names)) shown <- paste(unlist(sample$names), "=", shown)
  paste(tried, say("checking.returned", list(value = toString(shown))))
}

several_results <- function(node, sample, tried) {
  labels <- if (node[[1]] == "labelled") unlist(node[[3]]$rows)
  if (length(node) == 3) node <- node[[2]]
  results <- if (node[[1]] == "list") node[[2]]
  wanted <- unlist(sample$names)
  absent <- setdiff(wanted, labels)
  if (length(absent)) unfit(say("programs.returned_unnamed", list(name = absent[1], names = toString(wanted))), tried)
  if (length(wanted)) return(results[match(wanted, labels)])
  if (length(results) != length(sample$readers)) unfit(say("checking.count", list(count = length(sample$readers))), tried)
  results
}

# As in results.py.
booleans_as_numbers <- function(node) {
  if (node[[1]] == "bool") return(list("number", paste0(as.integer(node[[2]]), "/1")))
  if (node[[1]] == "list") return(list("list", lapply(node[[2]], booleans_as_numbers)))
  if (length(node) == 3) node[[2]] <- booleans_as_numbers(node[[2]])
  node
}

# What may be a slip, in an answer that can be read.
warnings_of <- function(case) {
  name <- lacking(case$value, new.env())[1]
  last <- unlist(latest_run()$sets)
  c(
    if (length(name)) paste(say("checking.lacks", list(name = name)), say("checking.define_above")),
    if (!case$part %in% last) near_name(case, last)
  )
}

# The undefined functions that a function, or one of the student's that it calls, may come to use.
# Variables are left alone: in R, a name may stand for a column or a symbol.
lacking <- function(answer, seen) {
  if (typeof(answer) != "closure" || !identical(environment(answer), globalenv())) return(NULL)
  calls <- function(code) {
    if (!is.call(code) || called(code) %in% c("quote", "bquote", "expression", "~")) return(NULL)
    c(called(code), unlist(lapply(Filter(is.call, as.list(code)), calls)))
  }
  # `all.vars` has each name that is not only called, and so each argument and local function.
  names <- setdiff(calls(body(answer)), c("", names(formals(answer)), all.vars(body(answer)), ls(seen)))
  for (name in names) seen[[name]] <- TRUE
  unlist(lapply(names, function(name) {
    if (is_undefined(name, "function")) name else lacking(get(name, globalenv(), mode = "function"), seen)
  }))
}
