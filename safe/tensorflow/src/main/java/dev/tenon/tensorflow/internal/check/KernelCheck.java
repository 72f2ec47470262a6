package dev.tenon.tensorflow.internal.check;

import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Code;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.KernelFailures;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.TensorProtos;
import dev.tenon.tensorflow.internal.check.Exposure.ShapeLevel;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.guard.AbortGuard;
import dev.tenon.tensorflow.internal.guard.SizeLimits;
import dev.tenon.tensorflow.internal.kernel.KernelRegistry;
import dev.tenon.tensorflow.internal.kernel.NodeKernel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/**
 * An op that runs {@link AbortGuard} and {@link SizeLimits} inside a graph. What a signature leaves open reaches the
 * kernels unchecked, and a convolution aborts the process on an image without its batch axis. Where a caller chooses
 * only the batch size, there is no check.
 */
public final class KernelCheck implements NodeKernel {
    private static final String PREFIX = "TenonKernelCheck";
    private static final Pattern PARSERS =
            Pattern.compile("Unicode.*|Parse(Single|Sequence)?Example.*|StringSplit.*|StringNGrams");

    private final NodeDef subject;
    private final int shapeCount;
    private final List<Integer> valueIndices;
    private final @Nullable AbortGuard guard;
    private final boolean limitsSize;

    public KernelCheck(Map<String, AttrValue> attributes) {
        byte[] serialized =
                Objects.requireNonNull(attributes.get("subject")).getS().toByteArray();
        subject = Protos.parse(NodeDef.parser(), serialized, "NodeDef");
        shapeCount = (int) Objects.requireNonNull(attributes.get("shape_count")).getI();
        limitsSize = Objects.requireNonNull(attributes.get("limits_size")).getB();
        valueIndices = getValueIndices(subject);
        guard = AbortGuard.isNeeded(subject.getOp()) ? new AbortGuard(opOf(subject), subject.getAttrMap()) : null;
    }

    /** Whether {@code op} is this check. */
    public static boolean isCheck(String op) {
        return op.startsWith(PREFIX);
    }

    static boolean concerns(String op) {
        return AbortGuard.isNeeded(op) || !SizeLimits.getInputs(op).isEmpty();
    }

    static void addTo(Body body, ExposureAnalysis analysis) {
        Map<String, Boolean> concerned = new HashMap<>();
        for (NodeDef node : body.nodes()) {
            if (concerned.computeIfAbsent(node.getOp(), KernelCheck::concerns)) {
                boolean limitsSize = hasExposedValue(node, SizeLimits.getInputs(node.getOp()), analysis);
                if (limitsSize || mayAbort(node, body, analysis)) {
                    guard(node, body, limitsSize);
                }
            }
        }
    }

    private static boolean hasExposedValue(NodeDef node, List<Integer> inputs, ExposureAnalysis analysis) {
        return inputs.stream()
                .anyMatch(i -> i < node.getInputCount()
                        && analysis.ofTensor(node.getInput(i)).values());
    }

    private static boolean mayAbort(NodeDef node, Body body, ExposureAnalysis analysis) {
        String op = node.getOp();
        if (!AbortGuard.isNeeded(op)) {
            return false;
        }
        List<Integer> valueInputs = AbortGuard.valuesNeeded(opOf(node), node.getAttrMap());
        if (op.endsWith("Transpose")) {
            // Transposes are everywhere, and the order of their axes is nearly always the author's choice.
            return hasExposedValue(node, valueInputs, analysis)
                    || (node.getInputCount() > 1 && hasNegativeConstant(body.source(node.getInput(1))));
        }
        if (!AbortGuard.trustsShapes(op)) {
            // Shapes and splits that an op has made from the data are sound, and models of text and records have many.
            List<Integer> unproved = valueInputs.stream()
                    .filter(i -> i < node.getInputCount()
                            && !PARSERS.matcher(body.source(node.getInput(i)).getOp())
                                    .matches())
                    .toList();
            boolean isStructural = op.startsWith("Ragged") || (op.startsWith("Sparse") && !op.equals("SparseBincount"));
            return isStructural
                    ? hasExposedValue(node, unproved, analysis)
                    : analysis.ofInputs(node).values();
        }
        ShapeLevel level = analysis.ofInputs(node).shape();
        return level == ShapeLevel.RANK
                || (level == ShapeLevel.SIZES && AbortGuard.isNeededForSizes(op))
                || valueInputs.stream()
                        .anyMatch(i -> i < node.getInputCount()
                                && !body.source(node.getInput(i)).getOp().equals("Const"));
    }

