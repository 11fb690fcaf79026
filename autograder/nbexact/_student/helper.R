# What the cells of a student's R notebook call: the twin of helper.py.

say <- function(key, fields = list()) {
  text <- WORDS[[key]]
  places <- gregexpr("\\{\\w+\\}", text)
  filled <- lapply(regmatches(text, places)[[1]], function(field) fields[[gsub("[{}]", "", field)]])
  regmatches(text, places) <- list(vapply(filled, as.character, ""))
  text
}

display <- function(markdown, plain = gsub('<img src="[^"]*" alt="([^"]*)">', "[\\1]", markdown, perl = TRUE)) {
  if (!length(markdown) || !nzchar(markdown)) return(invisible())
  if ("IRkernel" %in% loadedNamespaces()) {
    IRdisplay::publish_mimebundle(list("text/markdown" = markdown, "text/plain" = plain))
  } else {
    cat(plain, "\n", sep = "")
  }
  invisible()
}

whose <- function(exercise) {
  entry <- EXERCISES[[exercise]]
  if (entry$size == 1) return(list(student = "", variant = 0))
  fold <- isTRUE(entry$fold_ids)
  student <- identify(entry$class, fold)
  list(student = student, variant = pick_variant(exercise, id_key(student, fold), entry$size))
}

# Validate cuts each line at 83 characters.
wrapped <- function(text) paste(strwrap(text, 80), collapse = "\n")

# The student's parameters, their own wording, and how their parameters are shown.
own_variant <- function(exercise) {
  own <- tryCatch(whose(exercise), anonymous = function(why) stop(wrapped(paste("\u2717", why$message)), call. = FALSE))
  line <- VARIANTS[EXERCISES[[exercise]]$first + own$variant + 1]
  c(own, structure(from_json(line), names = c("values", "texts", "shown")))
}

# By exercise: the variant that its data cell last gave.
given <- new.env()

# Show the student's numbers, and give each its variable.
data <- function(exercise) {
  entry <- EXERCISES[[exercise]]
  own <- own_variant(exercise)
  given[[exercise]] <- own$variant
  values <- structure(lapply(own$values, rebuild), names = unlist(entry$names))
  list2env(values, globalenv())
  if (entry$size > 1) cat(say("notebook.numbers_of", own), "\n", sep = "")
  display(own$texts[["_statement"]])
  display(own$shown[[1]], own$shown[[2]])
  invisible(values)
}

prompt <- function(exercise, part) display(own_variant(exercise)$texts[[part]])

check <- function(exercise, part) {
  # Our grader never runs this cell. If stock nbgrader does, a quiet cell would earn full marks.
  if (Sys.getenv("NBGRADER_EXECUTION") == "autograde") stop(say("notebook.not_our_grader"), call. = FALSE)
  tell <- function(key, why) wrapped(say(key, list(part = part, message = why$message)))
  # On stderr, so that Validate fails, but no error, so that Run All gets to the later questions.
  refuse <- function(why) message(tell("notebook.rejected", why))
  tryCatch(
    cat(paste0(findings(exercise, part), "\n"), sep = ""),
    unsure = function(why) cat(tell("r.unsure", why), "\n", sep = ""),
    rejected = refuse,
    anonymous = refuse
  )
  for (cell in spare_cells(EXERCISES[[exercise]]$file)) cat("\u26a0 ", say(cell$key, cell), "\n", sep = "")
  invisible()
}

# The notebook's `.nbexact`.
begin <- function(lines) {
  # Where no locale is set, as in many containers, R would print each accent as <U+00E9>.
  if (Sys.getlocale("LC_CTYPE") == "C") suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
  known <- structure(c(from_json(lines[1]), list(lines[-1])), names = c("WORDS", "EXERCISES", "VARIANTS"))
  list2env(known, environment(begin))
  # Under another kernel, the checks do without.
  tryCatch(listen(), error = function(error) NULL)
  # A folded cell has no prompt to show that it has run.
  cat(tryCatch({
    lapply(names(EXERCISES), whose)
    say("notebook.ready")
  }, anonymous = function(why) paste("\u2717", why$message)), "\n", sep = "")
  list(data = data, prompt = prompt, check = check)
}
