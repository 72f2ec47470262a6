package dev.tenon.benchmarks;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import dev.tenon.Tensor;
import dev.tenon.benchmarks.engines.DjlEngine;
import dev.tenon.torch.NamedTensor;
import java.util.Arrays;
import java.util.function.Supplier;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.pytorch.Dimname;
import org.bytedeco.pytorch.DimnameArrayRef;
import org.bytedeco.pytorch.Symbol;
import org.bytedeco.pytorch.global.torch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Adds two 4 x 8 tensors and sums over a named dimension, from Java arrays to a Java array. DJL has no names, so it
 * sums over an axis.
 */
@State(Scope.Benchmark)
public class NamedOpBenchmark {
    private static final int ROWS = 4;
    private static final int COLUMNS = 8;

    @Param({"tenon", "preset", "djl"})
    public String library;

    private final float[] values = new float[ROWS * COLUMNS];
    private Supplier<float[]> call;

    @Setup
    public void start() {
        Arrays.fill(values, 1);
        call = switch (library) {
            case "tenon" -> this::tenon;
            case "preset" -> preset();
            default -> djl();
        };
        float[] sums = call.get();
        if (sums.length != ROWS || sums[0] != 2 * COLUMNS) {
            throw new IllegalStateException(library + " gives " + Arrays.toString(sums));
        }
    }

    @Benchmark
    public float[] addAndSum() {
        return call.get();
    }

    private float[] tenon() {
        NamedTensor first = NamedTensor.of(Tensor.of(values, ROWS, COLUMNS), "N", "C");
        NamedTensor second = NamedTensor.of(Tensor.of(values, ROWS, COLUMNS), "N", "C");
        return first.add(second).sum("C").tensor().toFloatArray();
    }

    /** The lists of names are made once, which favours the preset. */
    private Supplier<float[]> preset() {
        Loader.load(torch.class);
        DimnameArrayRef names = namesOf("N", "C");
        DimnameArrayRef summed = namesOf("C");
        return () -> {
            try (PointerScope unusedScope = new PointerScope()) {
                var first = org.bytedeco.pytorch.Tensor.create(values, ROWS, COLUMNS)
                        .refine_names(names);
                var second = org.bytedeco.pytorch.Tensor.create(values, ROWS, COLUMNS)
                        .refine_names(names);
                float[] sums = new float[ROWS];
                first.add(second).sum(summed).data_ptr_float().get(sums);
                return sums;
            }
        };
    }

    /** The preset has no way to fill a list of names, so this lays one out by hand, for the life of the process. */
    private static DimnameArrayRef namesOf(String... names) {
        int size = Loader.sizeof(Dimname.class);
        BytePointer array = new BytePointer(Pointer.malloc((long) size * names.length));
        for (int i = 0; i < names.length; i++) {
            Pointer.memcpy(array.getPointer((long) size * i), Dimname.fromSymbol(Symbol.dimname(names[i])), size);
        }
        return new DimnameArrayRef(new Dimname(array), names.length);
    }

    private Supplier<float[]> djl() {
        DjlEngine.start(true);
        NDManager root = NDManager.newBaseManager("PyTorch");
        Shape shape = new Shape(ROWS, COLUMNS);
        return () -> {
            try (NDManager manager = root.newSubManager()) {
                NDArray first = manager.create(values, shape);
                return first.add(manager.create(values, shape))
                        .sum(new int[] {1})
                        .toFloatArray();
            }
        };
    }
}
