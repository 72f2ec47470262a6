package dev.tenon.torch.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.Literal;
import dev.tenon.batch.AbstractValue.RowIndex;
import dev.tenon.batch.AbstractValue.Sequence;
import dev.tenon.batch.AxisRules;
import dev.tenon.batch.CountRules;
import dev.tenon.batch.FlowRules;
import dev.tenon.batch.ProductRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.ShapeRules;
import dev.tenon.batch.TensorValue;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The rules for operators that create, reshape, join, split and index tensors. */
final class LayoutRules {
    private static final Literal NONE = new Literal(null);

    private LayoutRules() {}

    static void addTo(RuleTable<TorchOperands> rules) {
        rules.add("zeros ones full empty", in -> TensorValue.filled(PythonRules.getItems(in.get("size"))));
        rules.add("new_zeros new_ones new_full new_empty", in -> {
            var _ = in.get(0); // Only its dtype is read.
            return TensorValue.filled(PythonRules.getItems(in.get("size")));
        });
        rules.add("scalar_tensor tensor", TorchOperands::self);
        rules.add(
                "arange",
                in -> CountRules.createRange(
                        in.has("start") ? in.get("start") : Count.of(0),
                        in.get("end"),
                        in.has("step") ? in.get("step") : Count.of(1)));
        addReshapes(rules);
        addJoins(rules);

        rules.add("select", in -> AxisRules.removeAxis(in.self(), in.getLong("dim")));
        rules.add(
                "slice",
                in -> applyToLayout(
                        in.get(0),
                        self -> AxisRules.slice(
                                self, in.getLong("dim"), in.get("start"), in.get("end"), in.getLong("step"))));
        rules.add("narrow", in -> AxisRules.resize(in.self(), in.getLong("dim"), in.get("length")));
        rules.add("pad constant_pad_nd reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d", in -> {
            List<AbstractValue> padding = PythonRules.getItems(in.get(1));
            TensorValue result = in.self();
            for (int i = 0; i < padding.size(); i += 2) {
                result = AxisRules.pad(result, -1 - i / 2, padding.get(i), padding.get(i + 1));
            }
            return result;
        });
        rules.add(
                "index_select",
                in -> ProductRules.gather(
                        in.self(),
                        ShapeRules.reshape(in.get("index").asTensor(), List.of(Count.of(-1))),
                        in.getLong("dim"),
                        0));
        rules.add(
                "gather",
                in -> ProductRules.gatherAlong(in.self(), in.get("index").asTensor(), in.getLong("dim")));
        rules.add("index", LayoutRules::index);
    }

    private static void addReshapes(RuleTable<TorchOperands> rules) {
        rules.add(
                "view reshape _unsafe_view",
                in -> applyToLayout(in.get(0), self -> ShapeRules.reshape(self, PythonRules.getItems(in.get(1)))));
        rules.add(
                "view_as reshape_as",
                in -> ShapeRules.reshape(in.self(), in.getTensor(1).getSizes()));
        rules.add("flatten.using_ints", in -> {
            TensorValue self = in.self();
            int first = self.resolveAxis(in.getLong("start_dim"));
            int last = self.resolveAxis(in.getLong("end_dim"));
            return ShapeRules.reshapeAxes(
                    self,
                    first,
                    last,
                    List.of(CountRules.multiplyAll(self.getSizes().subList(first, Math.max(first, last + 1)))));
        });
        rules.add(
                "unflatten.int",
                in -> ShapeRules.reshapeAxes(
                        in.self(),
                        in.getLong("dim"),
                        in.getLong("dim"),
                        in.get("sizes").asList()));
        rules.add(
                "unsqueeze", in -> applyToLayout(in.get(0), self -> AxisRules.insertAxis(self, in.getLong("dim"), 1)));
        rules.add(
                "squeeze",
                in -> AxisRules.squeeze(
                        in.self(),
                        in.has("dim")
                                ? in.get("dim").asLongs()
                                : LongStream.range(0, in.self().rank()).toArray()));
        rules.add("permute", in -> ShapeRules.permute(in.self(), in.get("dims").asLongs()));
        rules.add(
                "transpose swapaxes swapdims",
                in -> ShapeRules.transpose(
                        in.self(), in.get(1).asLong(), in.get(2).asLong()));
        rules.add("t", in -> in.self().rank() < 2 ? in.self() : ShapeRules.transpose(in.self(), 0, 1));
        rules.add("mT", in -> ShapeRules.transpose(in.self(), -2, -1));
        rules.add(
                "numpy_T",
                in -> ShapeRules.permute(
                        in.self(),
                        LongStream.range(0, in.self().rank())
                                .map(axis -> -1 - axis)
                                .toArray()));
        rules.add("expand broadcast_to", in -> ShapeRules.expand(in.self(), PythonRules.getItems(in.get(1))));
        rules.add(
                "expand_as", in -> ShapeRules.expand(in.self(), in.getTensor(1).getSizes()));
        rules.add("repeat tile", in -> ShapeRules.tile(in.self(), PythonRules.getItems(in.get(1))));
        rules.add(
                "repeat_interleave.self_int",
                in -> AxisRules.resize(
                        in.self(),
                        in.getLong("dim"),
                        CountRules.multiply(in.self().getSize(in.getLong("dim")), in.get("repeats"))));
        rules.add("meshgrid", in -> {
            require(!in.has("indexing") || in.getString("indexing").equals("ij"));
            List<AbstractValue> sizes = PythonRules.getItems(in.get(0)).stream()
                    .map(vector -> CountRules.multiplyAll(vector.asTensor().getSizes()))
                    .toList();
            require(sizes.stream().allMatch(FlowRules::isShared));
            return new Sequence(Collections.nCopies(sizes.size(), TensorValue.filled(sizes)));
        });
    }

