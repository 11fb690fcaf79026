"""Uses every public name that an author can."""

from nbexact import Choice, Exercise, Formula, Function, Matrix, Number, Set, Vector


def draw(rng):
    return {"a": rng.randint(100, 999), "xs": [rng.randint(2, 99) / 10, 1]}


def small(rng):
    return {"x": rng.randint(1, 9)}


named = {"lecture": {"a": 3, "xs": [0.5, 1]}}
exercise = Exercise(draw, en="## Sample", fr="## Exemple", variants=named, symbols={"a": r"\alpha"})
exercise.ask("half", Number(figures=4, between=(0, None)), en="Halve $a$.")
exercise.ask("scaled", Vector(rel=0.001, abs=0.01), en="Scale `xs` by that.", follow_through=0.5)
exercise.ask("diagonal", Matrix(exact=True, partial=True), en="Give $aI$.", points=2)
exercise.ask("roots", Set(), en="Solve $x^2 = a^2$.")
exercise.ask("slope", Formula("x", "n", positive=["x"], integer=["n"]), en="Differentiate $a x^n$.")
exercise.ask("signs", Choice({"p": ("positive", "positif"), "n": "negative"}, several=True), en="$a$ is?")
exercise.ask("above", Number(), en="Give any number above $a$.")
exercise.ask("times", Function(Number(), small=small), en="Multiply by $a$.")
