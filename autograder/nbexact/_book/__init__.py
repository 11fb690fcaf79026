"""The one owner of a mark: the facts of an assignment, and the pure rules that work marks out from them."""
