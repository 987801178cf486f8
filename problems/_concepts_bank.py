"""The statements that `concepts` draws from, each with its reason."""

from examgen.authoring import Text, _

TRUE = 3
"""A topic lists this many true statements, and then as many false ones."""

BANK: dict[str, list[tuple[Text, Text]]] = {
    "fitting": [
        (
            _("Too few hidden neurons cause underfitting."),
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
            _("An overfitted network has one too. Test on new samples."),
        ),
        (
            _("Adding hidden neurons is a cure for overfitting."),
            _("It gives more freedom to follow the noise."),
        ),
        (
            _("Underfitting means a small training error and a large test error."),
            _("That is overfitting. In underfitting both are large."),
        ),
    ],
    "approximation": [
        (
            _("The topology and activations fix which functions a network can give."),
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
            _("Three layers can approximate whatever piecewise linear functions can."),
            _("They often need fewer neurons for it than two layers do."),
        ),
        (
            _("Several layers of linear neurons can give a nonlinear function."),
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
            _("Approximating a continuous function needs at least two hidden layers."),
            _("On a compact set, one large enough hidden layer will do."),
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
            _("That is online learning. Batch learning updates once for all samples."),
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
            _("Deciding at $y = 0.5$ presumes that both classes are equally likely."),
            _("With other priors than in training, the best threshold moves."),
        ),
        (
            _("Changing only the bias turns a neuron's boundary."),
            _("It shifts the boundary. The other weights set its direction."),
        ),
        (
            _("Doubling all weights and the bias moves the boundary $s = 0$."),
            _("The equations $2s = 0$ and $s = 0$ have the same solutions."),
        ),
        (
            _("One neuron can separate any four points of a plane into two given classes."),
            _("The four points of XOR are a counterexample."),
        ),
    ],
    "labelling": [
        (
            _("With one-and-zero labelling, every sample adds to a sigmoid's error."),
            _("A sigmoid never reaches 0 or 1."),
        ),
        (
            _("With two thresholds, a rightly classified sample can add to the error."),
            _("Its output may lie between $0.5$ and its threshold."),
        ),
        (
            _("With the single threshold $0.5$, all-zero weights give a sigmoid no error."),
            _("Every output is then $0.5$. This is why the weights are rescaled."),
        ),
        (
            _("With two thresholds, every sample changes the weights."),
            _("A sample that meets its threshold contributes nothing."),
        ),
        (
            _("With the single threshold $0.5$, zero error shows that the classes are separated."),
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
            _("Targets for a sigmoid output should be scaled to between 0 and 1."),
            _("It can give no other values."),
        ),
        (
            _("A good initial bias puts the boundary through the centroid of the inputs."),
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
        _("An underfitted curve is too stiff, and misses both kinds of samples."),
    ),
    "good": (
        _("It fits well: keep it as it is."),
        _("A good curve follows the trend, and is about as near to both kinds of samples."),
    ),
    "over": (
        _("It overfits: remove neurons or add samples."),
        _("An overfitted curve passes through the training samples, but misses the test samples."),
    ),
}
