package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Block;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** A graph as instructions on numbered slots. The first slots are its parameters. Immutable once it is constructed. */
final class Listing {
    private static final Set<String> PRODUCTS = Set.of(
            "aten::linear",
            "aten::matmul",
            "aten::mm",
            "aten::addmm",
            "aten::einsum",
            "aten::conv1d",
            "aten::conv2d",
            "aten::convolution",
            "aten::_convolution",
            "aten::_convolution_mode",
            "aten::lstm",
            "aten::gru");

    private final Handles handles;
    private final Map<Value, Integer> slots = new HashMap<>();
    private final Map<Integer, @Nullable Object> constants = new HashMap<>();
    /** The slots that are the same in every call. */
    private final BitSet invariant = new BitSet();
    /** The slots that depend on the values of the parameters, and not only on their shapes. */
    private final BitSet computed = new BitSet();

    private final BitSet floatWeights = new BitSet();
    private final Instruction.Body body;
    private final int slotCount;
    private final Graph graph;
    /** Only while the graph is read, from its first invariant instruction on. */
    private @Nullable AliasAnalysis aliases;

    private int productCount;
    /** Once a list may have grown by an item that depends on the shapes, no later instruction counts as invariant. */
    private boolean changesLists;

    /**
     * Adds references to the graph's constant tensors to {@code handles}.
     *
     * @param stateCount the number of leading inputs that are no parameters
     * @throws dev.tenon.executor.graph.UnsupportedGraphException if every call runs an operator that plans lack
     */
    Listing(Graph graph, int stateCount, Handles handles) {
        this.handles = handles;
        this.graph = graph;
        List<Value> inputs = graph.block().inputs();
        require(inputs.subList(0, stateCount).stream().noneMatch(Value::isUsed), "a graph without attributes");
        inputs.subList(stateCount, inputs.size()).forEach(input -> computed.set(getSlot(input)));
        body = read(graph.block(), true);
        slotCount = slots.size();
        slots.clear();
        aliases = null;
    }

    Instruction.Body body() {
        return body;
    }

    int slotCount() {
        return slotCount;
    }

    /** By slot: a {@link ConstantTensor}, a Java value, or a list of those. */
    Map<Integer, @Nullable Object> constants() {
        return constants;
    }

    /** The number of linear layers and convolutions with a float32 weight. */
    int productCount() {
        return productCount;
    }

    private Instruction.Body read(Block block, boolean alwaysRuns) {
        List<Instruction> instructions = new ArrayList<>();
        for (Node node : block.nodes()) {
            if (node.is("prim::Constant")) {
                readConstant(node.output());
                continue;
            }
            require(!alwaysRuns || !node.is("prim::Loop"), "a graph without loops");
            List<Instruction.Body> branches = node.is("prim::If")
                    ? node.blocks().stream().map(branch -> read(branch, false)).toList()
                    : List.of();
            int[] inputs = node.inputs().stream().mapToInt(this::getSlot).toArray();
            int[] outputs = node.outputs().stream().mapToInt(this::getSlot).toArray();
            Schema schema = Effects.findSchema(node);
            boolean isInvariant = node.blocks().isEmpty()
                    && !changesLists
                    && Arrays.stream(inputs).allMatch(invariant::get)
                    && !isResultWritten(node);
            changesLists |= node.is("aten::append");
            Instruction instruction = new Instruction(node.kind(), schema, inputs, outputs, branches, isInvariant);
            analyze(instruction, alwaysRuns);
            instructions.add(instruction);
        }
        return new Instruction.Body(
                instructions, block.outputs().stream().map(this::getSlot).toList());
    }

    /** Plans share the results of invariant instructions, so none may write to one. */
    private boolean isResultWritten(Node node) {
        if (aliases == null) {
            aliases = new AliasAnalysis(graph);
        }
        return node.outputs().stream().anyMatch(aliases::isWritten);
    }

    private void analyze(Instruction instruction, boolean alwaysRuns) {
        String kind = instruction.kind;
        boolean readsWeight = Arrays.stream(instruction.inputs).anyMatch(floatWeights::get);
        boolean isComputed = !Metadata.isQuery(kind)
                && !Metadata.isFactory(kind)
                && !kind.startsWith("aten::__is")
                && (Arrays.stream(instruction.inputs).anyMatch(computed::get)
                        || instruction.branches.stream()
                                .flatMap(branch -> branch.outputs().stream())
                                .anyMatch(computed::get));
        if (isComputed && alwaysRuns) {
            boolean covered =
                    kind.equals("prim::If") ? !computed.get(instruction.inputs[0]) : Interpreter.covers(instruction);
            require(covered, "a graph without " + kind + " on computed values");
        }
        productCount += readsWeight && PRODUCTS.contains(kind) ? 1 : 0;
        for (int output : instruction.outputs) {
            computed.set(output, isComputed);
            invariant.set(output, instruction.isInvariant);
            floatWeights.set(
                    output, readsWeight && (Rules.isView(kind) || kind.equals("prim::ListConstruct")) && !isComputed);
        }
    }

    private void readConstant(Value value) {
        int slot = getSlot(value);
        invariant.set(slot);
        Object constant = value.isNone() ? null : value.literal();
        if (constant == Boxed.Opaque.VALUE && value.constant() instanceof Handle handle) {
            handles.add(handle);
            if (handle.isTensor()) {
                constant = new ConstantTensor(handle, true);
                floatWeights.set(slot, handle.dtype() == DType.FLOAT32);
            } else if (value.type().equals(TorchType.listOf(TorchType.TENSOR))) {
                List<Handle> items = Interpreter.unpack(handle, handles);
                constant = items.stream()
                        .map(item -> new ConstantTensor(item, true))
                        .toList();
                floatWeights.set(slot, items.stream().allMatch(item -> item.dtype() == DType.FLOAT32));
            }
        }
        constants.put(slot, constant);
    }

    private int getSlot(Value value) {
        return slots.computeIfAbsent(value, _ -> slots.size());
    }
}