    private static boolean hasNegativeConstant(NodeDef node) {
        if (!node.getOp().equals("Const") || !node.containsAttr("value")) {
            return false;
        }
        Tensor value = TensorProtos.toTensor(node.getAttrOrThrow("value").getTensor());
        return value.dtype().isInteger() && LongStream.of(value.toLongArray()).anyMatch(element -> element < 0);
    }

    private static OpDef opOf(NodeDef node) {
        return Objects.requireNonNull(OpDefs.find(node.getOp()));
    }

    private static List<Integer> getValueIndices(NodeDef subject) {
        List<Integer> guarded = AbortGuard.isNeeded(subject.getOp())
                ? AbortGuard.valuesNeeded(opOf(subject), subject.getAttrMap())
                : List.of();
        return Stream.concat(guarded.stream(), SizeLimits.getInputs(subject.getOp()).stream())
                .distinct()
                .toList();
    }

    private static void guard(NodeDef node, Body body, boolean limitsSize) {
        OpDef op = opOf(node);
        Map<String, AttrValue> attributes = Library.withDefaults(op, node.getAttrMap());
        attributes.keySet().removeIf(name -> name.startsWith("_"));
        NodeDef subject =
                NodeDef.newBuilder().setOp(op.getName()).putAllAttr(attributes).build();
        List<DataType> types = Library.types(op.getInputArgList(), attributes).stream()
                .map(type -> DataType.forNumber(type.getNumber() % DataTypes.REFERENCE))
                .toList();
        List<Integer> valueIndices = getValueIndices(subject);
        if (types.isEmpty()
                || node.getInputCount() < types.size()
                || types.contains(DataType.DT_INVALID)
                || valueIndices.stream()
                        .anyMatch(i -> i >= types.size()
                                || DataTypes.dtype(types.get(i).getNumber()) == null)) {
            return;
        }
        List<Integer> indices = Stream.concat(IntStream.range(0, types.size()).boxed(), valueIndices.stream())
                .toList();
        NodeDef.Builder check = createNode(
                        node.getName() + Body.MARK,
                        subject,
                        indices.stream().map(node::getInput).toList(),
                        indices.stream().map(types::get).toList(),
                        types.size())
                .putAttr("limits_size", Attrs.of(limitsSize));
        body.put(node.toBuilder()
                .setInput(0, body.after(check, node.getInput(0), types.getFirst()))
                .build());
    }

    /**
     * A node that checks {@code subject}. It takes the tensors themselves, because TensorFlow's optimiser would replace
     * a {@code Shape} op with the shape that the subject requires.
     *
     * @param shapeCount how many leading inputs are read only for their shapes
     */
    static NodeDef.Builder createNode(
            String name, NodeDef subject, List<String> inputs, List<DataType> types, int shapeCount) {
        OpDef.Builder definition = OpDef.newBuilder();
        definition.addAttrBuilder().setName("T").setType("list(type)");
        definition.addAttrBuilder().setName("subject").setType("string");
        definition.addAttrBuilder().setName("shape_count").setType("int");
        definition.addAttrBuilder().setName("limits_size").setType("bool").setDefaultValue(Attrs.of(false));
        definition.addInputArgBuilder().setName("inputs").setTypeAttr("T");
        return NodeDef.newBuilder()
                .setName(name)
                .setOp(KernelRegistry.registerInternal(
                        PREFIX, definition, (_, attributes) -> new KernelCheck(attributes)))
                .addAllInput(inputs)
                .putAttr("T", Attrs.types(types))
                .putAttr(
                        "subject",
                        AttrValue.newBuilder().setS(subject.toByteString()).build())
                .putAttr("shape_count", Attrs.of(shapeCount));
    }

    @Override
    public int shapeInputCount() {
        return shapeCount;
    }

    @Override
    public List<Tensor> compute(Inputs inputs) {
        if (InstanceNormCheck.concerns(subject.getOp())) {
            InstanceNormCheck.check(inputs.shapes().getFirst());
        }
        IntFunction<Tensor> valueOf = index -> inputs.values().get(valueIndices.indexOf(index));
        try {
            if (limitsSize) {
                SizeLimits.check(subject.getOp(), inputs.shapes(), valueOf);
            }
        } catch (IllegalArgumentException e) {
            throw new KernelFailures.Refusal(TF_Code.TF_RESOURCE_EXHAUSTED, String.valueOf(e.getMessage()));
        }
        try {
            if (guard != null) {
                guard.check(inputs.shapes(), valueOf);
            }
        } catch (IllegalArgumentException e) {
            throw new KernelFailures.Refusal(String.valueOf(e.getMessage()));
        }
        return List.of();
    }
}
