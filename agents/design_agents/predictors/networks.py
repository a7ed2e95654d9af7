"""The prediction paper's feed-forward and LSTM networks. Torch is loaded only when one is used."""

import abc
import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from design_agents.predictors.base import Predictor, normalised
from design_agents.torch_threads import torch_threads
from design_envs._support.extras import require
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.fbs.cohort import Cohort

if TYPE_CHECKING:
    import torch

_STREAMS, _CHUNK, _FORECAST_CHUNK = 16, 24, 4_096


@dataclass(eq=False)
class _Network(Predictor):
    """Reads streams of the stages before each action, and is trained on cross-entropy with Adam."""

    units: int = 256
    dense_layers: int = 1
    dropout: float = 0.3
    learning_rate: float = 0.001
    updates: int = 600
    seed: int = 0
    _module: Any = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self._check("units", 1, 4_096)
        self._check("dense_layers", 1, 16)
        self._check("dropout", 0.0, 0.99)
        self._check("learning_rate", 1e-9, 10.0)
        self._check("updates", 1)
        self._check("seed", 0)

    @abc.abstractmethod
    def _reader(self) -> "torch.nn.Module":
        """The first layer: it maps (inputs, state) to (features, state)."""

    def _inputs(self, sequence: Ints) -> Ints:
        """The stage before each action, and the last."""
        return np.concatenate([[self.size], sequence])

    def _build(self) -> Any:
        from torch import nn

        layers: list[nn.Module] = [nn.Dropout(self.dropout)]
        for _ in range(self.dense_layers - 1):
            layers += [nn.Linear(self.units, self.units), nn.ReLU(), nn.Dropout(self.dropout)]
        head = nn.Sequential(*layers, nn.Linear(self.units, self.size))
        return nn.ModuleDict({"reader": self._reader(), "head": head})

    def _logits(self, inputs: Array, state: Any) -> tuple[Any, Any]:
        import torch

        one_hot = torch.nn.functional.one_hot(torch.from_numpy(inputs), self.size + 1).float().flatten(2)
        features, state = self._read(one_hot, state)
        return self._module["head"](features), state

    def _read(self, one_hot: Any, state: Any) -> tuple[Any, Any]:
        return self._module["reader"](one_hot), None

    def _fit(self, cohort: Cohort) -> dict[str, Array]:
        with self._own_torch():
            import torch

            self._module = self._build()
            optimiser = torch.optim.Adam(self._module.parameters(), self.learning_rate)
            # A small cohort is passed over 30 times at most: more would learn it by heart.
            updates = min(self.updates, 30 * -(-int(cohort.lengths().sum()) // (_STREAMS * _CHUNK)))
            state = None
            for inputs, targets, fresh in itertools.islice(self._batches(cohort), updates):
                logits, state = self._logits(inputs, None if fresh else state)
                loss = torch.nn.functional.cross_entropy(
                    logits.flatten(0, 1), torch.from_numpy(targets).ravel()
                )
                optimiser.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(self._module.parameters(), 1.0)
                optimiser.step()
                state = state and tuple(part.detach() for part in state)
        self._module.eval()
        return {name: weights.numpy().copy() for name, weights in self._module.state_dict().items()}

    def _batches(self, cohort: Cohort) -> Iterator[tuple[Array, Array, bool]]:
        """Designers in random order, end to end, cut into parallel streams and served a chunk at a time."""
        generator = np.random.default_rng(self.seed)
        own_inputs = [self._inputs(sequence)[:-1] for sequence in cohort.sequences]
        while True:
            order = generator.permutation(len(cohort))
            inputs = np.concatenate([own_inputs[row] for row in order])
            targets = np.concatenate([cohort.sequences[row] for row in order])
            streams = min(_STREAMS, -(-len(targets) // _CHUNK))
            length = -(-len(targets) // streams)
            places = np.arange(streams * length).reshape(streams, length) % len(targets)
            for start in range(0, length, _CHUNK):
                chunk = places[:, start : start + _CHUNK]
                yield inputs[chunk], targets[chunk], start == 0

    def _forecast(self, sequence: Ints) -> Floats:
        if self._module is None:
            self._load_weights()
        import torch

        inputs, state, parts = self._inputs(sequence)[None], None, []
        with self._own_torch(), torch.inference_mode():
            for start in range(0, inputs.shape[1], _FORECAST_CHUNK):
                logits, state = self._logits(inputs[:, start : start + _FORECAST_CHUNK], state)
                parts.append(logits[0].double().softmax(-1).numpy())
        return normalised(np.concatenate(parts))

    def _load_weights(self) -> None:
        with self._own_torch():
            import torch

            self._module = self._build().eval()
            self._module.load_state_dict(
                {name: torch.tensor(weights) for name, weights in self.learnt.items()}
            )

    def _shapes(self) -> dict[str, tuple[int | None, ...]]:
        with self._own_torch():
            import torch

            with torch.device("meta"):
                return {name: tuple(weights.shape) for name, weights in self._build().state_dict().items()}

    @contextlib.contextmanager
    def _own_torch(self) -> Iterator[None]:
        """Leave the user's random state alone. One thread suits layers this small, and repeats exactly."""
        require("torch", "torch", f"The {self.name} predictor")
        import torch

        with torch_threads(1), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed)
            yield


@dataclass(eq=False)
class FeedForward(_Network):
    """One hidden layer on the last `window` stages, then dense layers.

    Args:
        window: How many of the last stages it reads.
        units: The width of each hidden layer.
        dense_layers, dropout, learning_rate, updates, seed: As in `LSTM`.
    """

    name = "feed-forward"
    window: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("window", 1, 256)

    def _reader(self) -> "torch.nn.Module":
        from torch import nn

        return nn.Sequential(nn.Linear(self.window * (self.size + 1), self.units), nn.ReLU())

    def _inputs(self, sequence: Ints) -> Ints:
        padded = np.concatenate([np.full(self.window, self.size), sequence])
        return np.lib.stride_tricks.sliding_window_view(padded, self.window).copy()


@dataclass(eq=False)
class LSTM(_Network):
    """One LSTM layer and `dense_layers`. Size, dropout and learning rate default to the paper's best.

    Args:
        units: The width of each hidden layer.
        dense_layers: The layers after the first, the output among them.
        dropout: The share of units dropped in training.
        learning_rate: Adam's.
        updates: The most gradient steps.
        seed: The same seed gives the same fit.
    """

    name = "lstm"

    def _reader(self) -> "torch.nn.Module":
        from torch import nn

        return nn.LSTM(self.size + 1, self.units, batch_first=True)

    def _read(self, one_hot: Any, state: Any) -> tuple[Any, Any]:
        features, state = self._module["reader"](one_hot, state)
        return features, state
