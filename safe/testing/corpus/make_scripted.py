"""Writes TorchScript cases beyond the acceptance corpus to OUT/scripted: state, nesting and fused layers."""

import enum
from pathlib import Path
from typing import Any, Optional, Union

import torch
from torch import Tensor, nn

import cases
import make_torch
from cases import Call, Case, Maker, Runner
from make_torch import forward, script

CASES: list[Maker] = []


def case(make: Maker) -> Maker:
    CASES.append(make)
    return make


def rows(*calls: str, width: int = 4) -> Case:
    """Calls each named method in turn, `forward` with a new input and the others with none."""
    return Case("torchscript", [Call(name, {"x": torch.randn(2, width)} if name == "forward" else {}) for name in calls])


# Ways to save


def swish(x: Tensor, beta: float) -> Tensor:
    return x * (beta * x).sigmoid()


@case
def function(directory: Path) -> Case:
    """A scripted function, with no module."""
    torch.jit.script(swish).save(str(directory / "model.pt"))
    return forward({"x": torch.randn(3), "beta": 0.5})


@case
def frozen(directory: Path) -> Case:
    """A module saved after torch.jit.freeze."""
    torch.jit.freeze(torch.jit.script(make_torch.small_cnn().eval())).save(str(directory / "model.pt"))
    return forward({"input": torch.randn(2, 3, 12, 12)})


@case
def quantized(directory: Path) -> Case:
    """Dynamically quantized linear layers, whose weights are objects of a custom class."""
    model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 2)).eval()
    script(directory, torch.ao.quantization.quantize_dynamic(model, {nn.Linear}))
    return forward({"input": torch.randn(2, 4)}, atol=2e-2)


# Control flow


@torch.jit.interface
class Step(nn.Module):
    def forward(self, x: Tensor, count: int) -> Tensor:
        pass


