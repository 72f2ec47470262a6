package dev.tenon.torch.internal.batch;

import static dev.tenon.batch.UnprovenException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.Literal;
import dev.tenon.batch.AbstractValue.Sequence;
import dev.tenon.batch.AxisRules;
import dev.tenon.batch.CountRules;
import dev.tenon.batch.FlowRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.TensorValue;
import dev.tenon.batch.UnprovenException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rules for TorchScript's own values: lists, tuples, dicts, numbers, and what they read from tensors. */
final class PythonRules {
    private static final Literal OPAQUE = new Literal(PythonRules.class);

    private PythonRules() {}

    static void addTo(RuleTable<TorchOperands> rules) {
        rules.add("prim::ListConstruct prim::TupleConstruct", in -> new Sequence(new ArrayList<>(in.getAll())));
        rules.add("list.t copy.t", in -> new Sequence(new ArrayList<>(getItems(in.get(0)))));
        rules.add(
                "add.t",
                in -> new Sequence(
                        new ArrayList<>(Stream.concat(getItems(in.get(0)).stream(), getItems(in.get(1)).stream())
                                .toList())));
        rules.addWithOutputs("prim::ListUnpack prim::TupleUnpack", in -> List.copyOf(getItems(in.get(0))));
        rules.add("__getitem__.t prim::TupleIndex", in -> {
            List<AbstractValue> items = getItems(in.get(0));
            long index = in.get(1).asLong();
            return items.get(Math.toIntExact(index < 0 ? index + items.size() : index));
        });
        rules.add("slice.t", PythonRules::sliceList);
        rules.add("len.t len.any", in -> Count.of(getItems(in.get(0)).size()));
        rules.add("prim::DictConstruct", in -> {
            Map<AbstractValue, AbstractValue> entries = new HashMap<>();
            for (int i = 0; i < in.size(); i += 2) {
                require(in.get(i) instanceof Literal || (in.get(i) instanceof Count && FlowRules.isShared(in.get(i))));
                entries.put(in.get(i), in.get(i + 1));
            }
            return new AbstractValue.Dictionary(entries);
        });
        rules.add("__getitem__.Dict_str __getitem__.Dict_int", in -> {
            if (in.get(0) instanceof AbstractValue.Dictionary dictionary
                    && dictionary.entries().get(in.get(1)) instanceof AbstractValue value) {
                return value;
            }
            throw new UnprovenException();
        });
        addScalars(rules);

        rules.add(
                "size sym_size prim::shape",
                in -> in.has("dim")
                        ? in.self().getSize(in.getLong("dim"))
                        : new Sequence(new ArrayList<>(in.self().getSizes())));
        rules.add("len.Tensor", in -> in.self().getSize(0));
        rules.add("dim", in -> Count.of(in.self().rank()));
        rules.add("numel sym_numel", in -> CountRules.multiplyAll(in.self().getSizes()));
        rules.add(
                "prim::dtype prim::device prim::layout prim::is_cuda prim::requires_grad is_floating_point is_complex",
                in -> {
                    var _ = in.self();
                    return TensorValue.SCALAR;
                });
        // No rule gives a nested tensor.
        rules.add("prim::is_nested", in -> {
            var _ = in.self();
            return Count.of(false);
        });
        rules.add("len.Dict_str", in -> {
            if (in.get(0) instanceof AbstractValue.Dictionary dictionary) {
                return Count.of(dictionary.entries().size());
            }
            throw new UnprovenException();
        });
        rules.add("is_grad_enabled is_autocast_enabled is_autocast_cpu_enabled", _ -> TensorValue.SCALAR);
        rules.add("prim::Uninitialized", _ -> new AbstractValue.Unset());
        addStrings(rules);
    }

    /** A string that is not known, but the same for a batch and for its rows, is a shared scalar. */
    private static void addStrings(RuleTable<TorchOperands> rules) {
        rules.add("prim::type", in -> requireSharedText(in.getAll()));
        rules.add("format", in -> areSharedText(in.getAll()) ? TensorValue.SCALAR : OPAQUE);
        rules.add(
                "len.str",
                in -> in.get(0) instanceof Literal(String text)
                        ? Count.of(text.getBytes(UTF_8).length)
                        : requireSharedText(in.getAll()));
        rules.add("__contains__.str_list", in -> requireSharedText(in.getAll()));
    }

    private static AbstractValue requireSharedText(List<AbstractValue> values) {
        require(areSharedText(values));
        return TensorValue.SCALAR;
    }

