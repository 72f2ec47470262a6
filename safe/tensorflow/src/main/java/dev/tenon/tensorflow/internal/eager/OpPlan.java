package dev.tenon.tensorflow.internal.eager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.raw.tensorflow.internal.EagerGlue;
import dev.tenon.scheduler.Workload;
import dev.tenon.tensorflow.internal.OpArguments;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.guard.AbortGuard;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/** An op with all its attributes, checked against the types of its inputs. Immutable. */
public final class OpPlan {
    final String name;
    /** In the form that {@link EagerGlue#execute} takes. */
    final byte[] description;

    final int[] outputTypes;
    /** Whether the thread count follows the inputs. */
    final boolean isWrapped;

    final boolean isStateful;
    final boolean mayKeepKernelState;

    /** Equal for plans that share a kernel in the context. */
    final Integer kernelKey;

    /** The type of the variable that the op's output is the resource of, or 0. */
    final int variableType;

    final @Nullable AbortGuard guard;
    final Workload workload;

    OpPlan(
            OpDef op,
            String device,
            Map<String, AttrValue> attributes,
            int variableType,
            boolean isGuarded,
            boolean isWrapped,
            Workload workload) {
        this.workload = workload;
        this.name = op.getName();
        this.description = isWrapped
                ? describe(ThreadLimits.getWrapperName(name), device, ThreadLimits.CALL_ATTRIBUTES)
                : describe(name, device, attributes);
        this.isWrapped = isWrapped;
        this.outputTypes = OpArguments.types(op.getOutputArgList(), key -> OpDefs.valueOrDefault(op, attributes, key));
        this.isStateful = op.getIsStateful();
        this.mayKeepKernelState = OpRules.mayKeepKernelState(op);
        this.kernelKey = Arrays.hashCode(description);
        this.variableType = variableType;
        this.guard = isGuarded ? new AbortGuard(op, attributes) : null;
    }

    /** Refuses, before it runs, an op whose outputs the caller would lose. */
    public OpPlan withOneOutput() {
        if (outputTypes.length != 1) {
            throw new IllegalArgumentException(name + " has " + outputTypes.length
                    + " outputs, not one: use scope.op(\"" + name + "\") and runAll()");
        }
        return this;
    }

    private static byte[] describe(String name, String device, Map<String, AttrValue> attributes) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes((name + '\0' + device + '\0').getBytes(UTF_8));
        ByteBuffer size = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder());
        attributes.forEach((attribute, value) -> {
            out.writeBytes((attribute + '\0').getBytes(UTF_8));
            out.writeBytes(size.putInt(0, value.getSerializedSize()).array());
            out.writeBytes(value.toByteArray());
        });
        return out.toByteArray();
    }
}
