from examgen.authoring import (
    Field, Mistake, Options, Problem, _, between, derivative, mistakes, problem_type,
)

UPHILL = Mistake("uphill", _("You added the gradient. Descent subtracts it."))


class Descent(Options):
    steps: int = Field(2, ge=1, le=5)
    """How many steps to take."""


@problem_type("descent", _("Gradient descent"))
def descent(p: Problem, options: Descent) -> None:
    """Steps of gradient descent on a parabola."""
    a = p.given("a", "a", between(0.5, 3, 0.5))
    b = p.given("b", "b", between(-4, 4, zero=False))
    rate = p.given("rate", r"\varepsilon", [0.05, 0.1, 0.2])
    w = p.given("start", "w_0", between(-3, 3, 0.1))
    p.say(
        _(
            r"Minimise $E(w) = a(w - b)^2$ with $a = %(a)s$ and $b = %(b)s$ by gradient descent, "
            r"from $w_0 = %(w)s$ with $\varepsilon = %(rate)s$. Here $g_n = E'(w_{n-1})$.",
            a=a, b=b, w=w, rate=rate,
        )
    )
    p.explain(_("Each step finds the slope, then moves against it."))
    for n in range(1, options.steps + 1):
        slope = derivative(a * (w - b) ** 2, w)
        g = p.step(f"g_{n}", f"g_{n}", slope, {mistakes.HALF: slope / 2})
        w = p.step(f"w_{n}", f"w_{n}", w - rate * g, {UPHILL: w + rate * g, mistakes.NO_RATE: w - g})
        p.ask(g, w)
