package dev.tenon.torch.internal.export;

import static dev.tenon.torch.internal.boxed.TorchType.BOOL;
import static dev.tenon.torch.internal.boxed.TorchType.INT;
import static dev.tenon.torch.internal.boxed.TorchType.TENSOR;

import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.FxGraph;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.archive.Operand;
import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.export.Targets.Translation;
import dev.tenon.torch.internal.ir.Block;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The higher-order operators. A wrapper's body is inlined; the others become branches and loops. */
final class ControlFlow {
    static final Map<String, Translation> ALL = Map.of(
            "higher_order::wrap_with_set_grad_enabled", of(flow -> flow.inline(1, 2, flow.scope.autocast())),
            "higher_order::wrap_with_autocast", of(ControlFlow::autocast),
            "higher_order::invoke_subgraph", of(flow -> flow.inline(0, 2, flow.scope.autocast())),
            "higher_order::cond", of(ControlFlow::cond),
            "higher_order::while_loop", of(ControlFlow::whileLoop),
            "higher_order::map_impl", of(flow -> flow.scan(List.of(), flow.values(1), flow.values(2))),
            "higher_order::scan", of(flow -> flow.scan(flow.values(1), flow.values(2), flow.values(3))));

    /** Returns whether to go on, followed by the values for the next round. */
    private interface Round {
        List<Value> build(Builder builder, Value index, List<Value> carried);
    }

    private final Scope scope;
    private final FxNode node;
    private final Builder builder;

    private ControlFlow(Scope scope, FxNode node) {
        this.scope = scope;
        this.node = node;
        this.builder = scope.builder();
    }

    private static Translation of(Function<ControlFlow, List<Value>> build) {
        return (scope, node) -> {
            List<Value> results = build.apply(new ControlFlow(scope, node));
            List<Operand> names =
                    node.outputs().stream().flatMap(Operand::leaves).toList();
            // A body that returns nothing is recorded as returning None.
            scope.defineAll(results.isEmpty() ? List.of() : names, results);
        };
    }

    private List<Value> inline(int body, int firstOperand, boolean autocast) {
        FxGraph graph = subgraph(body);
        List<Operand> all = node.arguments();
        return Scope.inline(
                graph, builder, autocast, scope.values(all.subList(Math.min(firstOperand, all.size()), all.size())));
    }

    /** The arguments are the device, the dtype, whether it is on, whether it caches, the body and its operands. */
    private List<Value> autocast() {
        return inline(4, 5, scope.autocast() || node.argument(2).equals(new Operand.Literal(true)));
    }

    private List<Value> cond() {
        Value condition = Numbers.convert(builder, scope.value(node.argument(0)), BOOL);
        List<Value> operands = values(3);
        List<Value> first = new ArrayList<>();
        return builder.ifElse(
                condition,
                then -> {
                    first.addAll(run(1, then, operands));
                    return first;
                },
                otherwise -> typedAs(first, run(2, otherwise, operands)));
    }

    /** The condition is built once, at the start of each round, so that nested loops don't multiply the graph. */
    private List<Value> whileLoop() {
        List<Value> fixed = values(3);
        return loop(builder.constant(Long.MAX_VALUE), values(2), (body, index, carried) -> {
            List<Value> inputs = joined(carried, fixed);
            List<Value> answer = run(0, body, inputs);
            if (answer.size() != 1) {
                throw Refusals.corrupt("a loop's condition has " + answer.size() + " results");
            }
            Value holds = Numbers.convert(body, answer.get(0), BOOL);
            return joined(
                    List.of(holds),
                    body.ifElse(holds, then -> typedAs(carried, run(1, then, inputs)), done -> carried));
        });
    }

    /** Runs the body on each row of the sequences. Its first results are carried on, and the others stacked. */
    private List<Value> scan(List<Value> initial, List<Value> sequences, List<Value> fixed) {
        int stacked = subgraph(0).outputs().size() - initial.size();
        if (sequences.isEmpty() || stacked < 0) {
            throw Refusals.corrupt(Names.quote(node.target()) + " doesn't fit its body");
        }
        sequences.forEach(Scope::requireTensor);
        List<Value> rows = Stream.generate(() -> builder.list(TENSOR, List.of()))
                .limit(stacked)
                .toList();
        Value count = builder.call("aten::size.int", sequences.get(0), 0L);
        List<Value> last = loop(count, initial, (body, index, carried) -> {
            List<Value> slices = sequences.stream()
                    .map(sequence -> body.call("aten::select.int", sequence, 0L, index))
                    .toList();
            List<Value> results = run(0, body, joined(joined(carried, slices), fixed));
            for (int i = 0; i < stacked; i++) {
                body.call("aten::append.t", rows.get(i), Scope.requireTensor(results.get(carried.size() + i)));
            }
            return joined(List.of(body.constant(true)), typedAs(carried, results.subList(0, carried.size())));
        });
        return joined(
                last,
                rows.stream().map(list -> builder.call("aten::stack", list)).toList());
    }

    private List<Value> loop(Value maxRounds, List<Value> initial, Round round) {
        Node loop = builder.bare("prim::Loop", joined(List.of(maxRounds, builder.constant(true)), initial));
        Block block = loop.addBlock();
        Value index = block.addInput(INT);
        List<Value> carried =
                initial.stream().map(value -> block.addInput(value.type())).toList();
        round.build(Builder.atEndOf(block), index, carried).forEach(block::addOutput);
        return initial.stream().map(value -> loop.addOutput(value.type())).toList();
    }

    private List<Value> run(int subgraph, Builder at, List<Value> inputs) {
        return Scope.inline(subgraph(subgraph), at, scope.autocast(), inputs);
    }

    private FxGraph subgraph(int position) {
        if (node.argument(position) instanceof Operand.Subgraph subgraph) {
            return subgraph.graph();
        }
        throw Refusals.corrupt(Names.quote(node.target()) + " lacks its body");
    }

    private List<Value> values(int position) {
        return scope.values(List.of(node.argument(position)));
    }

    /** The interpreter would take values of other types for these without a check. */
    private List<Value> typedAs(List<Value> expected, List<Value> values) {
        if (!expected.stream()
                .map(Value::type)
                .toList()
                .equals(values.stream().map(Value::type).toList())) {
            throw Refusals.corrupt("the results of the parts of " + Names.quote(node.target()) + " don't agree");
        }
        return values;
    }

    private static List<Value> joined(List<Value> first, List<Value> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
