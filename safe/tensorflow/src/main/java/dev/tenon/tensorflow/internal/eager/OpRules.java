package dev.tenon.tensorflow.internal.eager;

import com.google.protobuf.ByteString;
import dev.tenon.raw.tensorflow.TF_DataType;
import dev.tenon.support.Text;
import dev.tenon.tensorflow.internal.OpDefs;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/** What an op's definition doesn't say about running it eagerly. */
final class OpRules {
    private static final String VARIABLE = "VarHandleOp";
    private static final String SHARED_NAME = "shared_name";

    private static final Map<String, String> ANONYMOUS_TABLES = Map.of(
            "HashTableV2", "AnonymousHashTable",
            "MutableHashTableV2", "AnonymousMutableHashTable",
            "MutableHashTableOfTensorsV2", "AnonymousMutableHashTableOfTensors",
            "MutableDenseHashTableV2", "AnonymousMutableDenseHashTable");

    private static final Pattern STATE_IN_RESOURCE =
            Pattern.compile("VarHandleOp|.*VariableOp|Resource.*|LookupTable.*|Anonymous.*Table.*|TenonLimitThreads.*");

    private static final Set<String> GRAPH_ONLY =
            Set.of("Switch", "Merge", "Enter", "Exit", "NextIteration", "LoopCond", "ControlTrigger", "Send", "Recv");

    private OpRules() {}

    static void requireEager(OpDef op) {
        String name = op.getName();
        if (name.equals("Abort")) {
            throw new IllegalArgumentException("Abort would end the process, so it can't be run");
        }
        if (isGraphOnly(op)) {
            throw new IllegalArgumentException(Text.printable(name) + " runs only in a graph. Eager code uses "
                    + (takesReferences(op) ? "resources, such as scope.variable" : "If, While and Case"));
        }
    }

    static boolean isGraphOnly(OpDef op) {
        return takesReferences(op) || GRAPH_ONLY.contains(op.getName());
    }

    private static boolean takesReferences(OpDef op) {
        return Stream.concat(op.getInputArgList().stream(), op.getOutputArgList().stream())
                .anyMatch(OpDef.ArgDef::getIsRef);
    }

    /** The op that makes the same table without a name, so that it is freed with its last handle; or {@code op} itself. */
    static OpDef preferAnonymous(OpDef op, Map<String, AttrValue> attributes) {
        String anonymous = ANONYMOUS_TABLES.get(op.getName());
        OpDef replacement = anonymous == null ? null : OpDefs.find(anonymous);
        return replacement != null
                        && attributes.keySet().stream().allMatch(name -> OpDefs.attribute(replacement, name) != null)
                ? replacement
                : op;
    }

    /** Whether a new kernel for the op could behave differently from one that has run. */
    static boolean mayKeepKernelState(OpDef op) {
        return op.getIsStateful() && !STATE_IN_RESOURCE.matcher(op.getName()).matches();
    }

    /** Whether a plan may be used again, which one that names a new resource may not. */
    static boolean isRepeatable(OpDef op) {
        return !makesResource(op);
    }

    /** Left unnamed, two variables or tables with the same attributes would be one. */
    static void nameResource(OpDef op, Map<String, AttrValue> attributes) {
        AttrValue given = attributes.get(SHARED_NAME);
        if (makesResource(op) && (given == null || given.getS().isEmpty())) {
            String name = op.getName().equals(VARIABLE) ? OpDefs.ANONYMOUS_RESOURCE : "tenon-" + UUID.randomUUID();
            attributes.put(
                    SHARED_NAME,
                    AttrValue.newBuilder().setS(ByteString.copyFromUtf8(name)).build());
        }
    }

    /** The type of the variable that the op's output is the resource of, or 0. */
    static int variableMade(OpDef op, Map<String, AttrValue> attributes, Object[] operands) {
        return switch (op.getName()) {
            case VARIABLE ->
                attributes.getOrDefault("dtype", AttrValue.getDefaultInstance()).getTypeValue();
            case "Identity" -> Handle.variableType(operands[0]);
            default -> 0;
        };
    }

    /** The attribute that must be the type of the op's variables. Most kernels abort if it isn't. */
    static @Nullable String variableAttribute(OpDef op) {
        if (!op.getName().startsWith("Resource") && !op.getName().endsWith("VariableOp")) {
            return null;
        }
        return Stream.of("dtype", "T")
                .filter(name -> OpDefs.attribute(op, name) != null)
                .findFirst()
                .orElse(null);
    }

    private static boolean makesResource(OpDef op) {
        return OpDefs.attribute(op, SHARED_NAME) != null
                && op.getOutputArgList().stream().anyMatch(output -> output.getTypeValue() == TF_DataType.TF_RESOURCE);
    }
}
