package dev.tenon.torch.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/**
 * Makes one look-up in one table of embeddings that are joined side by side. Ids that are out of range, or that aren't
 * joined along the last axis, take the original look-ups, over views of the same table.
 */
final class MergeLookups implements TorchPass {
    /** The merged form has a fixed cost of about this many look-ups. */
    private static final int FEWEST = 5;
    /** While a table is merged it is held twice. */
    private static final long MAX_BYTES = 64 << 20;

    private record Lookup(Node node, long rows, long width) {}

    @Override
    public String name() {
        return "merged embedding look-ups";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        if (graph.nodes("aten::embedding").size() < FEWEST || function.hasUnusualTensors()) {
            return 0;
        }
        AliasAnalysis aliases = new AliasAnalysis(graph);
        List<Node> joins = graph.nodes("aten::cat", "aten::concat", "aten::concatenate").stream()
                .filter(join -> canDelayLookups(join, aliases))
                .toList();
        int merged = 0;
        for (Node join : joins) {
            if (join.input(1).literal() instanceof Long axis) {
                merged += mergeRuns(join, axis);
            }
        }
        return merged;
    }

    /** The merged look-up runs where the join does, so the ids must not change until then. */
    private static boolean canDelayLookups(Node join, AliasAnalysis aliases) {
        Value list = join.input(0);
        return list.node().is("prim::ListConstruct")
                && join.equals(list.soleUser())
                && list.node().inputs().stream()
                        .map(Value::node)
                        .filter(node -> node.is("aten::embedding"))
                        .noneMatch(lookup -> aliases.isWrittenBetween(lookup.input("indices"), lookup, join));
    }

    private static int mergeRuns(Node join, long axis) {
        Node list = join.input(0).node();
        List<Value> items = list.inputs();
        List<Value> joined = new ArrayList<>();
        List<Node> replaced = new ArrayList<>();
        for (int start = 0; start < items.size(); ) {
            List<Lookup> run = runAt(items.subList(start, items.size()), list);
            if (run.size() < FEWEST) {
                joined.add(items.get(start++));
            } else {
                joined.add(merge(Builder.before(join), run, axis));
                run.forEach(lookup -> replaced.add(lookup.node()));
                start += run.size();
            }
        }
        if (!replaced.isEmpty()) {
            join.replaceInput(0, Builder.before(join).list(TorchType.TENSOR, joined));
            list.destroy();
            replaced.forEach(Node::remove);
        }
        return replaced.size();
    }

    /** The leading items that are look-ups of one width. */
    private static List<Lookup> runAt(List<Value> items, Node list) {
        List<Lookup> run = new ArrayList<>();
        long bytes = 0;
        for (Value item : items) {
            Lookup lookup = list.equals(item.soleUser()) ? lookupOf(item.node()) : null;
            if (lookup == null
                    || (!run.isEmpty() && lookup.width() != run.get(0).width())) {
                break;
            }
            bytes += lookup.rows() * lookup.width() * Float.BYTES;
            if (bytes > MAX_BYTES) {
                break;
            }
            run.add(lookup);
        }
        return run;
    }

    private static @Nullable Lookup lookupOf(Node node) {
        try (Handles scratch = new Handles()) {
            Handle table = node.is("aten::embedding") ? Weights.of(node.input("weight"), 2, scratch) : null;
            return table == null
                    ? null
                    : new Lookup(node, table.shape().get(0), table.shape().get(1));
        }
    }

    private static Value merge(Builder build, List<Lookup> run, long axis) {
        long[] offsets = new long[run.size()];
        Arrays.setAll(offsets, i -> i == 0 ? 0 : offsets[i - 1] + run.get(i - 1).rows());
        List<Value> ids =
                run.stream().map(lookup -> lookup.node().input("indices")).toList();
        try (Handles scratch = new Handles()) {
            List<Handle> tables = run.stream()
                    .map(lookup -> Weights.of(lookup.node().input("weight"), 2, scratch))
                    .toList();
            Value table = build.constant(scratch.run("aten::cat", tables));
            Function<Builder, Value> separately = side -> {
                List<Value> parts = new ArrayList<>();
                for (int i = 0; i < offsets.length; i++) {
                    Value rows = side.call(
                            "aten::narrow", table, 0L, offsets[i], run.get(i).rows());
                    parts.add(side.standingIn(run.get(i).node()).call("aten::embedding", rows, ids.get(i)));
                }
                return side.call("aten::cat", parts, axis);
            };
            Value stackable = axis == -1
                    ? areIndices(build, ids)
                    : build.and(
                            build.call("aten::eq.int", build.call("aten::dim", ids.get(0)), axis),
                            side -> areIndices(side, ids));
            Value columns = build.choose(
                    stackable,
                    side -> side.call("aten::movedim.int", side.call("aten::stack", ids), 0L, -1L),
                    side -> table);
            return build.choose(
                    build.and(stackable, side -> inRange(side, columns, run)),
                    side -> {
                        Value shifted = side.call("aten::add.Tensor", columns, Tensor.of(offsets));
                        return side.call("aten::flatten.using_ints", side.call("aten::embedding", table, shifted), -2L);
                    },
                    separately);
        }
    }

    /** Stacking would promote what a look-up refuses. */
    private static Value areIndices(Builder build, List<Value> ids) {
        Value dtypes = build.list(
                TorchType.INT,
                ids.stream().map(id -> build.call("prim::dtype", id)).toList());
        Value longs = allAre(build, dtypes, ids.size(), DType.INT64);
        return build.choose(longs, side -> longs, side -> allAre(side, dtypes, ids.size(), DType.INT32));
    }

    private static Value allAre(Builder build, Value dtypes, int count, DType dtype) {
        return build.call("aten::eq.int_list", dtypes, Collections.nCopies(count, ScalarTypes.code(dtype)));
    }

    private static Value inRange(Builder build, Value columns, List<Lookup> run) {
        Tensor last =
                Tensor.of(run.stream().mapToLong(lookup -> lookup.rows() - 1).toArray());
        Value clamped = build.call("aten::clamp.Tensor", columns, Tensor.zeros(DType.INT64, run.size()), last);
        return build.call("aten::equal", clamped, columns);
    }
}