class Spin(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layer = nn.Linear(4, 4)

    def forward(self, x: Tensor, count: int) -> Tensor:
        while count != 0:
            x, count = self.layer(x).tanh(), count - 1
        return x


class Shift(nn.Module):
    def forward(self, x: Tensor, count: int) -> Tensor:
        return x + count


@case
def picked_modules(directory: Path) -> Case:
    """Modules picked from a ModuleList and a ModuleDict at run time; one loops, and one key is missing."""

    class Router(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.steps = nn.ModuleList([Spin(), Shift(), Spin()])
            self.heads = nn.ModuleDict({"shift": Shift(), "spin": Spin()})

        def forward(self, x: Tensor, index: int, head: str, count: int) -> Tensor:
            step: Step = self.steps[index]
            last: Step = self.heads[head]
            return last.forward(step.forward(x, count), 1)

    def call(index: int, head: str, count: int = 2, **options: Any) -> Call:
        return Call("forward", {"x": torch.randn(2, 4), "index": index, "head": head, "count": count}, **options)

    script(directory, Router().eval())
    failing = [call(3, "spin", error="3"), call(0, "other", error="other"), call(2, "shift", -1, endless=True)]
    return Case("torchscript", [call(0, "shift"), call(1, "spin"), *failing, call(2, "spin")])


@case
def state_with_gradients(directory: Path) -> Case:
    """Second derivatives, and a derivative by a weight, of a layer whose input is scaled by a buffer that changes."""

    class Curvature(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.layer = nn.Linear(4, 8)
            self.register_buffer("scale", torch.ones(4))

        def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
            torch.set_grad_enabled(True)
            x = x.clone().requires_grad_()
            energy = self.layer(x * self.scale).tanh().sum()
            by_input, by_weight = torch.autograd.grad([energy], [x, self.layer.weight], create_graph=True)
            assert by_input is not None and by_weight is not None
            curvature = torch.autograd.grad([by_input.pow(2).sum()], [x])[0]
            assert curvature is not None
            torch.set_grad_enabled(False)
            self.scale.add_(0.5)
            return curvature, by_weight.detach()

    script(directory, Curvature().eval())
    return rows("forward", "forward")


@case
def hidden_loops(directory: Path) -> Case:
    """Loops behind an interface and a fork, inside no_grad; each runs short, then endless."""

    class Outer(nn.Module):
        step: Step

        def __init__(self) -> None:
            super().__init__()
            self.step, self.forked = Spin(), Spin()

        def forward(self, x: Tensor, first: int, second: int) -> Tensor:
            with torch.no_grad():
                later = torch.jit.fork(self.forked, x, second)
                return self.step.forward(x, first) + torch.jit.wait(later)

    script(directory, Outer())
    x = {"x": torch.randn(1, 4)}
    counts = [(2, 3), (-1, 1), (1, -1), (0, 1)]
    return Case("torchscript", [Call("forward", x | {"first": a, "second": b}, endless=min(a, b) < 0) for a, b in counts])


@case
def autocast(directory: Path) -> Case:
    """A linear layer inside a bfloat16 autocast block, and one after it."""

    class Mixed(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.inner, self.outer = nn.Linear(4, 4), nn.Linear(4, 4)

        def forward(self, x: Tensor) -> tuple[Tensor, bool]:
            with torch.autocast("cpu", torch.bfloat16):
                y = self.inner(x)
            return self.outer(y.float()), y.dtype == torch.bfloat16

    script(directory, Mixed())
    return forward({"x": torch.randn(2, 4)}, atol=2e-2)


@case
def division(directory: Path) -> Case:
    """Integer divisions, with operands for which Python survives them."""

    class Divide(nn.Module):
        def forward(self, a: Tensor, b: Tensor) -> Tensor:
            return torch.div(a, b, rounding_mode="trunc")

        @torch.jit.export
        def in_place(self, a: Tensor, b: int) -> Tensor:
            return a.div_(b, rounding_mode="trunc")

        @torch.jit.export
        def multiple(self, a: Tensor, b: Tensor) -> Tensor:
            return a.lcm(b)

        @torch.jit.export
        def floor(self, a: int, b: int) -> int:
            return a // b

        @torch.jit.export
        def modulo(self, a: int, b: int) -> int:
            return a % b

        @torch.jit.export
        def both(self, a: int, b: int) -> tuple[int, int]:
            return divmod(a, b)

    script(directory, Divide())
    a, lowest = torch.tensor([-(2**63), 7, -7]), -(2**63)
    calls = [Call("forward", {"a": a, "b": torch.tensor([2, -1, 2])}), Call("forward", {"a": a.float(), "b": torch.tensor(-1)})]
    calls += [Call("in_place", {"a": a[1:].clone(), "b": -1}), Call("multiple", {"a": a[1:], "b": torch.tensor([3, -14])})]
    calls += [Call(name, {"a": lowest + 1, "b": -1}) for name in ("floor", "modulo", "both")]
    return Case("torchscript", calls, rtol=0, atol=0)


def shift(self, inputs: tuple[Tensor, int]) -> tuple[Tensor, int]:
    return inputs[0] + 1, inputs[1] * 2


def watch(self, inputs: tuple[Tensor, int]) -> None:
    assert inputs[1] > 0


def annotate(self, inputs: tuple[Tensor, int], output: Tensor) -> tuple[Tensor, int]:
    return output + self.offset, inputs[1]


@case
def hooks(directory: Path) -> Case:
    """Hooks on the top module that change its arguments and the type of its result."""

    class Scale(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.offset = nn.Parameter(torch.randn(3))

        def forward(self, x: Tensor, factor: int) -> Tensor:
            return x * factor

    model = Scale()
    model.register_forward_pre_hook(shift)
    model.register_forward_pre_hook(watch)
    model.register_forward_hook(annotate)
    script(directory, model)
    return forward({"x": torch.randn(3), "factor": 3})


def load(path: Path, case: Case) -> Runner:
    """Only calling the module itself runs its hooks."""
    if path.parent.name != hooks.__name__:
        return make_torch.load(path, case)
    return lambda call: make_torch.flatten({"output": torch.jit.load(path)(*call.inputs.values())})


# Arguments


class Mode(enum.Enum):
    SUM = 1
    PRODUCT = 2


@case
def nested_arguments(directory: Path) -> Case:
    """Tuples, lists and dicts inside each other, integer and dotted keys, and a union."""

    class Nested(nn.Module):
        def forward(
            self,
            pair: tuple[Tensor, list[int]],
            groups: dict[str, list[Tensor]],
            table: dict[int, float],
            dotted: dict[str, Tensor],
            holes: list[Optional[Tensor]],
            either: Union[int, Tensor],
            window: Optional[tuple[int, int]] = (1, 2),
        ):
            totals = {name: torch.stack(items).sum(0) * pair[1][-1] for name, items in groups.items()}
            doubled = {key + 1: value * 2 for key, value in table.items()}
            return totals, doubled, dotted, [hole is None for hole in holes], isinstance(either, int), window

        @torch.jit.export
        def echo(self, words: list[str], grid: list[list[int]], text: str) -> tuple[list[str], list[list[int]], str]:
            return words, grid, text

        @torch.jit.export
        def keyed(self, key: str) -> dict[str, int]:
            return {key: 1}

        @torch.jit.export
        def rotate(self, phase: complex) -> complex:
            return phase * 1j

        @torch.jit.export
        def mode(self, x: Tensor, mode: Mode = Mode.SUM) -> Tensor:
            return x.sum() if mode == Mode.SUM else x.prod()

    script(directory, Nested())
    x = torch.randn(2)
    first = {
        "pair": (x, [3, 4]),
        "groups": {"a": [x, x + 1], "b": [x]},
        "table": {7: 0.5, -1: 2.0},
        "dotted": {"layer.0.bias": x},
        "holes": [x, None, x],
        "either": 3,
    }
    second = first | {"either": x, "window": None, "groups": {}, "table": {}}
    return forward(first, second, first | {"window": (5, 6)})


# State


class Layered(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layer = nn.Linear(4, 4)


@case
def state_in_weights(directory: Path) -> Case:
    """One method changes, through a view, a weight that another method multiplies by."""

    class Decay(Layered):
        def __init__(self) -> None:
            super().__init__()
            self.fixed = nn.Linear(4, 4)

        def forward(self, x: Tensor) -> Tensor:
            return self.fixed(self.layer(x))

        @torch.jit.export
        def decay(self) -> int:
            for row in self.layer.weight.unbind(0):
                row.mul_(0.5)
            return 0

    script(directory, Decay())
    return rows("forward", "decay", "forward", "decay", "forward")


@case
def state_shared(directory: Path) -> Case:
    """Two buffers over one storage: one is written and the other read."""

    class Shared(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.register_buffer("whole", torch.randn(8, 4))
            self.register_buffer("half_of_it", self.whole[4:])

        def forward(self, x: Tensor) -> Tensor:
            self.whole.add_(1)
            return x @ self.half_of_it

    script(directory, Shared())
    return rows("forward", "forward", "forward")


@case
def state_in_containers(directory: Path) -> Case:
    """A list and a dict attribute that grow, and a tensor that is reset to zeros and then added to."""

    class Memory(nn.Module):
        history: list[Tensor]
        counts: dict[str, int]

        def __init__(self) -> None:
            super().__init__()
            self.history, self.counts, self.total = [], {"calls": 0}, torch.ones(4)

        def forward(self, x: Tensor) -> tuple[Tensor, int, Tensor]:
            self.history.append(x)
            self.counts["calls"] += 1
            return torch.cat(self.history), self.counts["calls"], self.total.add_(x.sum(0))

        @torch.jit.export
        def reset(self) -> int:
            self.total = torch.zeros(4)
            return len(self.history)

    script(directory, Memory())
    return rows("forward", "reset", "forward", "reset", "forward")


@case
def state_in_statistics(directory: Path) -> Case:
    """A batch norm that always trains, so it updates its statistics although no schema says so."""

    class Adapt(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.register_buffer("mean", torch.zeros(4))
            self.register_buffer("variance", torch.ones(4))

        def forward(self, x: Tensor) -> Tensor:
            return nn.functional.batch_norm(x, self.mean, self.variance, training=True) + self.mean * 2

    script(directory, Adapt())
    return rows("forward", "forward", "forward")


@case
def state_in_constant(directory: Path) -> Case:
    """A traced module that writes to a plain tensor attribute, which the trace holds as a constant."""

    class Drift(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.matrix = torch.randn(4, 4)

        def forward(self, x: Tensor) -> Tensor:
            return x @ self.matrix + self.matrix.add_(x.mean()).sum()

    torch.jit.trace(Drift(), torch.randn(2, 4), check_trace=False).save(str(directory / "model.pt"))
    return rows("forward", "forward", "forward")


@case
def no_state(directory: Path) -> Case:
    """Writes to its input, to tensors in a list beside a weight, and to a counter only while training."""

    class Busy(Layered):
        def __init__(self) -> None:
            super().__init__()
            self.token, self.steps = nn.Parameter(torch.randn(1, 4)), 0

        def forward(self, x: Tensor) -> Tensor:
            if self.training:
                self.steps += 1
            parts = [self.token]
            for _ in range(2):
                parts.append(self.layer(x.mul_(2)).relu_())
            return torch.cat(parts).add_(self.steps)

    script(directory, Busy())
    return rows("forward", "forward")


# Layers that libtorch runs as one operator


@case
def nested_encoder(directory: Path) -> Case:
    """nn.TransformerEncoder as it comes, which nests its input when it gets a padding mask."""

    class Encoder(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1)

        def forward(self, x: Tensor, padding: Optional[Tensor] = None, mask: Optional[Tensor] = None) -> Tensor:
            return self.encoder(x, mask=mask, src_key_padding_mask=padding)

    script(directory, Encoder().eval())
    x = {"x": torch.randn(3, 5, 8)}
    padding = {"padding": torch.arange(5) >= torch.tensor([[4], [2], [1]])}
    causal = {"mask": torch.ones(5, 5).triu(1).bool()}
    return forward(x | padding, x, x | causal, x | padding | causal)


@case
def traced_attention(directory: Path) -> Case:
    """A traced nn.MultiheadAttention, then a norm-first GELU encoder layer; in the second call one row sees no key."""

    class Attend(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.attention = nn.MultiheadAttention(8, 2, batch_first=True)
            self.layer = nn.TransformerEncoderLayer(8, 2, 16, activation="gelu", batch_first=True, norm_first=True)

        def forward(self, x: Tensor, padding: Tensor) -> Tensor:
            return self.layer(self.attention(x, x, x, key_padding_mask=padding)[0], src_key_padding_mask=padding)

    x = torch.randn(2, 5, 8)
    masks = [torch.arange(5) >= torch.tensor([[5], [shortest]]) for shortest in (2, 0)]
    with torch.no_grad():
        make_torch.trace(directory, Attend(), x, masks[0])
    return forward(*({"x": x, "padding": mask} for mask in masks))


@case
def traced_unchecked(directory: Path) -> Case:
    """Traced layers whose arguments only Python checks: an LSTM, an embedding bag, attention and a few more."""

    class Unchecked(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.lstm = nn.LSTM(4, 5, 2, batch_first=True)
            self.bag = nn.EmbeddingBag(10, 3, mode="max", include_last_offset=True)

        def forward(self, x: Tensor, h: Tensor, c: Tensor) -> Tensor:
            return self.lstm(x, (h, c))[0]

        def bags(self, ids: Tensor, offsets: Tensor) -> Tensor:
            return self.bag(ids, offsets)

        def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
            return nn.functional.scaled_dot_product_attention(query, key, value, enable_gqa=True)

        def segments(self, data: Tensor, offsets: Tensor) -> Tensor:
            return torch.segment_reduce(data, "sum", offsets=offsets)

        def spectrum(self, matrix: Tensor) -> Tensor:
            return torch.linalg.eigvals(matrix).abs().max()

    inputs = {
        "forward": {"x": torch.randn(3, 2, 4), "h": torch.randn(2, 3, 5), "c": torch.randn(2, 3, 5)},
        "bags": {"ids": torch.tensor([1, 9, 4]), "offsets": torch.tensor([0, 2, 3])},
        "attend": {"query": torch.randn(1, 4, 3, 2), "key": torch.randn(1, 2, 5, 2), "value": torch.randn(1, 2, 5, 2)},
        "segments": {"data": torch.randn(4), "offsets": torch.tensor([0, 1, 4])},
        "spectrum": {"matrix": torch.randn(3, 3)},
    }
    examples = {name: tuple(given.values()) for name, given in inputs.items()}
    torch.jit.trace_module(Unchecked().eval(), examples).save(str(directory / "model.pt"))
    return Case("torchscript", [Call(name, given) for name, given in inputs.items()])


@case
def gru(directory: Path) -> Case:
    """A two-layer GRU in both directions, then one without biases that takes time first."""

    class Recurrent(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.first = nn.GRU(3, 4, 2, batch_first=True, bidirectional=True)
            self.second = nn.GRU(8, 5, bias=False)

        def forward(self, steps: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
            out, state = self.first(steps)
            return state, self.second(out.transpose(0, 1))

    script(directory, Recurrent().eval())
    return forward({"steps": torch.randn(2, 6, 3)}, {"steps": torch.randn(1, 3, 3)})


# Many small inputs


@case
def ranker(directory: Path) -> Case:
    """Five look-ups and five numbers, each its own argument; the last calls mix dtypes and pass a bad id."""

    class Ranker(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.tables, self.head = nn.ModuleList(nn.Embedding(4 + i, 2) for i in range(5)), nn.Linear(15, 1)

        def forward(self, a, v, b, w, c, x, d, y, e, z, bias) -> Tensor:
            parts = [table(ids) for table, ids in zip(self.tables, (e, d, c, b, a))]
            return self.head(torch.cat([*parts, torch.stack([z, v, y, w, x], 1)], 1)) + bias

    def features(batch: int) -> dict[str, Tensor]:
        ids = {name: torch.randint(4, (batch,)) for name in "abcde"}
        values = ids | {name: torch.randn(batch) for name in "vwxyz"}
        return {name: values[name] for name in "avbwcxdyez"} | {"bias": torch.randn(1)}

    make_torch.trace(directory, Ranker(), *features(2).values())
    mixed = features(2) | {"c": torch.tensor([5, 0], dtype=torch.int32), "w": torch.tensor([1, 2])}
    calls = [Call("forward", inputs) for inputs in (features(1), features(7), features(0), mixed)]
    bad = Call("forward", features(1) | {"e": torch.tensor([4])}, error="index out of range")
    return Case("torchscript", [*calls, bad])


def main() -> None:
    out = cases.parse_output_directory(__doc__) / "scripted"
    for make in CASES:
        torch.manual_seed(cases.SEED)
        # The optimiser folds `self.total = torch.zeros(4)` into one constant, which later calls then add to.
        with torch.jit.optimized_execution(make is not state_in_containers):
            cases.write_case(out / make.__name__, make, load, make_torch.flatten)


if __name__ == "__main__":
    main()
