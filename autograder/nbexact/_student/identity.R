# Whose numbers a notebook shows: the twin of identity.py.

# SHA-256 of some bytes, as eight numbers. A word is 32 logicals, since R has no unsigned integers.
sha256 <- function(bytes) {
  powers <- 2^(31:0)
  bits <- function(word) word %/% powers %% 2 == 1
  word <- function(bits) sum(powers[bits])
  turned <- function(bits, by) bits[(0:31 - by) %% 32 + 1]
  mixed <- function(value, first, second, third, shift = FALSE) {
    x <- bits(value)
    word(xor(xor(turned(x, first), turned(x, second)), turned(x, third) & (!shift | 1:32 > third)))
  }
  primes <- Filter(function(n) all(n %% seq_len(n - 1)[-1] != 0), 2:311)
  constants <- floor(primes^(1 / 3) %% 1 * 2^32)
  state <- floor(sqrt(primes[1:8]) %% 1 * 2^32)
  size <- length(bytes)
  padded <- c(as.integer(bytes), 128, rep(0, (55 - size) %% 64), (8 * size) %/% 256^(7:0) %% 256)
  blocks <- matrix(colSums(matrix(padded, 4) * 256^(3:0)), 16)
  for (block in seq_len(ncol(blocks))) {
    w <- blocks[, block]
    for (i in 17:64) {
      w[i] <- (w[i - 16] + mixed(w[i - 15], 7, 18, 3, TRUE) + w[i - 7] + mixed(w[i - 2], 17, 19, 10, TRUE)) %% 2^32
    }
    v <- state
    for (i in 1:64) {
      chosen <- word(ifelse(bits(v[5]), bits(v[6]), bits(v[7])))
      first <- v[8] + mixed(v[5], 6, 11, 25) + chosen + constants[i] + w[i]
      second <- mixed(v[1], 2, 13, 22) + word(bits(v[1]) + bits(v[2]) + bits(v[3]) > 1)
      v <- c(first + second, v[1:3], v[4] + first, v[5:7]) %% 2^32
    }
    state <- (state + v) %% 2^32
  }
  state
}

# The rule of identity.py, from 0.
pick_variant <- function(exercise, student, size) {
  text <- paste0(exercise, "\n", student)
  words <- sha256(charToRaw(if (validUTF8(text)) text else enc2utf8(text)))
  Reduce(function(rest, half) (rest * 65536 + half) %% size, rbind(words %/% 65536, words %% 65536), 0)
}

id_key <- function(student, fold) if (fold) tolower(gsub("[\\h\\v]", "", student, perl = TRUE)) else student

login_name <- function(by_exchange = FALSE) {
  name <- Sys.info()[["user"]]
  if (name == "jovyan" || (name == "root" && !by_exchange)) Sys.getenv("JUPYTERHUB_USER", name) else name
}

# The ids outlive `rm(list = ls())`, which would otherwise change a student's numbers.
last_typed <- new.env()

typed_id <- function(name) {
  id <- get0(name, globalenv(), inherits = FALSE, ifnotfound = last_typed[[name]])
  assign(name, id, last_typed)
  if (!is.atomic(id) || !length(id) || is.na(id[1])) return("")
  text <- if (is.numeric(id)) sprintf("%.0f", id[1]) else as.character(id[1])
  if (validUTF8(text)) Encoding(text) <- "UTF-8"
  trimws(text, whitespace = "[\\h\\v]")
}

notebook_folder <- getwd()

# The student's id, or a rejection. `known` is what the release knew of the class.
identify <- function(known, fold) {
  typed <- typed_id("STUDENT_ID")
  # Binder is a JupyterHub too, whose logins are made up.
  on_hub <- nzchar(Sys.getenv("JUPYTERHUB_USER")) && !nzchar(Sys.getenv("BINDER_SERVICE_HOST"))
  by_exchange <- file.exists(known$outbound)
  fetched <- by_exchange && basename(notebook_folder) == known$assignment
  if (!(nzchar(typed) || on_hub || fetched)) signal("anonymous", say("checking.no_id"))
  student <- if (nzchar(typed)) typed else login_name(by_exchange)
  key <- id_key(student, fold)
  sure <- key %in% id_key(c(typed_id("CONFIRMED_ID"), if (fetched) login_name(by_exchange)), fold)
  if (!sure && length(known$marks) && !pick_variant(known$salt, key, known$size) %in% unlist(known$marks)) {
    signal("anonymous", say("checking.unknown_id", list(student = student)))
  }
  student
}
