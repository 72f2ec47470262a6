"""python make_sessions.py OUTPUT_DIRECTORY: stateful PyTorch models, and models that pass their cache explicitly.

Each case is one stream of calls. Its subdirectory "other" has a second stream, with other inputs.
"""

import copy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Optional

import torch
from case_writer import recreate_directory, strip_debug_records, write_case
from torch import Tensor, nn

STEP_COUNT = 4


class Detector(nn.Module):
    """Replaces tensors and counts in a submodule, as a streaming voice detector does."""

    class Memory(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.hidden, self.cell, self.step = torch.zeros(1, 32), torch.zeros(1, 32), 0

    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.head, self.memory = nn.LSTMCell(4, 32), nn.Linear(32, 1), self.Memory()

    def forward(self, x: Tensor) -> Tensor:
        hidden, cell = self.lstm(x, (self.memory.hidden, self.memory.cell))
        self.memory.hidden, self.memory.cell = hidden, cell
        self.memory.step += 1
        return self.head(hidden) + self.memory.step


class Views(nn.Module):
    """Writes through one of two views of a storage, and reads the other."""

    def __init__(self) -> None:
        super().__init__()
        storage = torch.arange(8.0)
        self.register_buffer("tail", storage[4:])
        self.register_buffer("even", storage[::2])

    def forward(self, x: Tensor) -> Tensor:
        self.tail.add_(x[0])
        return self.even * 1


class Containers(nn.Module):
    """State in a list, a dict and a tuple."""

    history: list[Tensor]
    totals: dict[int, Tensor]

    def __init__(self) -> None:
        super().__init__()
        self.history, self.totals, self.pair = [torch.ones(1, 4)], {7: torch.zeros(1, 4)}, (torch.ones(1, 4), 2)

    def forward(self, x: Tensor) -> Tensor:
        self.history.append(x)
        self.totals[7].add_(x)
        self.pair[0].mul_(x)
        return torch.cat(self.history).sum(0) + self.totals[7] + self.pair[0]


class PlainAttribute(nn.Module):
    """Tracing makes a constant of the tensor that this writes to."""

    def __init__(self) -> None:
        super().__init__()
        self.total = torch.zeros(1, 4)

    def forward(self, x: Tensor) -> Tensor:
        return self.total.add_(x) * 2


class Buffer(nn.Module):
    """A decomposed export returns the buffer's next value."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("total", torch.ones(1, 4))

    def forward(self, x: Tensor) -> Tensor:
        return self.total.add_(x) * 2


class GrowingCache(nn.Module):
    """Takes and returns a tuple of caches that grow by a row."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(4, 4)

    def forward(self, x: Tensor, past: tuple[Tensor, Tensor]) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        keys, values = torch.cat([past[0], x]), torch.cat([past[1], self.project(x)])
        return (x @ keys.T).softmax(1) @ values, (keys, values)


class WritesItsCache(nn.Module):
    """Returns a weight as its first cache, and later writes to the cache that it is given."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("initial", torch.ones(1, 4))

    def forward(self, x: Tensor, past: Optional[list[Tensor]] = None) -> tuple[Tensor, list[Tensor]]:
        if past is None:
            return x + self.initial, [self.initial]
        past[0].add_(x)
        return torch.cat(past).sum(0, keepdim=True) + self.initial, past + [x]


def save_model(module: nn.Module, form: str, example: tuple[Any, ...], directory: Path) -> dict[str, str]:
    if form in ("script", "trace"):
        saved = torch.jit.script(module) if form == "script" else torch.jit.trace(module, example, check_trace=False)
        if form == "trace":
            module.total.zero_()  # Tracing ran the module once.
        saved.save(str(directory / "model.pt"))
        strip_debug_records(directory / "model.pt")
        return {"format": "torchscript", "model": "model.pt"}
    rows = {0: torch.export.Dim("rows")}
    program = torch.export.export(module, example, dynamic_shapes=(None, (rows, rows)) if example[1:] else None)
    program = program.run_decompositions() if form == "decompose" else program
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)
    torch.export.save(program, directory / "model.pt2")
    return {"format": "pt2", "model": "model.pt2"}


def record_stream(module: nn.Module, past: Any, has_feedback: bool) -> list[Any]:
    """A fed-back value is an input of the first call only, and is no output. It is copied, as a Java caller's is."""
    calls = []
    for step in range(STEP_COUNT):
        x = torch.randn(1, 4)
        inputs = {"x": x.numpy().copy()}
        if has_feedback:
            inputs |= {f"past.{i}": item.numpy() for i, item in enumerate(past or ()) if step == 0}
            output, past = module(x, copy.deepcopy(past))
        else:
            output = module(x)
        calls.append(("forward", inputs, {"output.0" if has_feedback else "output": output.numpy().copy()}))
    return calls


def write_streams(directory: Path, create_module: Callable[[], nn.Module], form: str, past: Any = None) -> None:
    module = create_module().eval()
    has_feedback = isinstance(module, GrowingCache | WritesItsCache)
    recreate_directory(directory)
    example = (torch.randn(1, 4), past) if past else (torch.randn(1, 4),)
    metadata = save_model(copy.deepcopy(module), form, example, directory) | {"about": module.__doc__}
    write_case(directory, metadata, record_stream(copy.deepcopy(module), past, has_feedback))
    write_case(directory / "other", metadata, record_stream(copy.deepcopy(module), past, has_feedback))


def main() -> None:
    root = Path(sys.argv[1])
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    write_streams(root / "detector", Detector, "script")
    write_streams(root / "containers", Containers, "script")
    write_streams(root / "plain_attribute", PlainAttribute, "trace")
    write_streams(root / "buffer_decomposed", Buffer, "decompose")
    write_streams(root / "writes_its_cache", WritesItsCache, "script")
    for form in ("script", "export"):
        write_streams(root / f"views_{form}", Views, form)
        write_streams(root / f"growing_cache_{form}", GrowingCache, form, (torch.randn(2, 4), torch.randn(2, 4)))


if __name__ == "__main__":
    main()
