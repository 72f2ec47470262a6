"""Writes small torch.export cases, one for each part of the format, to OUT/exported. Run make_torch.py first.

A case whose name ends in `_decomposed` is the same model after run_decompositions().
"""

import math
import re
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch._higher_order_ops import scan
from torch._higher_order_ops.map import map as map_rows
from torch.export import Dim, ExportedProgram
from torch.nn import functional as F

import cases
import make_torch
from cases import Arrays, Call, Case, Runner

BATCH = {0: Dim("batch")}


@dataclass
class Export:
    """A module, the arguments to export it with and those of each call."""

    module: nn.Module
    example: dict[str, Any]
    calls: list[dict[str, Any]]
    dynamic: Any = None
    tolerance: float = 1e-5


BUILDERS: list[Callable[[], Export]] = []


def case(build: Callable[[], Export]) -> Callable[[], Export]:
    BUILDERS.append(build)
    return build


def save(program: ExportedProgram, path: Path, **options: Any) -> None:
    """Saves without the directories of this computer, which stack traces hold."""
    for module in program.graph_module.modules():
        for node in module.graph.nodes:
            if node.meta.get("stack_trace"):
                node.meta["stack_trace"] = re.sub(
                    r'File "[^"]*?/(torch/[^"]*|[^"/]*)"', r'File "\1"', node.meta["stack_trace"]
                )
    torch.export.save(program, path, **options)


def plain(value: Any) -> Any:
    """Dataclasses as dicts of their fields that are set, and every key as text."""
    if is_dataclass(value):
        value = {
            field.name: getattr(value, field.name) for field in fields(value) if getattr(value, field.name) is not None
        }
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, (tuple, list)) else value


def flatten(values: dict[str, Any]) -> Arrays:
    return make_torch.flatten(plain(values))


def write(root: Path, build: Callable[[], Export], decomposed: bool) -> None:
    torch.manual_seed(cases.SEED)
    export = build()

    def make(directory: Path) -> Case:
        example = torch.utils._pytree.tree_map_only(Tensor, Tensor.clone, tuple(export.example.values()))
        program = torch.export.export(export.module, example, dynamic_shapes=export.dynamic)
        save(
            program.run_decompositions() if decomposed else program,
            directory / "model.pt2",
            extra_files={"about.txt": "Bär"},
        )
        return Case("pt2", [Call("forward", inputs) for inputs in export.calls], export.tolerance, export.tolerance)

    def load(path: Path, case: Case) -> Runner:
        """The module itself answers, in eval mode."""

        def run(call: Call) -> Arrays:
            with torch.no_grad():
                output = export.module.eval()(*call.inputs.values())
            named = make_torch.leaves("", plain(call.inputs | {"output": output}))
            if nones := [name for name, value in named.items() if value is None]:
                call.extra["none"] = nones
            return flatten({"output": output})

        return run

    make.__doc__ = build.__doc__
    cases.write_case(root / (build.__name__ + ("_decomposed" if decomposed else "")), make, load, flatten)


def module(forward: Callable[..., Any], **members: Any) -> nn.Module:
    """A module in eval mode with that `forward`. Members that are plain tensors become buffers."""
    result = type("Model", (nn.Module,), {"forward": forward})()
    for name, member in members.items():
        setattr(result, name, nn.Buffer(member) if type(member) is Tensor else member)
    return result.eval()


def xs(*shapes: tuple[int, ...]) -> list[dict[str, Any]]:
    return [{"x": torch.randn(shape)} for shape in shapes]


