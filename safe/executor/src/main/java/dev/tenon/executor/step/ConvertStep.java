package dev.tenon.executor.step;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tenon.DType;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.memory.Memory;
import java.lang.foreign.MemorySegment;

/** Converts integers, bools or half-precision values to floats. */
final class ConvertStep extends Step {
    private final boolean toAttentionMask;

    ConvertStep(Node node, Operator.Convert convert) {
        super(node);
        toAttentionMask = convert.toAttentionMask();
    }

    @Override
    public void run(Frame frame) {
        DType dtype = node.input(0).dtype();
        long source = frame.locate(node.input(0));
        long target = frame.locate(node.output());
        frame.forRanges(node.output().elementCount(), null, 3, Integer.MAX_VALUE, (_, start, end) -> {
            if (dtype.isFloatingPoint()) {
                widen(dtype, source, target, start, end);
                return;
            }
            for (long i = start; i < end; i++) {
                long value = Memory.getInteger(dtype, source + i * dtype.byteSize());
                float mask = value == 0 ? Float.NEGATIVE_INFINITY : 0;
                Memory.setFloat(target + i * Float.BYTES, toAttentionMask ? mask : (float) value);
            }
        });
    }

    private static void widen(DType dtype, long source, long target, int start, int end) {
        MemorySegment halves = Memory.slice(source, (long) end * Short.BYTES);
        MemorySegment floats = Memory.slice(target, (long) end * Float.BYTES);
        if (dtype == DType.BFLOAT16) {
            for (int i = start; i < end; i++) {
                floats.setAtIndex(JAVA_INT_UNALIGNED, i, halves.getAtIndex(JAVA_SHORT_UNALIGNED, i) << Short.SIZE);
            }
        } else {
            for (int i = start; i < end; i++) {
                floats.setAtIndex(
                        JAVA_FLOAT_UNALIGNED, i, Float.float16ToFloat(halves.getAtIndex(JAVA_SHORT_UNALIGNED, i)));
            }
        }
    }
}