    private static void addJoins(RuleTable<TorchOperands> rules) {
        rules.add("cat concat concatenate", in -> {
            // An empty vector may be joined to a tensor of any rank.
            List<AbstractValue> parts = PythonRules.getItems(in.get(0));
            return AxisRules.concat(
                    parts.stream()
                            .filter(part -> parts.size() == 1 || !part.equals(TensorValue.shared(0)))
                            .toList(),
                    in.getLong("dim"));
        });
        rules.add("stack", in -> AxisRules.stack(PythonRules.getItems(in.get(0)), in.getLong("dim")));
        rules.add(
                "unbind",
                in -> new Sequence(Collections.nCopies(
                        Math.toIntExact(in.self().getSize(in.getLong("dim")).asLong()),
                        AxisRules.removeAxis(in.self(), in.getLong("dim")))));
        rules.add(
                "split split_with_sizes unsafe_split",
                in -> in.get(1) instanceof Sequence sizes
                        ? new Sequence(AxisRules.split(in.self(), in.getLong("dim"), sizes.items()))
                        : splitEvenly(in, in.get(1).asLong()));
        rules.add(
                "chunk unsafe_chunk",
                in -> splitEvenly(
                        in, Math.ceilDiv(in.self().getSize(in.getLong("dim")).asLong(), in.getLong("chunks"))));
    }

    private static Sequence splitEvenly(TorchOperands in, long partSize) {
        long size = in.self().getSize(in.getLong("dim")).asLong();
        require(partSize > 0 && size > 0);
        List<AbstractValue> sizes = LongStream.range(0, Math.ceilDiv(size, partSize))
                .<AbstractValue>mapToObj(part -> Count.of(Math.min(partSize, size - part * partSize)))
                .toList();
        return new Sequence(AxisRules.split(in.self(), in.getLong("dim"), sizes));
    }

    /** For an operator that only moves elements, and so keeps the rows' positions as they are. */
    private static AbstractValue applyToLayout(AbstractValue value, UnaryOperator<TensorValue> rule) {
        return value instanceof RowIndex(TensorValue layout)
                ? new RowIndex(rule.apply(layout))
                : rule.apply(value.asTensor());
    }

    /** An index may be a boolean mask, whose values decide the shape, and the analysis doesn't track dtypes. */
    private static AbstractValue index(TorchOperands in) {
        List<AbstractValue> indices = PythonRules.getItems(in.get("indices"));
        int start = (int) indices.stream().takeWhile(NONE::equals).count();
        List<AbstractValue> given =
                indices.stream().skip(start).takeWhile(index -> !index.isNone()).toList();
        require(!given.isEmpty() && indices.stream().skip(start + given.size()).allMatch(NONE::equals));
        TensorValue table = in.self();
        if (given.size() == 1
                && given.getFirst() instanceof TensorValue index
                && index.isShared()
                && index.rank() == 1) {
            return AxisRules.resize(
                    table, start, couldBeMask(index, table, start) ? TensorValue.UNKNOWN : index.shape()[0]);
        }
        for (int i = 0; i < given.size(); i++) {
            require(given.get(i) instanceof RowIndex
                    || !couldBeMask(given.get(i).asTensor(), table, start + i));
        }
        return ProductRules.index(table, start, given);
    }

    /** A mask has the sizes of the axes that it indexes. */
    private static boolean couldBeMask(TensorValue index, TensorValue table, int axis) {
        return axis + index.rank() <= table.rank()
                && IntStream.range(0, index.rank()).allMatch(i -> {
                    long indexSize = index.shape()[i];
                    long tableSize = table.shape()[axis + i];
                    return indexSize == tableSize
                            || Math.min(indexSize, tableSize) == TensorValue.UNKNOWN
                            || i == index.batchAxis()
                            || axis + i == table.batchAxis();
                });
    }
}
