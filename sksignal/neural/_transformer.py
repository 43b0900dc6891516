"""A Transformer encoder on raw windows."""

from typing import Any

from sksignal.neural._torch_classifier import TorchClassifier
from sksignal.utils import Seed, check_choice, check_count


class TransformerClassifier(TorchClassifier):
    """Classify raw windows with a Transformer encoder.

    It takes a ``(recordings, channels, time)`` array or stands after a
    :class:`SlidingWindow`, in either kind of pipeline, and scales its own input.

    Parameters
    ----------
    hidden_size : int, default=32
        Width of each step, a multiple of ``n_heads``.
    n_blocks : int, default=1
        Blocks of self-attention and convolution.
    n_heads : int, default=2
        Attention heads in a block.
    activation : {"gelu", "relu"}, default="gelu"
        The activation between a block's convolutions, and in the output layers.
    shortcut : {"add", "concatenate"}, default="add"
        How a block's input joins its output. Concatenation doubles the width in each
        block.
    n_steps : int or None, default=8
        Steps into which learned, strided filters condense each window. With None the
        network reads every sample, as in the conveyor paper, which is far slower.
    n_filters : int, default=16
        Filters in each of two banks: short ones, and ones as long as a step.
    dropout : float, default=0.1
        Share of the activations that training drops.
    label_smoothing : float, default=0.05
        Share of each target that is spread over all classes. It keeps a small data set
        from driving the probabilities to 0 and 1.
    learning_rate : float, default=0.01
        AdamW's first rate, which falls to zero along a cosine over ``max_epochs``.
    batch_size : int, default=64
        The most windows in a batch.
    max_epochs : int, default=50
        The most passes over the training windows.
    early_stopping : bool or "auto", default="auto"
        Whether to hold out whole groups, by default recordings, stop when their loss
        no longer falls, and restore the best weights. ``"auto"`` does so for more than
        10,000 windows. Every class keeps windows to train on.
    validation_fraction : float, default=0.1
        Share of the windows to hold out.
    n_iter_no_change : int, default=10
        Epochs without a better validation loss before training stops.
    class_weight : dict or "balanced", optional
        Weight of each class's windows in the loss.
    callbacks : list of skorch callbacks, optional
        Training uses copies of them. An ``LRScheduler`` replaces the cosine, an
        ``EarlyStopping`` replaces ``n_iter_no_change``, and ``load_best=True`` decides
        which weights are kept. For scikit-learn's callbacks, call ``set_callbacks``.
    device : str, default="cpu"
        A torch device such as ``"cuda"``. Where it is absent, a fitted model predicts
        on the CPU.
    n_threads : int, default=1
        Threads that train. More pay off for large networks, and change the rounding.
    random_state : int, Generator or RandomState, optional
        Seed of the weights, the validation split, the batches and dropout.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    length_ : int
        Samples in a window.
    weights_, scaling_ : dict of ndarray
        The network's state, and the constants that scale its input.
    n_parameters_ : int
    history_ : list of dict
        A record per epoch: ``epoch``, ``train_loss``, ``dur`` in seconds, with
        validation ``valid_loss`` and ``valid_acc``, and whatever callbacks add.
    best_epoch_ : int
        The epoch whose weights are kept, counted from 1.
    validation_groups_ : ndarray
        The groups that were held out or, without groups, the recordings' indices.

    Examples
    --------
    >>> import numpy as np
    >>> from sksignal import TransformerClassifier, SlidingWindow, make_pipeline
    >>> slow, fast = np.sin([0.3 * np.arange(1280), 2.0 * np.arange(1280)])
    >>> network = TransformerClassifier(max_epochs=20, random_state=0)
    >>> model = make_pipeline(SlidingWindow(64), network)
    >>> model.fit([slow, fast], ["slow", "fast"]).predict([fast[7:200]]).tolist()
    ['fast']
    """

    def __init__(
        self,
        *,
        hidden_size: int = 32,
        n_blocks: int = 1,
        n_heads: int = 2,
        activation: str = "gelu",
        shortcut: str = "add",
        n_steps: int | None = 8,
        n_filters: int = 16,
        dropout: float = 0.1,
        label_smoothing: float = 0.05,
        learning_rate: float = 0.01,
        batch_size: int = 64,
        max_epochs: int = 50,
        early_stopping: bool | str = "auto",
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 10,
        class_weight: str | dict | None = None,
        callbacks: list | None = None,
        device: str = "cpu",
        n_threads: int = 1,
        random_state: Seed = None,
    ) -> None:
        self.hidden_size = hidden_size
        self.n_blocks = n_blocks
        self.n_heads = n_heads
        self.activation = activation
        self.shortcut = shortcut
        self.n_steps = n_steps
        self.n_filters = n_filters
        self.dropout = dropout
        self.label_smoothing = label_smoothing
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.callbacks = callbacks
        self.device = device
        self.n_threads = n_threads
        self.random_state = random_state

    def _architecture(self, **shared: Any) -> Any:
        from sksignal.neural._torch_modules import ACTIVATIONS, TransformerModule

        width = check_count(self.hidden_size, "hidden_size")
        n_heads = check_count(self.n_heads, "n_heads")
        if width % n_heads:
            raise ValueError(
                f"hidden_size={width} does not divide among n_heads={n_heads}. Make it "
                f"a multiple of {n_heads}."
            )
        return TransformerModule(
            width=width,
            n_blocks=check_count(self.n_blocks, "n_blocks"),
            n_heads=n_heads,
            activation=check_choice(self.activation, "activation", ACTIVATIONS),
            shortcut=check_choice(self.shortcut, "shortcut", ("add", "concatenate")),
            **shared,
        )
