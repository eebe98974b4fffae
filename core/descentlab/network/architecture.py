"""The user's choices about a network, and the starting weights that follow from them."""

from dataclasses import dataclass

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import OptionError
from descentlab.common.options import Options, checked_seed, option
from descentlab.network.activations import ACTIVATIONS
from descentlab.network.layout import Network
from descentlab.network.losses import Loss, Squared

MAX_WEIGHTS = 1_000_000
MAX_LAYERS = 20


@dataclass(frozen=True, kw_only=True)
class Architecture(Options):
    hidden: tuple[int, ...] = option(
        (10,),
        "Hidden units",
        "Units in each hidden layer: 10 for one layer, 10, 5 for two. Leave it empty for a linear model.",
        low=1,
        high=10_000,
        blank="none: linear",
    )
    activation: str = option(
        "tanh",
        "Activation",
        "The function that each hidden unit applies. Outputs are always linear.",
        choices={key: activation.title for key, activation in ACTIVATIONS.items()},
    )
    decay: float = option(
        0.0,
        "Weight decay",
        "Adds decay × |w|² / 2 to the cost. More gives a smoother fit; 0.01 to 1 suits noisy data.",
        low=0,
    )
    loss: Loss = option(
        Squared(),
        "Loss",
        "How much each miss costs. Huber's loss keeps a few wild values from bending the fit. "
        "Auto-fit leaves wild values out instead.",
    )
    initial: str = option(
        "uniform",
        "Start",
        "How starting weights are drawn. Nguyen-Widrow spreads the units over inputs that lie in ±1.",
        choices={"uniform": "Uniform", "fan-in": "Uniform ÷ inputs", "nguyen-widrow": "Nguyen-Widrow"},
        rare=True,
    )
    spread: float = option(
        0.5, "Spread", "Uniform starting weights lie between minus and plus this.", low=0, high=1e6, rare=True
    )

    @property
    def units(self) -> str:
        return f"{'-'.join(map(str, self.hidden))} hidden" if self.hidden else "linear"

    def unused(self) -> set[str]:
        return set() if self.hidden else {"activation"}

    def network(self, inputs: int, outputs: int) -> Network:
        if len(self.hidden) > MAX_LAYERS:
            raise OptionError(f"A network may have {MAX_LAYERS} hidden layers, not {len(self.hidden)}.")
        network = Network((inputs, *self.hidden, outputs), self.activation)
        if network.n_weights > MAX_WEIGHTS:
            raise OptionError(f"A {network} network has {network.n_weights:,} weights; the limit is {MAX_WEIGHTS:,}.")
        return network

    def initial_weights(self, network: Network, seed: int) -> Floats:
        random = np.random.default_rng(checked_seed(seed))
        w = random.uniform(-self.spread, self.spread, network.n_weights)
        if self.initial == "fan-in":
            for layer in network.layers(w):
                layer /= layer.shape[1] - 1
        elif self.initial == "nguyen-widrow":
            for layer in network.layers(w)[:-1]:
                _nguyen_widrow(layer, random)
        return w


def _nguyen_widrow(layer: Floats, random: "np.random.Generator") -> None:
    """Nguyen and Widrow (1990): equal-length weight vectors, with biases that share out the input range."""
    units, inputs = layer[:, 1:].shape
    length = 0.7 * units ** (1 / inputs)
    directions = random.normal(size=(units, inputs))
    layer[:, 1:] = length * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    layer[:, 0] = random.uniform(-length, length, units)
