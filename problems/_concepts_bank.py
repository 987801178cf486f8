"""The statements that `concepts` draws from, each with its reason."""

from examgen.authoring import Text, _

TRUE = 3
"""A topic lists this many true statements, and then as many false ones."""

BANK: dict[str, list[tuple[Text, Text]]] = {
    "fitting": [
        (
            _("Having too few hidden neurons causes underfitting."),
            _("The network cannot bend enough to follow the data."),
        ),
        (
            _("More training samples can cure overfitting."),
            _("They leave less freedom to follow the noise."),
        ),
        (
            _("Removing hidden neurons can cure overfitting."),
            _("A smaller network has less freedom to follow the noise."),
        ),
        (
            _("A small training error shows that a network generalises."),
            _("An overfitted network also has a small training error. Only new samples can tell."),
        ),
        (
            _("The usual cure for overfitting is to add hidden neurons."),
            _("More neurons give more freedom to follow the noise."),
        ),
        (
            _("Underfitting means a small training error and a large test error."),
            _("That is overfitting. In underfitting, both errors are large."),
        ),
    ],
    "approximation": [
        (
            _("The topology and activations determine which functions a network can represent."),
            _("Training only picks one of them, by setting the weights."),
        ),
        (
            _(
                "A large enough sigmoid hidden layer with a linear output can approximate any "
                "continuous function on a compact set."
            ),
            _("This is the universal approximation theorem."),
        ),
        (
            _(
                "A large enough network with two hidden layers can approximate any function that "
                "piecewise linear functions can approximate."
            ),
            _("It often needs fewer neurons for this than a network with one hidden layer."),
        ),
        (
            _("Several layers of linear neurons can represent a nonlinear function."),
            _("A composition of linear functions is linear."),
        ),
        (
            _(
                "The universal approximation theorem says that gradient descent finds the weights "
                "that approximate a continuous function."
            ),
            _("It says only that such weights exist."),
        ),
        (
            _(
                "Approximating a continuous function on a compact set requires at least two "
                "hidden layers."
            ),
            _("One hidden layer is enough if it is large enough."),
        ),
    ],
    "descent": [
        (
            _("Gradient descent may stop in a local minimum."),
            _("The gradient is 0 there, though the error may be lower elsewhere."),
        ),
        (
            _("Restarting from other random weights can give a lower error."),
            _("Another start may lead to another minimum."),
        ),
        (
            _("Momentum adds part of the previous step to the current one."),
            _("This speeds up steps that keep their direction."),
        ),
        (
            _("A step against the gradient lowers the error at any learning rate."),
            _("Too large a step overshoots."),
        ),
        (
            _("Batch learning updates the weights after each sample."),
            _("That is online learning. Batch learning updates them once, after all the samples."),
        ),
        (
            _("A zero gradient shows that the error is at its global minimum."),
            _("It is also 0 at a local minimum or a saddle point."),
        ),
    ],
    "boundary": [
        (
            _("One sigmoid neuron's decision boundary is a hyperplane."),
            _("Its output is $0.5$ exactly where $s = 0$."),
        ),
        (
            _("No single threshold neuron can compute XOR."),
            _("No line separates the two diagonals of a square."),
        ),
        (
            _(
                "After training on two classes of equal size, deciding at $y = 0.5$ presumes that "
                "both classes are equally likely."
            ),
            _("If one class is more likely than it was in training, the best threshold moves."),
        ),
        (
            _("Changing only the bias rotates a neuron's decision boundary."),
            _("It shifts the boundary. The other weights set its direction."),
        ),
        (
            _("Doubling all weights and the bias moves the boundary $s = 0$."),
            _("The equations $2s = 0$ and $s = 0$ have the same solutions."),
        ),
        (
            _(
                "However four points in a plane are split into two classes, one neuron can "
                "separate them."
            ),
            _("The four points of XOR are a counterexample."),
        ),
    ],
    "labelling": [
        (
            _("With one-and-zero labelling, every sample adds to the error of a sigmoid neuron."),
            _("A sigmoid never reaches 0 or 1."),
        ),
        (
            _(
                "With double-threshold labelling, a correctly classified sample can add to the "
                "error."
            ),
            _("Its output may lie between $0.5$ and its threshold."),
        ),
        (
            _(
                "With single-threshold labelling at $0.5$, a sigmoid neuron whose weights and "
                "bias are all 0 has zero error."
            ),
            _("Every output is then $0.5$. This is why the weights are rescaled."),
        ),
        (
            _(
                "With double-threshold labelling, every sample always contributes to the weight "
                "change."
            ),
            _("A sample that meets its threshold contributes nothing."),
        ),
        (
            _(
                "With single-threshold labelling at $0.5$, zero error proves that the classes are "
                "separated."
            ),
            _("All-zero weights also give zero error."),
        ),
        (
            _("With one-and-zero labelling, only misclassified samples add to the error."),
            _("Any output that differs from its target adds to it."),
        ),
    ],
    "scaling": [
        (
            _("Large inputs can make a sigmoid neuron learn very slowly."),
            _("They saturate it, so that $f'(s)$ is nearly 0."),
        ),
        (
            _("Targets for a sigmoid output should be scaled to lie between 0 and 1."),
            _("A sigmoid takes no other values."),
        ),
        (
            _("A good initial bias puts the decision boundary through the centroid of the inputs."),
            _("The samples then lie around the steep part of the sigmoid."),
        ),
        (
            _("A sigmoid is steepest where its output is near 1."),
            _("It is steepest at $y = 0.5$, and flat near 0 and 1."),
        ),
        (
            _("Large initial weights keep a sigmoid neuron from saturating."),
            _("They make $|s|$ large, which saturates it."),
        ),
        (
            _("With large enough weights, a sigmoid output can reach a target of 5."),
            _("It stays below 1 for all weights."),
        ),
    ],
}

FITS = {
    "under": (
        _("It underfits: add hidden neurons."),
        _("An underfitted curve is too stiff, and misses both the training and the test samples."),
    ),
    "good": (
        _("It fits well: keep it as it is."),
        _(
            "A good curve follows the trend, and is about as close to the test samples as to the "
            "training samples."
        ),
    ),
    "over": (
        _("It overfits: remove neurons or add samples."),
        _("An overfitted curve passes through the training samples, but misses the test samples."),
    ),
}