    private static boolean areSharedText(List<AbstractValue> values) {
        return values.stream().flatMap(value -> value.asList().stream()).allMatch(FlowRules::isSharedText);
    }

    private static void addScalars(RuleTable<TorchOperands> rules) {
        rules.add(
                "prim::NumToTensor IntImplicit ScalarImplicit item _local_scalar_dense Int",
                in -> requireScalar(in.get(0)));
        rules.add("prim::unchecked_cast _unwrap_optional", in -> in.get(0));
        rules.add("Float FloatImplicit", in -> requireScalar(in.self()));
        rules.add(
                "Bool",
                in -> in.get(0) instanceof Count count ? Count.of(count.value() != 0) : requireScalar(in.get(0)));
        rules.add("__not__", in -> FlowRules.negate(in.get(0)));
        rules.add("__is__", in -> Count.of(isSame(in)));
        rules.add("__isnot__", in -> Count.of(!isSame(in)));
        rules.add("__and__.bool", in -> CountRules.min(in.get(0), in.get(1)));
        rules.add("__or__.bool", in -> CountRules.max(in.get(0), in.get(1)));
        rules.add("eq.int_list eq.str", PythonRules::areEqual);
        rules.add("ne.int_list ne.str", in -> FlowRules.negate(areEqual(in)));
        rules.add(
                "__contains__.int_list",
                in -> Count.of(Arrays.stream(in.get(0).asLongs())
                        .anyMatch(item -> item == in.get(1).asLong())));
        rules.add(
                "prim::max",
                in -> in.getAll().stream()
                        .flatMap(value -> value.asList().stream())
                        .reduce(CountRules::max)
                        .orElseThrow());
        rules.add(
                "prim::min",
                in -> in.getAll().stream()
                        .flatMap(value -> value.asList().stream())
                        .reduce(CountRules::min)
                        .orElseThrow());
        rules.add(
                "__range_length",
                in -> CountRules.createRange(in.get(0), in.get(1), in.get(2))
                        .asTensor()
                        .getSize(0));
        rules.add("__derive_index", in -> CountRules.add(in.get(1), CountRules.multiply(in.get(0), in.get(2))));
    }

    /** A tensor of rows has one element only for a single row. */
    private static AbstractValue requireScalar(AbstractValue value) {
        if (value instanceof TensorValue tensor) {
            require(tensor.isShared());
            return TensorValue.SCALAR;
        }
        return value;
    }

    private static boolean isSame(TorchOperands in) {
        require(FlowRules.findMixed(new Sequence(in.getAll())) == null
                && (in.get(0).isNone() || in.get(1).isNone()));
        return in.get(0).equals(in.get(1));
    }

    private static AbstractValue areEqual(TorchOperands in) {
        if (in.get(0) instanceof Literal(String left) && in.get(1) instanceof Literal(String right)) {
            return Count.of(left.equals(right));
        }
        if (in.getAll().stream().allMatch(FlowRules::isSharedText)) {
            return TensorValue.SCALAR;
        }
        List<AbstractValue> left = getItems(in.get(0));
        List<AbstractValue> right = getItems(in.get(1));
        return left.size() != right.size()
                ? Count.of(false)
                : IntStream.range(0, left.size())
                        .mapToObj(i -> CountRules.compare(left.get(i), right.get(i), sign -> sign == 0))
                        .reduce(Count.of(true), CountRules::min);
    }

    private static AbstractValue sliceList(TorchOperands in) {
        List<AbstractValue> items = getItems(in.get(0));
        require(in.getLong("step") == 1);
        int start = in.isGiven("start") ? AxisRules.clampIndex(in.getLong("start"), items.size()) : 0;
        int end = in.isGiven("end") ? AxisRules.clampIndex(in.getLong("end"), items.size()) : items.size();
        return new Sequence(new ArrayList<>(items.subList(start, Math.max(start, end))));
    }

    static void mutateList(String kind, List<AbstractValue> items, List<AbstractValue> inputs) {
        switch (kind) {
            case "aten::append" -> items.add(inputs.get(1));
            case "aten::extend", "aten::add_" -> items.addAll(getItems(inputs.get(1)));
            case "aten::_set_item" -> {
                long index = inputs.get(1).asLong();
                require(index >= -items.size() && index < items.size());
                items.set(Math.floorMod(index, items.size()), inputs.get(2));
            }
            default -> throw new UnprovenException();
        }
    }

    static List<AbstractValue> getItems(AbstractValue list) {
        require(list instanceof Sequence);
        return list.asList();
    }
}
