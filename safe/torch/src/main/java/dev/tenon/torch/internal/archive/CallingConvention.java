package dev.tenon.torch.internal.archive;

import dev.tenon.DType;
import dev.tenon.TensorSpec;
import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import dev.tenon.torch.internal.archive.Pytree.Leaf;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/**
 * What the caller gives and gets, under flat names.
 *
 * @param inputs in the graph's order. One that the export fixed to a constant may be left out.
 * @param outputs without those that are always None
 */
public record CallingConvention(List<Port> inputs, List<Port> outputs, InputRules rules) {
    /**
     * One flat input or output.
     *
     * @param source its path in Python code, with dots between the steps
     * @param position its place among all the graph's inputs or outputs
     */
    public record Port(TensorSpec spec, String source, int position, Operand operand) {}

    static CallingConvention of(ProgramFile program) {
        ProgramFile.Structure structure = program.graphModule().moduleCallGraph().stream()
                .filter(call -> "".equals(call.fqn()))
                .map(ProgramFile.Call::signature)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> Refusals.corrupt("it doesn't say how the model is called"));
        Map<String, ProgramFile.NamedTuple> tuples =
                Objects.requireNonNullElse(program.graphModule().treespecNamedtupleFields(), Map.of());
        FxGraph graph = program.graph();

        List<Leaf> arguments = argumentLeaves(Pytree.parse(structure.inSpec(), tuples), structure.forwardArgNames());
        List<Port> inputs = ports(graph, graph.inputs(), program.inputRoles(), arguments, true);

        List<Leaf> results = new ArrayList<>();
        Pytree.parse(structure.outSpec(), tuples).addLeaves(new Leaf("output", "output"), results);
        List<Port> outputs = ports(graph, graph.outputs(), program.outputRoles(), results, false).stream()
                .filter(port -> port.spec().dtype() != null)
                .toList();
        return new CallingConvention(inputs, outputs, new InputRules(program, inputs));
    }

    /** The tree is a pair: the positional arguments, and a dict of those passed by keyword. */
    private static List<Leaf> argumentLeaves(Pytree call, @Nullable List<String> names) {
        if (call.children().size() != 2) {
            throw Refusals.corrupt("the arguments are not a tuple and a dict");
        }
        List<Leaf> leaves = new ArrayList<>();
        List<Pytree> positional = call.children().get(0).children();
        for (int i = 0; i < positional.size(); i++) {
            String name = names != null && i < names.size() ? names.get(i) : "args_" + i;
            positional.get(i).addLeaves(new Leaf(name, name), leaves);
        }
        Pytree keywords = call.children().get(1);
        for (int i = 0; i < keywords.children().size(); i++) {
            String name = keywords.keys().get(i);
            keywords.children().get(i).addLeaves(new Leaf(name, name), leaves);
        }
        return leaves;
    }

    private static List<Port> ports(
            FxGraph graph, List<Operand> operands, List<ProgramFile.Role> roles, List<Leaf> leaves, boolean inputs) {
        int[] positions = IntStream.range(0, roles.size())
                .filter(position -> roles.get(position).isUsers())
                .toArray();
        if (positions.length != leaves.size()) {
            throw Refusals.corrupt("the structure of the arguments or results doesn't fit the graph");
        }
        List<Port> ports = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (int position : positions) {
            Leaf leaf = leaves.get(ports.size());
            if (!names.add(leaf.name())) {
                throw Refusals.unsupported("two values have the flat name " + Names.quote(leaf.name())
                        + "; rename the key that holds a dot");
            }
            Operand operand = operands.get(position);
            ports.add(new Port(spec(graph, leaf.name(), operand, inputs), leaf.source(), position, operand));
        }
        return List.copyOf(ports);
    }

    private static TensorSpec spec(FxGraph graph, String name, Operand operand, boolean input) {
        if (operand instanceof Operand.Ref ref) {
            return switch (ref.sort()) {
                case TENSOR -> tensorSpec(name, graph.tensor(ref.name()));
                case INT -> scalarSpec(name, DType.INT64, false);
                case FLOAT -> scalarSpec(name, DType.FLOAT64, false);
                case BOOL -> scalarSpec(name, DType.BOOL, false);
            };
        }
        if (operand instanceof Operand.Literal literal) {
            if (literal.value() == null) {
                return new TensorSpec(name, null, null, TensorSpec.Kind.TENSOR, true);
            }
            DType dtype = Map.of(
                            Long.class, DType.INT64,
                            Double.class, DType.FLOAT64,
                            Boolean.class, DType.BOOL,
                            String.class, DType.STRING)
                    .get(literal.value().getClass());
            if (dtype != null) {
                return scalarSpec(name, dtype, input);
            }
        }
        throw Refusals.unsupported(Names.quote(name) + " is a Python object, not a tensor or a scalar");
    }

    private static TensorSpec tensorSpec(String name, TensorMeta meta) {
        if (meta.javaType() == null) {
            throw Refusals.unsupported(Names.quote(name) + " is an 8-bit float or a complex32, which Java tensors lack;"
                    + " cast it inside the model");
        }
        if (meta.sizes().size() > Shapes.MAX_RANK) {
            throw Refusals.pastLimit("the rank of " + Names.quote(name), String.valueOf(Shapes.MAX_RANK));
        }
        return new TensorSpec(name, meta.javaType(), meta.shape());
    }

    private static TensorSpec scalarSpec(String name, DType dtype, boolean optional) {
        return new TensorSpec(name, dtype, List.of(), TensorSpec.Kind.SCALAR, optional);
    }
}
