package dev.tenon.benchmarks;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.EagerContext;
import dev.tenon.tensorflow.EagerScope;
import dev.tenon.tensorflow.EagerTensor;
import java.util.Arrays;
import java.util.function.Supplier;
import org.bytedeco.javacpp.PointerScope;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.tensorflow.EagerSession;
import org.tensorflow.Operand;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.buffer.DataBuffers;
import org.tensorflow.op.Ops;
import org.tensorflow.types.TFloat32;

/**
 * Eager additions of 16 floats, from a Java array to a Java array, with every result freed. Each library keeps one
 * context open; TensorFlow-Java frees a round's results with a {@link PointerScope}.
 */
@State(Scope.Benchmark)
public class EagerBenchmark {
    @Param({"tenon", "tensorflow-java"})
    public String library;

    @Param({"1", "100"})
    public int ops;

    private final float[] input = new float[16];
    private Supplier<float[]> chain;
    private AutoCloseable context;

    @Setup
    public void open() {
        Arrays.fill(input, 1);
        if (library.equals("tenon")) {
            EagerContext tenon = EagerContext.open();
            context = tenon;
            chain = () -> add(tenon);
        } else {
            EagerSession session = EagerSession.create();
            Ops tf = Ops.create(session);
            context = session;
            chain = () -> add(tf);
        }
        if (chain.get()[15] != ops + 1) {
            throw new IllegalStateException(library + " gave a wrong sum");
        }
    }

    @TearDown
    public void close() throws Exception {
        context.close();
    }

    @Benchmark
    public float[] chain() {
        return chain.get();
    }

    private float[] add(EagerContext tenon) {
        try (EagerScope scope = tenon.scope()) {
            EagerTensor x = scope.constant(Tensor.of(input));
            EagerTensor sum = x;
            for (int i = 0; i < ops; i++) {
                sum = scope.run("Add", sum, x);
            }
            return sum.toTensor().toFloatArray();
        }
    }

    @SuppressWarnings("try")
    private float[] add(Ops tf) {
        try (PointerScope round = new PointerScope();
                TFloat32 tensor = TFloat32.tensorOf(Shape.of(input.length), DataBuffers.of(input, true, false))) {
            Operand<TFloat32> x = tf.constantOf(tensor);
            Operand<TFloat32> sum = x;
            for (int i = 0; i < ops; i++) {
                sum = tf.math.add(sum, x);
            }
            float[] result = new float[input.length];
            sum.asTensor().copyTo(DataBuffers.of(result, false, false));
            return result;
        }
    }
}
