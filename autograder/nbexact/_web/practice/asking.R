# The check cell of a practice notebook in R. It asks the server, and else checks the form alone.

check_form <- check
visitor <- basename(tempfile(""))
# By part: the answer that was last marked.
sent <- list()

check <- function(exercise, part) {
  practice <- EXERCISES[[exercise]]$practice
  WORDS[names(practice$words)] <<- practice$words
  # NULL if the form check refuses it. That check explains more, but a known mistake may have a wrong form.
  found <- tryCatch(findings(exercise, part), unsure = function(why) "", rejected = function(why) NULL)
  reply <- ask(practice, part)
  if (is.null(reply$outcome)) cat("\u26a0 ", reply$message, " ", say("practice.form_alone"), "\n", sep = "")
  marked <- !is.null(reply$outcome) && (!is.null(found) || reply$outcome %in% c("mistake", "partial"))
  if (!marked || is.null(found)) check_form(exercise, part)
  if (marked) {
    display(reply$markdown, reply$plain)
    cat(paste0(grep("^\u26a0", found, value = TRUE), "\n", recycle0 = TRUE), sep = "")
  }
  invisible()
}

# Of the other functions, only those that this one may call are tried and sent.
ask <- function(practice, part) {
  answers <- list()
  needed <- c(part, names_reached(get0(part, globalenv(), inherits = FALSE)))
  for (name in names(practice$calls)) {
    calls <- practice$calls[[name]]
    if (is.null(calls) || name %in% needed) answers[[name]] <- capture(name, calls)
  }
  message <- list(visitor = visitor, ticket = practice$ticket, dialect = "r", part = part, answers = answers)
  if (!identical(answers[[part]], sent[[part]])) message$tried <- structure(list(is.null(sent[[part]])), names = part)
  packed <- in_base64(memCompress(charToRaw(to_json(message)), "gzip"))
  if (nchar(packed) > practice$most) return(list(message = say("practice.too_large_for_r")))
  page <- get0("PRACTICE_PAGE", globalenv(), inherits = FALSE, ifnotfound = practice$page)
  text <- tryCatch(fetched(paste0(page, "/check?lang=", practice$language), packed), condition = function(failure) "")
  keys <- c("outcome", "markdown", "plain", "refused", "message")
  reply <- structure(lapply(keys, text_field, text), names = keys)
  if (is.null(c(reply$outcome, reply$refused))) return(list(message = say("practice.unreachable", list(page = page))))
  if (!is.null(reply$outcome) && reply$outcome != "missing") sent[[part]] <<- answers[[part]]
  reply
}

# Base R cannot post, so the message goes in headers, each short enough for a proxy.
fetched <- function(address, packed) {
  starts <- seq(1, nchar(packed), 4000)
  headers <- structure(substring(packed, starts, starts + 3999), names = paste0("Nbexact-", seq_along(starts)))
  connection <- url(address, method = "libcurl", headers = headers)
  on.exit(close(connection))
  paste(readLines(connection, warn = FALSE, encoding = "UTF-8"), collapse = "")
}

in_base64 <- function(bytes) {
  spare <- -length(bytes) %% 3
  words <- colSums(matrix(c(as.integer(bytes), rep(0, spare)), 3) * 256^(2:0))
  digits <- c(LETTERS, letters, 0:9, "+", "/")[t(outer(words, 64^(3:0), `%/%`) %% 64) + 1]
  paste(c(digits[seq_len(length(digits) - spare)], rep("=", spare)), collapse = "")
}

# What comes over the network is never evaluated: only a quoted text is taken from it.
text_field <- function(key, json) {
  found <- regmatches(json, regexec(sprintf('[{ ]"%s": ("(?:[^"\\\\]++|\\\\.)*+")', key), json, perl = TRUE))[[1]]
  if (length(found)) parsed(found[2])
}