@case
def size_arithmetic() -> Export:
    """Python's operators on dynamic sizes, with negative operands; sizes as results."""

    def forward(self, x):
        rows, columns = x.shape
        gap = rows - columns
        whole = [gap // 3, gap % 3, gap % -4, -gap, rows**2, math.trunc(gap / 2), torch.sym_max(gap, 1), x.numel()]
        real = [gap / columns, torch.sym_sqrt(rows), columns**-0.5, torch.sym_min(gap * 0.5, 1.5), gap + 0.25]
        chosen = torch.sym_ite((gap > 0) | ((rows == 3) & torch.sym_not(columns <= 4)), rows, columns)
        return whole, real, chosen, x.reshape(rows * columns) / columns, torch.arange(rows + columns) * gap

    example, *calls = xs((4, 6), (9, 2), (3, 10), (5, 12))
    return Export(module(forward), example, calls, ({0: Dim.DYNAMIC, 1: Dim.DYNAMIC},))


@case
def related_sizes() -> Export:
    """Sizes with a range, shared between inputs and derived from one another."""

    def forward(self, pairs, x, longer):
        return pairs.view(-1, 2).sum(1) + x + longer[1:]

    def inputs(n: int) -> dict[str, Any]:
        return {"pairs": torch.randn(2 * n), "x": torch.randn(n), "longer": torch.randn(n + 1)}

    n = Dim("n", min=3, max=8)
    return Export(module(forward), inputs(4), [inputs(3), inputs(8)], ({0: 2 * n}, {0: n}, {0: n + 1}))


@case
def guarded_branch() -> Export:
    """A Python branch on sizes. The export holds only the side taken, and a guard that says when it applies."""

    def forward(self, batch):
        x = batch["x"]
        return x * 2 if x.shape[0] % 3 == 1 and x.shape[0] < 2 * x.shape[1] else x

    example, call = ({"batch": inputs} for inputs in xs((4, 5), (7, 4)))
    return Export(module(forward), example, [call], ({"x": {0: Dim.AUTO, 1: Dim.AUTO}},))


@case
def data_dependent() -> Export:
    """Sizes and numbers that come from a tensor's values, with checks at run time."""

    def forward(self, x, count):
        n = count.item()
        torch._check(n >= 0)
        torch._check(n <= x.shape[0])
        torch._assert_async(x.isfinite().all(), "x must be finite")
        positive = x[x > 0]
        flag = torch.sym_ite((x.sum() > 0).item(), n, n + 1)
        return positive, positive.shape[0], (x > 0).nonzero(), x[:n], x * x.max().item(), torch.zeros(n + 1), flag

    example, *calls = (inputs | {"count": torch.tensor(n)} for inputs, n in zip(xs((4,), (7,), (3,)), (2, 5, 0)))
    return Export(module(forward), example, calls, (BATCH, None))


@case
def python_inputs() -> Export:
    """A dynamic int; an int, float, bool, str and None that the export fixed; constants as results."""

    def forward(self, x, repeats, axis, scale, negate, mode, bias):
        y = x.repeat(repeats, 1).sum(axis) * scale
        return (-y if negate and mode == "sum" and bias is None else y), repeats + 1, 7, 0.5, True, mode, None

    fixed = {"axis": 1, "scale": 0.1, "negate": True, "mode": "sum", "bias": None}
    example, call = ({"x": torch.randn(2, 3), "repeats": n} | fixed for n in (3, 5))
    return Export(module(forward), example, [call], (None, Dim.DYNAMIC, *[None] * len(fixed)))


@case
def variadic() -> Export:
    """*args, with a guard on one of them."""

    def forward(self, *args):
        return args[0] - args[1].sum() if args[1].shape[0] > 3 else args[0]

    example, call = ({"args_0": torch.randn(2), "args_1": torch.randn(n)} for n in (4, 6))
    return Export(module(forward), example, [call], ((None, {0: Dim.AUTO}),))


@case
def mutations() -> Export:
    """Writes to an input, to a buffer through views and to a buffer under no_grad; three calls."""

    def forward(self, x, position):
        x.mul_(2)
        self.cache[1:].index_copy_(0, position, x[None])
        self.cache[0, :2] += 1
        with torch.no_grad():
            self.mean.lerp_(x, 0.5)
        fresh = torch.tensor([1.0, 2.0, 3.0])
        fresh += x
        return self.cache * 1, self.mean + self.fixed, fresh, x

    model = module(forward, cache=torch.zeros(4, 3), mean=torch.ones(3), fixed=torch.randn(3))
    example, *calls = ({"x": torch.randn(3), "position": torch.tensor([n])} for n in (0, 2, 0, 1))
    return Export(model, example, calls)


class Pair(NamedTuple):
    left: Tensor
    right: Tensor


@dataclass
class Scores:
    logits: Tensor
    missing: Tensor | None
    parts: list[Tensor]


torch.utils._pytree._register_namedtuple(Pair, serialized_type_name="Pair")
torch.export.register_dataclass(Scores, serialized_type_name="Scores")


@case
def structures() -> Export:
    """Dicts, lists, a NamedTuple and a dataclass, nested, as arguments and results."""

    def forward(self, batch, pair, scores):
        total = batch["ids"][0] + batch["ids"][1] * batch["größe"][7] + pair.left - pair.right
        ordered = OrderedDict(z=total, a=Pair(total + 1, scores.logits))
        return {"scores": Scores(total * scores.parts[0], None, [total, total]), "ordered": ordered, "empty": []}

    def inputs() -> dict[str, Any]:
        a, b, c, d, e, f, g = (torch.randn(2) for _ in range(7))
        return {"batch": {"ids": [a, b], "größe": {7: c}}, "pair": Pair(d, e), "scores": Scores(f, None, [g])}

    return Export(module(forward), inputs(), [inputs()])


@case
def weights() -> Export:
    """Weights that are tied, transposed, slices of one storage, channels-last, empty, unused and of other dtypes."""

    def forward(self, ids, image):
        logits = self.head(self.table(ids))
        others = self.half_weight.float() + self.brain.float() + self.small + self.flags + self.wave.abs() + self.one
        return logits, self.whole.sum() + self.turned @ self.part, self.convolve(image), others, self.empty + 1

    table, head, whole = nn.Embedding(6, 4), nn.Linear(4, 6), torch.randn(4, 6)
    head.weight = table.weight
    members = {
        "whole": whole,
        "part": whole[1:, 2],
        "turned": torch.randn(3, 5).t(),
        "unused": torch.randn(2),
        "half_weight": torch.randn(3).half(),
        "brain": torch.randn(3).bfloat16(),
        "one": torch.tensor(1.5).double(),
        "small": torch.tensor([-128, 0, 127], dtype=torch.int8),
        "flags": torch.tensor([True, False, True]),
        "wave": torch.randn(3, dtype=torch.complex64),
        "empty": torch.zeros(0, 2),
    }
    convolve = nn.Conv2d(2, 3, 2).to(memory_format=torch.channels_last)
    model = module(forward, table=table, head=head, convolve=convolve, **members)
    example, call = ({"ids": torch.randint(6, (3,)), "image": torch.randn(1, 2, 3, 3)} for _ in range(2))
    return Export(model, example, [call])


@case
def conditions() -> Export:
    """torch.cond on a tensor and on a size, nested, with weights and several results."""

    def forward(self, x):
        def large(x):
            return torch.cond(x.shape[0] > 3, lambda x: self.layer(x), lambda x: x.cos(), (x,)), x.sum()

        return torch.cond(x.mean() > 0, large, lambda x: (x * x.shape[0], x.amin()), (x,))

    calls = [{"x": torch.rand(rows, 3) * sign} for rows, sign in ((5, 1), (2, 1), (4, -1))]
    return Export(module(forward, layer=nn.Linear(3, 3)), xs((4, 3))[0], calls, (BATCH,))


@case
def loops() -> Export:
    """while_loop, map and scan."""

    def forward(self, x, count):
        steps, y = torch.while_loop(
            lambda i, y: i < count, lambda i, y: (i + 1, (y + self.shift).cos()), (count * 0, x)
        )
        mapped = map_rows(lambda column, shift: (column.cumsum(0) + shift[0], column.sum()), x.t(), self.shift)
        last, history = scan(lambda total, column: (total * 0.5 + column, total - column), x[:, 0].clone(), x.t())
        return steps, y, mapped, last, history

    example, *calls = (inputs | {"count": torch.tensor(n)} for inputs, n in zip(xs((4, 3), (5, 3), (2, 3)), (2, 6, 0)))
    return Export(module(forward, shift=torch.randn(3)), example, calls, (BATCH, None))


@case
def wrappers() -> Export:
    """Regions under no_grad and autocast, and one where autocast is off again."""

    def forward(self, x):
        with torch.no_grad():
            x = x + 1
        with torch.autocast("cpu", torch.bfloat16):
            low = self.norm(self.layer(x))
            mixed, loss = torch.cat([low @ x.t(), x], 1), F.mse_loss(low, x)
            with torch.autocast("cpu", enabled=False):
                exact = self.layer(x)
        return low.float(), mixed, loss, exact

    example, call = xs((2, 4), (2, 4))
    return Export(module(forward, layer=nn.Linear(4, 4), norm=nn.LayerNorm(4)), example, [call], tolerance=1e-4)


@case
def scalars() -> Export:
    """Python numbers where a schema says Tensor, Scalar or float, with Python's type promotion."""

    def forward(self, x, n):
        mask, rows = x > 0, x.shape[0]
        floats = [1 - x, 2 / x, x.sum() * 0.1, x.half() * 0.1, x * (1 + 2j), x.masked_fill(mask, -math.inf), 2**x]
        whole = [n * 0.5, n + 1, 7 - n, n / 2, n // -2, n % 3, torch.div(n, rows, rounding_mode="trunc"), rows - n]
        flags = [mask * True, mask == False, torch.full((rows,), True), mask | False, mask.masked_fill(n > 0, True)]
        flags[0] &= True
        return floats, whole, flags, torch.where(mask, 1.0, 0), F.leaky_relu(x, 1), n.to(torch.uint8) + 200

    example, call = (
        {"x": torch.randn(size), "n": torch.randint(-99, 99, (size,), dtype=torch.int32)} for size in (3, 5)
    )
    return Export(module(forward), example, [call], (BATCH, BATCH))


@case
def arguments() -> Export:
    """Strings, dtypes, devices, memory formats, lists of every kind, and operators with several results."""

    def forward(self, x, index):
        last = x.contiguous(memory_format=torch.channels_last).to("cpu", torch.float64)
        resized = F.interpolate(x, scale_factor=(1.5, 2.0), mode="nearest")
        first, _, third = x.split([1, 1, 2], 3)
        picked = x[:, index, :, index], torch.einsum("bchw,bchv->bwv", first, third), x.topk(2).indices
        made = torch.ones(x.shape[0], 2, dtype=torch.int16, layout=torch.strided, device=x.device)
        return (
            last,
            resized,
            picked,
            made,
            F.pad(x, (1, 1, 0, 0), "reflect"),
            F.gelu(x, approximate="tanh"),
            F.max_pool2d(x, 2),
        )

    example, call = (inputs | {"index": torch.tensor([1, 0])} for inputs in xs((2, 2, 2, 4), (3, 2, 2, 4)))
    return Export(module(forward), example, [call], (BATCH, None))


@case
def prims() -> Export:
    """The primitive operators that finer decomposition tables leave behind."""

    def forward(self, x, n):
        p, rows = torch.ops.prims, x.shape[0]
        spread = p.broadcast_in_dim(p.sum(x, [1]), [2, rows, 4], [1])
        steps = p.iota(rows, start=5, step=-2, dtype=torch.int32, device=x.device, requires_grad=False)
        shaped = p.collapse_view(p.split_dim(p.clone(x), 1, 2), 0, 1), p.rev(p.transpose(x, [1, 0]), [0])
        numbers = p.div(x, 3.0), p.div(n, 3), p.where(p.gt(x, p.neg(x)), p.exp(x), p.mul(x, 2.0)), p.amax(x, [0])
        return spread, steps, shaped, numbers, p.var(x, [1], 0.0), p.convert_element_type(x, torch.int64)

    example, call = (inputs | {"n": torch.tensor([-7, 7], dtype=torch.int32)} for inputs in xs((3, 4), (5, 4)))
    return Export(module(forward), example, [call], ({0: Dim.DYNAMIC}, None))


@case
def training_mode() -> Export:
    """Dropout, BatchNorm and attention exported without eval(); expected is the eval-mode result."""

    def forward(self, x):
        y = self.instance(self.drop(self.norm(x)))
        return self.attend(y, y, y, need_weights=False)[0]

    norm = make_torch.warm_up(nn.BatchNorm1d(3), 8, 3, 4)
    attend = nn.MultiheadAttention(4, 2, dropout=0.5, batch_first=True)
    model = module(forward, norm=norm, drop=nn.Dropout(0.5), instance=nn.InstanceNorm1d(3), attend=attend)
    example, *calls = xs((2, 3, 4), (2, 3, 4), (2, 3, 4))
    return Export(model.train(), example, calls, tolerance=1e-4)


def write_refused(directory: Path) -> None:
    """Sound exports that can't run here."""

    @torch.library.custom_op("shop::price", mutates_args=())
    def price(x: Tensor) -> Tensor:
        return x + 1

    @torch.library.custom_op("shop::tax", mutates_args=())
    def tax(x: Tensor) -> Tensor:
        return x * 2

    price.register_fake(torch.empty_like)
    tax.register_fake(torch.empty_like)
    with torch.device("meta"):
        hollow = nn.Linear(3, 3)
    models = {
        "custom_operators": (
            module(lambda self, x: torch.cond(x.sum() > 0, lambda x: tax(x), torch.sin, (price(x),))),
            "cpu",
        ),
        "random_in_training": (
            module(lambda self, x: self.drop(x) + torch.randn_like(x), drop=nn.Dropout()).train(),
            "cpu",
        ),
        "meta_weights": (hollow, "meta"),
    }
    for name, (model, device) in models.items():
        save(torch.export.export(model, (torch.ones(2, 3, device=device),)), directory / f"{name}.pt2")


def write_digits(directory: Path) -> None:
    """Exports the trained digits model, with the weights that make_torch.py saved in `directory`."""
    net = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
    model = module(lambda self, pixels: self.net(pixels / 16), net=net)
    model.load_state_dict(torch.jit.load(directory / "model.pt").state_dict())
    save(torch.export.export(model, (torch.zeros(2, 64),), dynamic_shapes=(BATCH,)), directory / "model.pt2")


def main() -> None:
    out = cases.parse_output_directory(__doc__)
    for build in BUILDERS:
        for decomposed in (False,) if build is prims else (False, True):
            write(out / "exported", build, decomposed)
    write_refused(cases.fresh(out / "exported_refused"))
    write_digits(out / "torch" / "digits_mlp")


if __name__ == "__main__":
    main()
