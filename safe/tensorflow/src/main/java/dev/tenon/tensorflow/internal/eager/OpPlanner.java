package dev.tenon.tensorflow.internal.eager;

import dev.tenon.TenonException;
import dev.tenon.scheduler.Workload;
import dev.tenon.support.Names;
import dev.tenon.support.Text;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.guard.AbortGuard;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/** Plans the runs of one op or function. Thread-safe. A mistake is an {@link IllegalArgumentException}. */
public final class OpPlanner {
    private final OpDef op;
    private final String name;
    private final boolean isGuarded;
    private final boolean isWrapped;
    private final Workload workload;
    /** A loop runs an op on the same types again and again. */
    private volatile @Nullable Remembered last;

    /** {@code isWrapped} says that {@code op} is a function to call through {@link ThreadLimits#wrap}. */
    OpPlanner(OpDef op, int maxThreads, boolean isWrapped) {
        this.isWrapped = isWrapped;
        this.op = op;
        this.name = Text.printable(op.getName());
        this.workload = new Workload(name, maxThreads, null, TenonException::of);
        this.isGuarded = AbortGuard.isNeeded(op.getName());
        OpRules.requireEager(op);
    }

    /** An attribute's value, which {@code encode} makes from the type that the op declares, such as {@code list(int)}. */
    public AttrValue encodeAttribute(String attribute, Function<String, AttrValue> encode) {
        OpDef.AttrDef declared = OpDefs.attribute(op, attribute);
        if (declared == null) {
            List<String> valid =
                    op.getAttrList().stream().map(OpDef.AttrDef::getName).toList();
            throw new IllegalArgumentException(name + " has " + Names.unknown("attribute", attribute, valid));
        }
        try {
            return encode.apply(declared.getType());
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext(name + ", attribute " + Names.quote(attribute), e);
        }
    }

    /** Plans a run with only the attributes that the operands imply. */
    public OpPlan plan(Object[] operands) {
        Remembered remembered = last;
        if (remembered == null || !remembered.fits(operands)) {
            remembered = new Remembered(operands, bind(operands, null, Map.of(), ""));
            if (OpRules.isRepeatable(op)) {
                last = remembered;
            }
        }
        return remembered.plan;
    }

    /**
     * Plans any run.
     *
     * @param groups how many of the operands each of the op's inputs takes, or null to work that out
     */
    public OpPlan plan(
            Object[] operands, @Nullable List<Integer> groups, Map<String, AttrValue> attributes, String device) {
        boolean isPlain = groups == null && attributes.isEmpty() && device.isEmpty();
        return isPlain ? plan(operands) : bind(operands, groups, attributes, device);
    }

    private OpPlan bind(
            Object[] operands, @Nullable List<Integer> groups, Map<String, AttrValue> attributes, String device) {
        try {
            OpDef chosen = OpRules.preferAnonymous(op, attributes);
            Map<String, AttrValue> all = new OpBinding(chosen, attributes).bind(operands, groups);
            return new OpPlan(
                    chosen, device, all, OpRules.variableMade(op, all, operands), isGuarded, isWrapped, workload);
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext(name, e);
        }
    }

    private static final class Remembered {
        final long[] types;
        final OpPlan plan;

        Remembered(Object[] operands, OpPlan plan) {
            this.types = Arrays.stream(operands).mapToLong(Remembered::typeOf).toArray();
            this.plan = plan;
        }

        boolean fits(Object[] operands) {
            boolean fits = operands.length == types.length;
            for (int i = 0; fits && i < types.length; i++) {
                fits = typeOf(operands[i]) == types[i];
            }
            return fits;
        }

        private static long typeOf(Object operand) {
            return (long) Handle.variableType(operand) << Integer.SIZE | Handle.dataType(operand);
        }
    }
}
